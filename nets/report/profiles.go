package report

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// mostPicturePixels bounds a centre that is shown as a picture.
const mostPicturePixels = 128 * 128

func (w *writer) addProfiles() {
	g := w.groups
	if g == nil {
		return
	}
	p := profilesOf(*g, w.Model)
	s := section{Title: "Profiles", LeftOut: p.LeftOut}
	if pixels := w.schema.Width * w.schema.Height; w.schema.Pattern == nets.Image && pixels <= mostPicturePixels {
		s.Guide, s.Layout, s.LeftOut = "Each picture is the centre of one "+g.One+", and shows what its members have in common.", "pictures", nil
		for _, group := range p.Groups {
			s.Figures = append(s.Figures, w.centrePicture(group))
		}
		if len(p.Groups) < len(g.Counts) {
			s.LeftOut = p.LeftOut[:1]
		}
		w.add(s)
		return
	}
	holds := "its mean values, or the commonest category with its share"
	if g.Bounds != nil {
		holds = "the range of values that it covers"
	}
	s.Guide = fmt.Sprintf("Each column of this table is one %s, with %s, in the data's own units. "+
		"Orange is above the mean of all rows and blue below it, so the strongest colours show what sets a %[1]s apart.", g.One, holds)
	t := table{Class: "profiles"}
	for _, row := range p.Table() {
		t.Rows = append(t.Rows, nil)
		for _, c := range row {
			t.Rows[len(t.Rows)-1] = append(t.Rows[len(t.Rows)-1], cell{Text: c.Text, Fill: c.Fill})
		}
	}
	t.Head, t.Rows = t.Rows[0], t.Rows[1:]
	if counts := w.inputCounts(); counts != nil {
		row := cells("input rows")
		for i, group := range p.Groups {
			row = append(row, cell{Text: strconv.Itoa(counts[group.Number])})
			if w.Input.segments != nil {
				t.Head[1+i].Swatch = w.Input.palette[group.Number]
			}
		}
		t.Rows = slices.Insert(t.Rows, 1, row)
	}
	s.Tables = []table{t}
	w.add(s)
}

// inputCounts has the input's rows in each group, where the model's answers say so.
func (w *writer) inputCounts() map[int]int {
	if w.Input == nil || w.Input.legend.ByClass {
		return nil
	}
	return w.Input.grouped
}

// centrePicture runs from black to white over the values of all the centres. Other than three bands are shown as their mean.
func (w *writer) centrePicture(group chart.Profile) figure {
	g, width, height := w.groups, w.schema.Width, w.schema.Height
	scale := chart.Bar{Low: float64(min(0, slices.Min(g.Centres.Values))), High: float64(slices.Max(g.Centres.Values))}
	picture, bands := image.NewNRGBA(image.Rect(0, 0, width, height)), g.Centres.Cols/(width*height)
	for i, pixel := range slices.Collect(slices.Chunk(g.Centres.Row(group.Number), bands)) {
		picture.SetNRGBA(i%width, i/width, pixelColor(pixel, scale))
	}
	f := figure{Title: fmt.Sprint(g.One, " ", group.Number), Source: embeddedImage(picture), Guide: fmt.Sprintf("%s: %d", g.Counted, group.Count)}
	if group.Label != "" {
		f.Guide = "label: " + name(group.Label) + ", " + f.Guide
	}
	if counts := w.inputCounts(); counts != nil {
		f.Guide += fmt.Sprintf(", input: %d", counts[group.Number])
	}
	return f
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

func (w *writer) addSegments() {
	if w.Input == nil || w.Input.segments == nil {
		return
	}
	t := w.Input
	s := section{Title: "Pictures", Layout: "maps pixels", Guide: "Each pixel has the colour of its group, as at the head of the profiles. Black is no group."}
	switch {
	case w.flagsAnomalies():
		s.Guide = "Red pixels are anomalies: unlike nearly all of the training pixels."
	case w.groups == nil:
		s.Guide = "Each pixel has the colour of its unit. Red grows from the map's left to its right, and green from its top to its bottom."
	}
	for _, segment := range t.segments {
		s.Figures = append(s.Figures, figure{Title: name(t.files[segment.file]), Source: embeddedImage(segment.picture)})
	}
	if len(t.files) > mostSegmented {
		s.LeftOut = []string{fmt.Sprintf("These are from the first %d of %d files.", mostSegmented, len(t.files))}
	}
	if t.shrunk {
		s.LeftOut = append(s.LeftOut, fmt.Sprintf("A picture is shown with at most %d pixels a side; 'vkann classify' writes it whole.", longestSide))
	}
	w.add(s)
}
