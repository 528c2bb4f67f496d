package picture

import (
	"image"
	"image/color"
)

func widen(r, g, b, a uint8) color.NRGBA64 {
	return color.NRGBA64{R: 257 * uint16(r), G: 257 * uint16(g), B: 257 * uint16(b), A: 257 * uint16(a)}
}

func fromCMYK(c color.CMYK) color.NRGBA64 {
	r, g, b := color.CMYKToRGB(c.C, c.M, c.Y, c.K)
	return widen(r, g, b, 255)
}

// exact keeps an 8-bit colour whole: going through premultiplied alpha would round it.
func exact(c color.Color) color.NRGBA64 {
	switch c := c.(type) {
	case color.NRGBA:
		return widen(c.R, c.G, c.B, c.A)
	case color.CMYK:
		return fromCMYK(c)
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// pixelReader has a direct way for the types that the decoders commonly give.
func pixelReader(decoded image.Image, format string) func(x, y int) color.NRGBA64 {
	toRGB := color.YCbCrToRGB
	if format == "webp" {
		toRGB = videoRangeToRGB
	}
	switch m := decoded.(type) {
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 {
			c := m.NRGBAAt(x, y)
			return widen(c.R, c.G, c.B, c.A)
		}
	case *image.RGBA:
		return func(x, y int) color.NRGBA64 {
			if c := m.RGBAAt(x, y); c.A == 255 {
				return widen(c.R, c.G, c.B, c.A)
			}
			return exact(m.At(x, y))
		}
	case *image.YCbCr:
		return func(x, y int) color.NRGBA64 {
			c := m.YCbCrAt(x, y)
			r, g, b := toRGB(c.Y, c.Cb, c.Cr)
			return widen(r, g, b, 255)
		}
	case *image.NYCbCrA:
		return func(x, y int) color.NRGBA64 {
			c := m.NYCbCrAAt(x, y)
			r, g, b := toRGB(c.Y, c.Cb, c.Cr)
			return widen(r, g, b, c.A)
		}
	case *image.Gray:
		return func(x, y int) color.NRGBA64 {
			v := m.GrayAt(x, y).Y
			return widen(v, v, v, 255)
		}
	case *image.Gray16:
		return func(x, y int) color.NRGBA64 {
			v := m.Gray16At(x, y).Y
			return color.NRGBA64{R: v, G: v, B: v, A: 0xffff}
		}
	case *image.NRGBA64:
		return m.NRGBA64At
	case *image.RGBA64:
		return func(x, y int) color.NRGBA64 {
			if c := m.RGBA64At(x, y); c.A == 0xffff {
				return color.NRGBA64(c)
			}
			return exact(m.At(x, y))
		}
	case *image.CMYK:
		return func(x, y int) color.NRGBA64 { return fromCMYK(m.CMYKAt(x, y)) }
	case *image.Paletted:
		var palette [256]color.NRGBA64
		for i, c := range m.Palette[:min(len(m.Palette), len(palette))] {
			palette[i] = exact(c)
		}
		return func(x, y int) color.NRGBA64 { return palette[m.ColorIndexAt(x, y)] }
	}
	return func(x, y int) color.NRGBA64 { return exact(decoded.At(x, y)) }
}

// videoRangeToRGB is BT.601 with luma from 16 to 235, which lossy WebP uses.
// image.YCbCr assumes JPEG's full range, and would wash the picture out.
func videoRangeToRGB(y, cb, cr uint8) (r, g, b uint8) {
	luma, blue, red := 76309*(int(y)-16)+1<<15, int(cb)-128, int(cr)-128
	level := func(v int) uint8 { return uint8(max(0, min(255, v>>16))) }
	return level(luma + 104597*red), level(luma - 25675*blue - 53279*red), level(luma + 132201*blue)
}
