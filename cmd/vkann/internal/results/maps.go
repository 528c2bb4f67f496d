package results

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/pngfile"
	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
)

// palette puts transparent for no data, and black for no winner, before the winners' colours.
func palette(winners []color.NRGBA) []color.NRGBA {
	return append([]color.NRGBA{{}, {A: 255}}, winners...)
}

// ownColors gives each winner the colour that it stands for.
func ownColors(schema nets.Schema, legend models.Legend) ([]color.NRGBA, error) {
	bands := len(schema.Means)
	if schema.Pattern == nets.Window { // whose first features are the means
		bands /= 2
	}
	if legend.Groups == nil || bands != 1 && bands != 3 {
		return nil, fmt.Errorf("%w: --redraw needs units or categories with 1 or 3 bands", ErrWrongOutput)
	}
	centres := legend.Groups().Centres
	features, white := []int{0, 1 % bands, 2 % bands}, 255.0
	if schema.SixteenBit {
		white = math.MaxUint16
	} else if schema.Bands != nil && schema.Greatest != nil {
		white = slices.Max(schema.Greatest[:bands])
	}
	if order, named := picture.BandOrder(schema.FeatureNames()); named {
		features = order
	}
	own := make([]color.NRGBA, centres.Rows)
	for winner := range own {
		var rgb [3]float64
		for band := range rgb {
			rgb[band] = float64(centres.Row(winner)[features[band]]) / white
		}
		own[winner] = colors.FromLevels(rgb)
	}
	return own, nil
}

// pngMap keeps a number for each pixel, and saves them as a picture at the end.
type pngMap[Pixel any] struct {
	file    *outputs.File
	pixels  []Pixel
	paint   func(pixels []Pixel, winners []int32, scores []float32)
	picture func() pngfile.Picture
}

func (m *pngMap[Pixel]) write(part Part) error {
	winners, scores := part.everyRow()
	for y, width := part.Window.Min.Y, part.Window.Dx(); y < part.Window.Max.Y; y, winners, scores = y+1, winners[width:], scores[width:] {
		m.paint(m.pixels[y*part.Width+part.Window.Min.X:][:width], winners[:width], scores[:width])
	}
	return nil
}

func (m *pngMap[Pixel]) finish() error {
	if err := pngfile.Encode(m.file, m.picture()); err != nil {
		return err
	}
	return m.file.Finish()
}

func newClassMap(file *outputs.File, width, height int, palette []color.NRGBA) sink {
	switch {
	case len(palette) <= 1<<8:
		m := newIndexedMap[uint8](file, width*height)
		m.picture = func() pngfile.Picture { return bytePicture(m.pixels, width, pngfile.Paletted, palette) }
		return m
	case len(palette) <= 1<<16:
		return newTrueColorMap[uint16](file, width, height, palette)
	}
	return newTrueColorMap[uint32](file, width, height, palette)
}

// newIndexedMap keeps each pixel's place in the palette.
func newIndexedMap[Index uint8 | uint16 | uint32](file *outputs.File, pixels int) *pngMap[Index] {
	return &pngMap[Index]{file: file, pixels: make([]Index, pixels), paint: func(indices []Index, winners []int32, _ []float32) {
		for i, winner := range winners[:len(indices)] {
			indices[i] = Index(winner - noData)
		}
	}}
}

func bytePicture(pixels []byte, width int, colorType pngfile.ColorType, palette []color.NRGBA) pngfile.Picture {
	return pngfile.Picture{
		Width: width, Height: len(pixels) / width, Type: colorType, Palette: palette,
		Row: func(y int, row []byte) { copy(row, pixels[y*width:]) },
	}
}

// newTrueColorMap is for more colours than a PNG's palette holds. The picture has alpha only if some pixel has no data.
func newTrueColorMap[Index uint16 | uint32](file *outputs.File, width, height int, palette []color.NRGBA) sink {
	colors := make([][4]byte, len(palette))
	for i, c := range palette {
		colors[i] = [4]byte{c.R, c.G, c.B, c.A}
	}
	m := newIndexedMap[Index](file, width*height)
	m.picture = func() pngfile.Picture {
		colorType := pngfile.RGB
		if slices.Contains(m.pixels, 0) {
			colorType = pngfile.RGBA
		}
		return pngfile.Picture{Width: width, Height: height, Type: colorType, Row: func(y int, row []byte) {
			indices, size := m.pixels[y*width:][:width], colorType.PixelBytes()
			for x, index := range indices[:width-1] {
				*(*[4]byte)(row[size*x:]) = colors[index] // without alpha, the next pixel covers it
			}
			copy(row[size*(width-1):], colors[indices[width-1]][:])
		}}
	}
	return m
}

// newMatchMap is white for a perfect match. A distance d shows as 1/(1 + d).
func newMatchMap(file *outputs.File, width, height int, byDistance bool) sink {
	m := &pngMap[byte]{file: file, pixels: make([]byte, width*height), paint: func(shades []byte, winners []int32, scores []float32) {
		for i, score := range scores {
			if byDistance && winners[i] >= 0 {
				score = 1 / (1 + score)
			}
			shades[i] = uint8(255*score + 0.5)
		}
	}}
	m.picture = func() pngfile.Picture { return bytePicture(m.pixels, width, pngfile.Grey, nil) }
	return m
}
