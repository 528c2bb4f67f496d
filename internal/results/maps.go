package results

import (
	"bufio"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/vkann/vkann/internal/atomicfile"
)

// palette gives a colour for no data (transparent), no winner (black) and each
// winner. Winners' colours differ, and those of neighbours in the list differ most.
func palette(winners int) []color.NRGBA {
	const goldenTurn, allColors = 0.381966011250105, 1 << 24
	colors, used := []color.NRGBA{{}, {A: 255}}, map[int]bool{0: true}
	for i := range winners {
		hue, lightness, chroma := 0.58+float64(i)*goldenTurn, 0.58+0.24*math.Sin(2.1*float64(i)), 0.3+0.08*math.Cos(1.3*float64(i))
		rgb := 0
		for band := range 3 {
			level := lightness + chroma*math.Cos(2*math.Pi*(hue-float64(band)/3))
			rgb = rgb<<8 | int(255*max(0, min(1, level)))
		}
		for step := 2*i + 1; used[rgb] && len(used) < allColors; { // an odd step visits every colour
			rgb = (rgb + step) % allColors
		}
		used[rgb] = true
		colors = append(colors, color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255})
	}
	return colors
}

// pngMap is a picture that is painted a pixel at a time, then saved.
type pngMap struct {
	file    *atomicfile.File
	picture image.Image
	paint   func(pixel int, winner int32, score float32)
	painted int
}

func newClassMap(file *atomicfile.File, width, height int, colors []color.NRGBA) *pngMap {
	bounds := image.Rect(0, 0, width, height)
	if len(colors) > 256 {
		m := image.NewNRGBA(bounds)
		return &pngMap{file: file, picture: m, paint: func(pixel int, winner int32, _ float32) {
			c := colors[winner-noData]
			copy(m.Pix[4*pixel:], []uint8{c.R, c.G, c.B, c.A})
		}}
	}
	m := image.NewPaletted(bounds, nil)
	for _, c := range colors {
		m.Palette = append(m.Palette, c)
	}
	return &pngMap{file: file, picture: m, paint: func(pixel int, winner int32, _ float32) { m.Pix[pixel] = uint8(winner - noData) }}
}

func newMatchMap(file *atomicfile.File, width, height int) *pngMap {
	m := image.NewGray(image.Rect(0, 0, width, height))
	return &pngMap{file: file, picture: m, paint: func(pixel int, _ int32, score float32) { m.Pix[pixel] = uint8(255*score + 0.5) }}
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
