package picture

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
)

// CheckSides reports a size that is empty or too large.
func CheckSides(width, height int) error {
	if width < 1 || height < 1 || width > limits.Pixels/height {
		return invalid.Errorf("the picture is %dx%d, and it must have 1 to %d pixels", width, height, limits.Pixels)
	}
	return nil
}

// CheckSize reports a caller's picture that is missing, empty or too large.
func CheckSize(m image.Image) error {
	if m == nil {
		return invalid.Errorf("the picture is nil")
	}
	return CheckSides(m.Bounds().Dx(), m.Bounds().Dy())
}

// FromImage takes a picture of a checked size, with its top left corner as the origin.
func FromImage(m image.Image) *Picture {
	at, origin := pixelReader(m, ""), m.Bounds().Min
	return &Picture{Width: m.Bounds().Dx(), Height: m.Bounds().Dy(), At: func(x, y int) color.NRGBA64 { return at(origin.X+x, origin.Y+y) }, plain: m}
}

// Bytes rounds the picture to 8 bits a band, in spare if that has room.
func (p *Picture) Bytes(spare []byte) *image.NRGBA {
	size := 4 * p.Width * p.Height
	m := &image.NRGBA{Pix: slices.Grow(spare[:0], size)[:size], Stride: 4 * p.Width, Rect: image.Rect(0, 0, p.Width, p.Height)}
	switch plain := p.plain.(type) {
	case *image.YCbCr, *image.Gray, *image.RGBA: // where opaque, the two forms of colour are the same, and draw is quick
		if plain.(interface{ Opaque() bool }).Opaque() {
			draw.Draw((*image.RGBA)(m), m.Rect, plain, plain.Bounds().Min, draw.Src)
			return m
		}
	}
	round := func(v uint16) uint8 { return uint8((uint32(v) + 128) / 257) }
	for y := range p.Height {
		for x := range p.Width {
			c := p.At(x, y)
			m.SetNRGBA(x, y, color.NRGBA{R: round(c.R), G: round(c.G), B: round(c.B), A: uint8((uint32(c.A) + 256) / 257)})
		}
	}
	return m
}

// Transparent marks such pixels among some of 4 bytes, and is nil without any.
func Transparent(pixels []byte) (transparent []bool) {
	for i := 3; i < len(pixels); i += 4 {
		if pixels[i] == 0 {
			if transparent == nil {
				transparent = make([]bool, len(pixels)/4)
			}
			transparent[i/4] = true
		}
	}
	return transparent
}

// mostColors bounds a mask's classes.
const mostColors = 256

// Labels reads a painted picture: a pixel's label is its colour as #rrggbb, or empty where it is transparent.
func (p *Picture) Labels() ([]string, error) {
	labels, names := make([]string, 0, p.Width*p.Height), map[[3]byte]string{}
	for pixel := range slices.Chunk(p.Bytes(nil).Pix, 4) {
		name, known := names[[3]byte(pixel)]
		switch {
		case pixel[3] == 0:
			name = ""
		case !known && len(names) == mostColors:
			return nil, invalid.Errorf("it has more than %d colours, and each would be a class; paint without smoothing, and save it as PNG", mostColors)
		case !known:
			name = fmt.Sprintf("#%x", pixel[:3])
			names[[3]byte(pixel)] = name
		}
		labels = append(labels, name)
	}
	return labels, nil
}

// FromDecoded takes what the decoder of a format gave, for a picture whose header has the given size.
func FromDecoded(decoded image.Image, format string, config image.Config) *Picture {
	p := &Picture{Width: config.Width, Height: config.Height, At: pixelReader(decoded, format)}
	switch decoded.(type) {
	case *image.Gray:
		p.OneBand = true
	case *image.Gray16:
		p.OneBand, p.SixteenBit = true, true
	case *image.RGBA64, *image.NRGBA64:
		p.SixteenBit = true
	}
	if frame := decoded.Bounds(); frame != image.Rect(0, 0, p.Width, p.Height) { // a GIF's frame may cover only a part
		inside := p.At
		p.At = func(x, y int) (c color.NRGBA64) {
			if image.Pt(x, y).In(frame) {
				c = inside(x, y)
			}
			return c
		}
	} else if format != "webp" {
		p.plain, p.line = decoded, newLineReader(decoded)
	}
	return p
}

// AppendRGB adds a picture whose rows have no gaps, as raw RGB.
func AppendRGB(raw []byte, m *image.NRGBA) []byte {
	for pixel := range slices.Chunk(m.Pix, 4) {
		raw = append(raw, pixel[0], pixel[1], pixel[2])
	}
	return raw
}
