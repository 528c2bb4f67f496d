package report

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// mostPicturePixels bounds a centre that is shown as a picture.
const mostPicturePixels = 128 * 128

// addProfiles describes the groups by the model's means of its training rows or, where it has none, by the input's rows.
func (w *writer) addProfiles() {
	switch {
	case w.profilesAreOfInput():
		w.addProfileSection("Profiles", w.groups.WithProfiles(w.Input.sums.Profiles(), "input rows"), nil)
	case w.groups != nil:
		w.addProfileSection("Profiles", *w.groups, w.inputCounts())
	}
}

// addRanges shows groups that are boxes, if the profiles have not.
func (w *writer) addRanges() {
	if w.profilesAreOfInput() && w.groups.Bounds != nil && !w.groupsArePictures() {
		w.addProfileSection("Ranges", *w.groups, nil)
	}
}

func (w *writer) profilesAreOfInput() bool {
	return w.groups != nil && w.Input != nil && w.Input.sums != nil
}

func (w *writer) groupsArePictures() bool {
	return w.schema.Pattern == nets.Image && w.schema.Width*w.schema.Height <= mostPicturePixels
}

// addProfileSection takes the input's rows in each group, or nil.
func (w *writer) addProfileSection(title string, g models.Groups, inputCounts map[int]int) {
	p := profilesOf(g, w.Model)
	if w.groupsArePictures() {
		w.addPictures(p, inputCounts)
		return
	}
	if inputCounts != nil {
		total := 0
		for _, count := range inputCounts {
			total += count
		}
		row := p.row("input rows", strconv.Itoa(total), func(group int) chart.Cell { return chart.Cell{Text: strconv.Itoa(inputCounts[group])} })
		p.Rows = slices.Insert(p.Rows, 3, row)
	}
	var rows [][]cell
	for i, row := range p.Rows {
		rows = append(rows, nil)
		for _, c := range row {
			rows[i] = append(rows[i], cell{Text: c.Text, Fill: c.Fill})
		}
	}
	for i := 0; w.showsMaps() && i < len(p.shown); i++ {
		rows[0][1+i].Swatch = w.Input.maps.layout.Classes[p.shown[i]].Color
	}
	w.add(section{Title: title, Tables: fitScreens(rows), LeftOut: p.LeftOut,
		Guide: fmt.Sprintf("%s. %s The strongest colours show what sets a %s apart.", p.Title, p.Notes[0], g.One)})
}

// addPictures shows each group's values as a picture. They all run from black to white over the same range.
func (w *writer) addPictures(p *profileTable, inputCounts map[int]int) {
	g := p.groups
	s := section{Title: "Profiles", Layout: "pictures", Guide: "Each picture is the centre of one " + g.One + ", and shows what its members have in common."}
	if g.Means != nil {
		s.Guide = fmt.Sprintf("Each picture is the mean of the %s of one %s, and shows what they have in common.", g.Counted, g.One)
	}
	var scale chart.Bar
	values := make([][]float32, len(p.shown))
	for i, group := range p.shown {
		values[i] = make([]float32, g.Centres.Cols)
		for j := range values[i] {
			if v := g.Value(group, j); !math.IsNaN(v) {
				values[i][j], scale.Low, scale.High = float32(v), min(scale.Low, v), max(scale.High, v)
			}
		}
	}
	for i, group := range p.shown {
		f := figure{Title: fmt.Sprint(g.One, " ", group), Source: embeddedImage(w.pictureOf(values[i], scale))}
		f.Guide = fmt.Sprintf("%s: %d (%s)", g.Counted, g.Counts[group], p.Rows[2][1+i].Text)
		if label := g.Label(group); label != "" {
			f.Guide = "label: " + name(label) + ", " + f.Guide
		}
		if inputCounts != nil {
			f.Guide += fmt.Sprintf(", input: %d", inputCounts[group])
		}
		s.Figures = append(s.Figures, f)
	}
	if len(p.shown) < len(g.Counts) {
		s.LeftOut = p.LeftOut[:1]
	}
	w.add(s)
}

// inputCounts has the input's rows in each group, where the model's answers say so.
func (w *writer) inputCounts() map[int]int {
	if w.Input == nil || w.Input.legend.ByClass {
		return nil
	}
	return w.Input.grouped
}

// pictureOf shows other than three bands as their mean.
func (w *writer) pictureOf(values []float32, scale chart.Bar) image.Image {
	width, height := w.schema.Width, w.schema.Height
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i, pixel := range slices.Collect(slices.Chunk(values, len(values)/(width*height))) {
		picture.SetNRGBA(i%width, i/width, pixelColor(pixel, scale))
	}
	return picture
}

func pixelColor(pixel []float32, scale chart.Bar) color.NRGBA {
	var levels [3]float64
	for band, value := range pixel {
		share := scale.Share(float64(value))
		if len(pixel) == len(levels) {
			levels[band] = share
			continue
		}
		for i := range levels {
			levels[i] += share / float64(len(pixel))
		}
	}
	return colors.FromLevels(levels)
}
