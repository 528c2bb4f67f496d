// Package picture gives the pixels of any image.Image as numbers, bytes or labels.
package picture

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/image/draw"

	"github.com/vkann/vkann/internal/base/parallel"
)

// Picture is a decoded picture, the right way up.
type Picture struct {
	Width, Height int
	// At returns a pixel, not multiplied by its alpha.
	At func(x, y int) color.NRGBA64
	// SixteenBit and OneBand say how the file holds a pixel: in 16 bits a band, and as grey alone.
	SixteenBit, OneBand bool
	// plain, if set, has the same pixels, in a form that may be quicker to copy.
	plain image.Image
	// line, if set, reads the same pixels many at a time.
	line lineReader
}

// Turned undoes an EXIF orientation.
func (p *Picture) Turned(orientation int) *Picture {
	if orientation < 2 || orientation > 8 {
		return p
	}
	transpose := orientation >= 5
	mirrorX := orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8
	mirrorY := orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7
	stored := func(x, y int) (int, int) {
		if transpose {
			x, y = y, x
		}
		if mirrorX {
			x = p.Width - 1 - x
		}
		if mirrorY {
			y = p.Height - 1 - y
		}
		return x, y
	}
	upright := &Picture{Width: p.Width, Height: p.Height, SixteenBit: p.SixteenBit, OneBand: p.OneBand, At: func(x, y int) color.NRGBA64 { return p.At(stored(x, y)) }}
	if p.line != nil {
		upright.line = func(x, y, dx, dy int, rgb []float32) {
			nextX, nextY := stored(x+dx, y+dy)
			x, y = stored(x, y)
			p.line(x, y, nextX-x, nextY-y, rgb)
		}
	}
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

// Rows returns rows [from, to), as 3 bands (RGB) or 1 (luma) on a scale of 0 to 255,
// with fractions for a deeper picture. Transparent marks such pixels, and is nil without any.
func (p *Picture) Rows(from, to, bands int) (values []float32, transparent []bool) {
	count := (to - from) * p.Width
	values = make([]float32, count*bands)
	marks := sync.OnceValue(func() []bool {
		transparent = make([]bool, count)
		return transparent
	})
	_ = parallel.For(context.Background(), to-from, 4*p.Width, func(first, end int) { // fails only if cancelled
		for row := first; row < end; row++ {
			p.readRow(from+row, bands, values[row*p.Width*bands:][:p.Width*bands], func(x int) { marks()[row*p.Width+x] = true })
		}
	})
	return values, transparent
}

func (p *Picture) readRow(y, bands int, values []float32, markTransparent func(x int)) {
	if p.line != nil && bands == 3 {
		p.line(0, y, 1, 0, values)
		return
	}
	for x := range p.Width {
		switch c := p.At(x, y); {
		case c.A == 0:
			markTransparent(x)
		case bands == 1:
			values[x] = float32(float64(299*int(c.R)+587*int(c.G)+114*int(c.B)) / (1000 * 257))
		default:
			values[3*x], values[3*x+1], values[3*x+2] = float32(c.R)/257, float32(c.G)/257, float32(c.B)/257
		}
	}
}

// OverWhite lays the picture on a white ground, so that it is opaque.
func (p *Picture) OverWhite() *Picture {
	return &Picture{Width: p.Width, Height: p.Height, SixteenBit: p.SixteenBit, At: func(x, y int) color.NRGBA64 {
		r, g, b, a := p.At(x, y).RGBA()
		return color.NRGBA64{R: uint16(r + 0xffff - a), G: uint16(g + 0xffff - a), B: uint16(b + 0xffff - a), A: 0xffff}
	}}
}

// Levels gives red, green and blue from 0 to 65,535 for an area, in which the picture's edges are repeated. A transparent pixel has gap, unless that is 0.
func (p *Picture) Levels(values []float32, area image.Rectangle, gap float32) []float32 {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if c := p.At(max(0, min(p.Width-1, x)), max(0, min(p.Height-1, y))); c.A == 0 && gap != 0 {
				values = append(values, gap, gap, gap)
			} else {
				values = append(values, float32(c.R), float32(c.G), float32(c.B))
			}
		}
	}
	return values
}

// Without makes a pixel transparent if any band has one of the values. They have 16 bits if deep, and otherwise only above 255.
func (p *Picture) Without(values []float64, deep bool) *Picture {
	var levels []uint16
	for _, v := range values {
		if v <= math.MaxUint8 && !deep {
			v *= 257
		}
		if v >= 0 && v <= math.MaxUint16 && v == math.Trunc(v) {
			levels = append(levels, uint16(v))
		}
	}
	if levels == nil {
		return p
	}
	return &Picture{Width: p.Width, Height: p.Height, SixteenBit: p.SixteenBit, At: func(x, y int) color.NRGBA64 {
		c := p.At(x, y)
		if slices.Contains(levels, c.R) || slices.Contains(levels, c.G) || slices.Contains(levels, c.B) {
			c.A = 0
		}
		return c
	}}
}

// ParseSize reads a width and a height that are written as WxH.
func ParseSize(text string) (size image.Point, _ error) {
	width, height, _ := strings.Cut(strings.ToLower(text), "x")
	size.X, _ = strconv.Atoi(width)
	size.Y, _ = strconv.Atoi(height)
	if size.X < 1 || size.Y < 1 {
		return image.Point{}, errors.New("want WxH, such as 32x24")
	}
	return size, nil
}

// BandNames names the three bands of a picture.
func BandNames() []string { return []string{"red", "green", "blue"} }

// BandOrder finds each band among a table's columns, which may also be r, g and b in any case.
func BandOrder(columns []string) (order []int, ok bool) {
	for _, band := range BandNames() {
		isBand := func(name string) bool { return strings.EqualFold(name, band) || strings.EqualFold(name, band[:1]) }
		i := slices.IndexFunc(columns, isBand)
		if i < 0 || slices.ContainsFunc(columns[i+1:], isBand) {
			return nil, false
		}
		order = append(order, i)
	}
	return order, true
}
