package results

import (
	"bufio"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"github.com/vkann/vkann/cmd/vkann/internal/colors"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
)

// palette puts transparent for no data, and black for no winner, before the winners' colours.
func palette(winners []color.NRGBA) []color.NRGBA {
	return append([]color.NRGBA{{}, {A: 255}}, winners...)
}

// ownColors gives each winner the colour that it stands for.
func ownColors(m trained.Model) ([]color.NRGBA, error) {
	names, centres := m.Export(true)
	if m.Legend().ByClass || centres.Cols != 1 && centres.Cols != 3 && m.Schema().Pattern != nets.Window { // whose first three are a colour
		return nil, fmt.Errorf("%w: --redraw needs units or categories with 1 or 3 bands", ErrWrongOutput)
	}
	features := []int{0, 1 % centres.Cols, 2 % centres.Cols}
	if order, named := picture.BandOrder(names); named {
		features = order
	}
	own := make([]color.NRGBA, centres.Rows)
	for winner := range own {
		var rgb [3]float64
		for band := range rgb {
			rgb[band] = float64(centres.Row(winner)[features[band]]) / 255
		}
		own[winner] = colors.FromLevels(rgb)
	}
	return own, nil
}

// pngMap is a picture that is painted a pixel at a time, then saved.
type pngMap struct {
	file    *outputs.File
	picture image.Image
	paint   func(pixel int, winner int32, score float32)
	painted int
}

func newClassMap(file *outputs.File, width, height int, palette []color.NRGBA) *pngMap {
	bounds := image.Rect(0, 0, width, height)
	if len(palette) > 256 {
		m := image.NewNRGBA(bounds)
		return &pngMap{file: file, picture: m, paint: func(pixel int, winner int32, _ float32) {
			c := palette[winner-noData]
			copy(m.Pix[4*pixel:], []uint8{c.R, c.G, c.B, c.A})
		}}
	}
	m := image.NewPaletted(bounds, nil)
	for _, c := range palette {
		m.Palette = append(m.Palette, c)
	}
	return &pngMap{file: file, picture: m, paint: func(pixel int, winner int32, _ float32) { m.Pix[pixel] = uint8(winner - noData) }}
}

// newMatchMap is white for a perfect match. A distance d shows as 1/(1 + d).
func newMatchMap(file *outputs.File, width, height int, byDistance bool) *pngMap {
	m := image.NewGray(image.Rect(0, 0, width, height))
	return &pngMap{file: file, picture: m, paint: func(pixel int, winner int32, score float32) {
		if byDistance && winner >= 0 {
			score = 1 / (1 + score)
		}
		m.Pix[pixel] = uint8(255*score + 0.5)
	}}
}

func (m *pngMap) write(part Part) error {
	for winner, score := range part.outcomes() {
		m.paint(m.painted, winner, score)
		m.painted++
	}
	return nil
}

func (m *pngMap) finish() error {
	buffered := bufio.NewWriter(m.file)
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(buffered, m.picture); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return m.file.Finish()
}
