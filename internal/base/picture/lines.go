package picture

import (
	"image"
	"image/color"
)

// lineReader fills rgb with the pixels from (x, y) on, in steps of (dx, dy), on a scale of 0 to 255.
type lineReader func(x, y, dx, dy int, rgb []float32)

// newLineReader serves the pictures that photographs decode to, which are opaque and have 8 bits a band. It is nil for any other.
func newLineReader(decoded image.Image) lineReader {
	switch m := decoded.(type) {
	case *image.YCbCr:
		return yCbCrLines(m)
	case *image.Gray:
		return byteLines(m.Pix, m.Stride, 1, 0)
	case *image.RGBA:
		if m.Opaque() {
			return byteLines(m.Pix, m.Stride, 4, 1)
		}
	case *image.NRGBA:
		if m.Opaque() {
			return byteLines(m.Pix, m.Stride, 4, 1)
		}
	}
	return nil
}

func byteLines(pixels []byte, rowBytes, pixelBytes, bandBytes int) lineReader {
	return func(x, y, dx, dy int, rgb []float32) {
		for at, step := y*rowBytes+x*pixelBytes, dy*rowBytes+dx*pixelBytes; len(rgb) >= 3; at, rgb = at+step, rgb[3:] {
			rgb[0], rgb[1], rgb[2] = levels[pixels[at]], levels[pixels[at+bandBytes]], levels[pixels[at+2*bandBytes]]
		}
	}
}

// levels has each byte as a float.
var levels = func() (all [256]float32) {
	for i := range all {
		all[i] = float32(i)
	}
	return all
}()

func yCbCrLines(m *image.YCbCr) lineReader {
	shifts, known := map[image.YCbCrSubsampleRatio][2]uint8{
		image.YCbCrSubsampleRatio444: {0, 0}, image.YCbCrSubsampleRatio422: {1, 0}, image.YCbCrSubsampleRatio420: {1, 1},
		image.YCbCrSubsampleRatio440: {0, 1}, image.YCbCrSubsampleRatio411: {2, 0}, image.YCbCrSubsampleRatio410: {2, 1},
	}[m.SubsampleRatio]
	if !known {
		return nil
	}
	return func(x, y, dx, dy int, rgb []float32) {
		for across, down := shifts[0]&3, shifts[1]&3; len(rgb) >= 3; x, y, rgb = x+dx, y+dy, rgb[3:] {
			chroma := y>>down*m.CStride + x>>across
			r, g, b := color.YCbCrToRGB(m.Y[y*m.YStride+x], m.Cb[chroma], m.Cr[chroma])
			rgb[0], rgb[1], rgb[2] = levels[r], levels[g], levels[b]
		}
	}
}
