// Package picture decodes picture files into upright pixels.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"

	_ "image/gif" // the formats that are read
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/bmp" // likewise
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"golang.org/x/image/draw"

	"github.com/vkann/vkann/internal/input/source"
	"github.com/vkann/vkann/internal/limits"
)

// Picture is a decoded picture, the right way up.
type Picture struct {
	Width, Height int
	// At returns a pixel, not multiplied by its alpha.
	At func(x, y int) color.NRGBA64
	// plain, if set, has the same pixels, in a form that may be quicker to copy.
	plain image.Image
}

// maxFileBytes allows the largest picture, unpacked at 16 bits with alpha.
const maxFileBytes = 9 * limits.Pixels

// pngPixelsPerByte is one bit a pixel, at the best that deflate can do.
const pngPixelsPerByte = 8 * 1032

// Decode reads the first frame of a picture. It checks the size before decoding.
func Decode(r io.Reader) (p *Picture, err error) {
	defer func() {
		if cause := recover(); cause != nil { // a decoder's fault on damaged input
			p, err = nil, fmt.Errorf("the picture is damaged: %v", cause)
		}
	}()
	var head bytes.Buffer
	r = io.LimitReader(r, maxFileBytes)
	config, format, err := image.DecodeConfig(io.TeeReader(r, &head))
	if err != nil {
		return nil, undecodable(err)
	}
	if err := checkSides(config.Width, config.Height); err != nil {
		return nil, err
	}
	if _, err := head.ReadFrom(r); err != nil {
		return nil, err
	}
	if format == "png" && config.Width*config.Height > pngPixelsPerByte*head.Len() {
		return nil, fmt.Errorf("the picture claims %dx%d pixels, which its %d bytes cannot hold", config.Width, config.Height, head.Len())
	}
	decoded, _, err := image.Decode(bytes.NewReader(head.Bytes()))
	if err != nil {
		return nil, undecodable(err)
	}
	p = &Picture{Width: config.Width, Height: config.Height, At: pixelReader(decoded, format)}
	if frame := decoded.Bounds(); frame != image.Rect(0, 0, p.Width, p.Height) { // a GIF's frame may cover only a part
		inside := p.At
		p.At = func(x, y int) (c color.NRGBA64) {
			if image.Pt(x, y).In(frame) {
				c = inside(x, y)
			}
			return c
		}
	} else if format != "webp" {
		p.plain = decoded
	}
	return p.turned(orientation(head.Bytes())), nil
}

// Read decodes a file, or standard input.
func Read(path string, stdin io.Reader) (*Picture, error) {
	s, err := source.Open(path, stdin)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Format != source.Picture {
		return nil, errors.New("it is not a picture: want PNG, JPEG, GIF, BMP, TIFF or WebP")
	}
	return Decode(s)
}

// Pixels reads only the size of a file's picture. It is 0 for any other file.
func Pixels(path string) int {
	s, err := source.Open(path, nil)
	if err != nil {
		return 0
	}
	defer s.Close()
	config, _, _ := image.DecodeConfig(s)
	return config.Width * config.Height
}

func undecodable(cause error) error {
	// Not wrapped: a decoder's io.EOF must not pass for the end of the input.
	return fmt.Errorf("the picture is damaged, cut short or of a kind that is not supported: %s", cause.Error())
}

// turned undoes an EXIF orientation.
func (p *Picture) turned(orientation int) *Picture {
	if orientation < 2 || orientation > 8 {
		return p
	}
	transpose := orientation >= 5
	mirrorX := orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8
	mirrorY := orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7
	upright := &Picture{Width: p.Width, Height: p.Height, At: func(x, y int) color.NRGBA64 {
		if transpose {
			x, y = y, x
		}
		if mirrorX {
			x = p.Width - 1 - x
		}
		if mirrorY {
			y = p.Height - 1 - y
		}
		return p.At(x, y)
	}}
	if transpose {
		upright.Width, upright.Height = p.Height, p.Width
	}
	return upright
}

// Grey reports whether no visible pixel has a colour.
func (p *Picture) Grey() bool {
	for y := range p.Height {
		for x := range p.Width {
			if c := p.At(x, y); c.A != 0 && (c.R != c.G || c.G != c.B) {
				return false
			}
		}
	}
	return true
}

// Resized resamples the picture, averaging where it shrinks.
func (p *Picture) Resized(width, height int) *Picture {
	if width == p.Width && height == p.Height {
		return p
	}
	resized := image.NewRGBA64(image.Rect(0, 0, width, height))
	draw.BiLinear.Scale(resized, resized.Rect, asImage{p}, asImage{p}.Bounds(), draw.Src, nil)
	return &Picture{Width: width, Height: height, At: pixelReader(resized, "")}
}

type asImage struct{ picture *Picture }

func (a asImage) ColorModel() color.Model { return color.NRGBA64Model }

func (a asImage) Bounds() image.Rectangle { return image.Rect(0, 0, a.picture.Width, a.picture.Height) }

func (a asImage) At(x, y int) color.Color { return a.picture.At(x, y) }

// Rows returns rows from up to to, as 3 bands (RGB) or 1 (luma) on a scale of 0 to 255,
// with fractions for a deeper picture. Transparent marks such pixels, and is nil without any.
func (p *Picture) Rows(from, to, bands int) (values []float32, transparent []bool) {
	count := (to - from) * p.Width
	values = make([]float32, count*bands)
	for y, i := from, 0; y < to; y++ {
		for x := 0; x < p.Width; x, i = x+1, i+1 {
			switch c := p.At(x, y); {
			case c.A == 0:
				if transparent == nil {
					transparent = make([]bool, count)
				}
				transparent[i] = true
			case bands == 1:
				values[i] = float32(float64(299*int(c.R)+587*int(c.G)+114*int(c.B)) / (1000 * 257))
			default:
				values[3*i], values[3*i+1], values[3*i+2] = float32(c.R)/257, float32(c.G)/257, float32(c.B)/257
			}
		}
	}
	return values, transparent
}
