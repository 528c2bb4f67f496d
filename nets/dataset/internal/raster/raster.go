// Package raster reads any number of bands in their own units, by windows: from GDAL, or from a decoded picture.
package raster

import (
	"fmt"
	"image"
	"image/color"
	"regexp"
	"slices"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/gdal"
)

// Raster is an open grid of pixels. Its bands count from 0.
type Raster struct {
	Size  image.Point
	Bands []gdal.Band
	// NoDataApplied says that a plan's NoData has made a picture's pixels transparent already, in the file's own units.
	NoDataApplied bool

	// NamedByFile says that the bands' names are not their own, but come from the files of a stack.
	NamedByFile bool

	block   image.Point // what is decoded at once
	files   []*gdal.Dataset
	origins []origin // of each band, if there are files
	picture *picture.Picture
	levels  uint16 // how many of the picture's 65,536 levels make one of the raster's
}

// origin is a band of a file.
type origin struct {
	file *gdal.Dataset
	band int
}

// FromDataset takes over a dataset.
func FromDataset(d *gdal.Dataset) *Raster {
	r := &Raster{Size: image.Pt(d.Width, d.Height), Bands: d.Bands, block: d.Block, files: []*gdal.Dataset{d}}
	for band := range d.Bands {
		r.origins = append(r.origins, origin{d, band})
	}
	return r
}

// FromPicture makes a raster of one band or three, of 8 or 16 bits, from a decoded picture.
func FromPicture(p *picture.Picture, bands int, sixteenBit bool) *Raster {
	r := &Raster{Size: image.Pt(p.Width, p.Height), block: image.Pt(p.Width, 1), picture: p, levels: 1}
	band := gdal.Band{Type: gdal.UInt16, Scale: 1}
	if !sixteenBit {
		band.Type, r.levels = gdal.Byte, 257
	}
	r.Bands = slices.Repeat([]gdal.Band{band}, bands)
	return r
}

// DataBands leaves out those that are marked as alpha.
func (r *Raster) DataBands() (bands []int) {
	for i, band := range r.Bands {
		if band.Role != gdal.Alpha || len(r.Bands) == 1 {
			bands = append(bands, i)
		}
	}
	return bands
}

// Colors gives the bands of red, green and blue, which for grey or a palette are the same. It is nil unless the raster is a picture of 8 or 16 bits.
func (r *Raster) Colors() []int {
	bands := r.DataBands()
	for _, i := range bands {
		b := r.Bands[i]
		if b.Type != gdal.Byte && b.Type != gdal.UInt16 || b.SignedByte || b.Type != r.Bands[bands[0]].Type || b.Type == gdal.Byte && b.Bits%8 != 0 && b.Palette == nil {
			return nil
		}
	}
	if len(bands) == 1 {
		return slices.Repeat(bands, 3)
	}
	if order, named := r.colorsByName(); named { // a TIFF of three bytes has the roles whatever it holds
		return order
	}
	var colors []int
	for _, role := range []gdal.Role{gdal.Red, gdal.Green, gdal.Blue} {
		if i := slices.IndexFunc(r.Bands, func(b gdal.Band) bool { return b.Role == role }); i >= 0 {
			colors = append(colors, i)
		}
	}
	if len(colors) != 3 || len(bands) != 3 {
		return nil
	}
	return colors
}

// colorsByName finds the data bands of red, green and blue, if those are their names.
func (r *Raster) colorsByName() (colors []int, named bool) {
	bands, names := r.DataBands(), []string{}
	for _, band := range bands {
		names = append(names, r.Bands[band].Name)
	}
	colors, named = picture.BandOrder(names)
	if !named || len(bands) != 3 {
		return nil, false
	}
	return []int{bands[colors[0]], bands[colors[1]], bands[colors[2]]}, true
}

// defaultName matches what ENVI and Erdas Imagine call a band that has no name.
var defaultName = regexp.MustCompile(`(?i)^((band|layer)[ _]?\d+)?$`)

// IsDefaultName reports whether a name is empty, or only numbers its band.
func IsDefaultName(name string) bool { return defaultName.MatchString(name) }

// DescribesBands reports whether the file says more of its bands than a picture would: their names, or their units.
func (r *Raster) DescribesBands() bool {
	_, colors := r.colorsByName()
	return slices.ContainsFunc(r.DataBands(), func(i int) bool {
		b := r.Bands[i]
		return b.Palette == nil && (!colors && !IsDefaultName(b.Name) || b.Scale != 1 || b.Offset != 0)
	})
}

// Bytes reports whether some bands all hold plain values from 0 to 255.
func (r *Raster) Bytes(bands []int) bool {
	return !slices.ContainsFunc(bands, func(i int) bool { return r.Bands[i].Type != gdal.Byte || r.Bands[i].SignedByte })
}

// Picture reads all of a raster that has [Raster.Colors]. A pixel without data is transparent.
func (r *Raster) Picture() (*picture.Picture, error) {
	bands := r.Colors()
	if bands == nil {
		return nil, fmt.Errorf("it is a raster of %d bands, and this takes only a grey or colour picture of 8 or 16 bits", len(r.Bands))
	}
	if err := picture.CheckSides(r.Size.X, r.Size.Y); err != nil {
		return nil, err
	}
	first, alpha := r.Bands[bands[0]], slices.IndexFunc(r.Bands, func(b gdal.Band) bool { return b.Role == gdal.Alpha })
	if alpha > 0 {
		bands = append(bands, alpha)
	}
	sixteenBit := first.Type == gdal.UInt16 && first.Palette == nil
	var m interface {
		image.Image
		Set(x, y int, c color.Color)
	}
	m = image.NewNRGBA(image.Rectangle{Max: r.Size})
	if sixteenBit {
		m = image.NewNRGBA64(m.Bounds())
	}
	err := r.Each(Plan{Bands: bands}, func(w Window) {
		for i := range w.Dx() * w.Dy() {
			if w.Absent == nil || !w.Absent[i] {
				m.Set(w.Min.X+i%w.Dx(), w.Min.Y+i/w.Dx(), colorOf(w.Values[i*len(bands):][:len(bands)], first, alpha > 0 && r.Bands[alpha].Premultiplied))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	p := picture.FromDecoded(m, "", image.Config{Width: r.Size.X, Height: r.Size.Y})
	p.OneBand = bands[0] == bands[1] && first.Palette == nil
	return p, nil
}

// colorOf takes red, green, blue and perhaps alpha.
func colorOf(values []float32, first gdal.Band, premultiplied bool) color.Color {
	v := [4]uint16{3: 0xffff}
	for i, value := range values {
		v[i] = uint16(value)
	}
	switch bytes := (color.NRGBA{R: uint8(v[0]), G: uint8(v[1]), B: uint8(v[2]), A: uint8(v[3])}); {
	case first.Palette != nil && (int(v[0]) >= len(first.Palette) || v[3] == 0):
		return color.NRGBA{}
	case first.Palette != nil:
		return first.Palette[v[0]]
	case first.Type == gdal.Byte && premultiplied:
		return color.RGBA(bytes)
	case first.Type == gdal.Byte:
		return bytes
	case premultiplied:
		return color.RGBA64{R: v[0], G: v[1], B: v[2], A: v[3]}
	}
	return color.NRGBA64{R: v[0], G: v[1], B: v[2], A: v[3]}
}

// Close may be repeated.
func (r *Raster) Close() {
	for _, file := range r.files {
		file.Close()
	}
}
