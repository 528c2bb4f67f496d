package report

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/heat"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/report/internal/chart"
	"github.com/vkann/vkann/nets/validate"
)

const mostImportant = 25

// newBar runs from 0 to a value, on an axis from low to high.
func newBar(value, spread, low, high float64) *bar {
	scale := 100 / max(high-low, 1e-30)
	return &bar{-low * scale, (min(0, value) - low) * scale, max(value, -value) * scale, (value - spread - low) * scale, 2 * spread * scale}
}

func (w *writer) addImportance() {
	if w.Input == nil {
		return
	}
	const title = "Importance"
	all := w.Input.Importance
	why := w.Input.NoImportance
	if all != nil && slices.ContainsFunc(all.Columns, func(c validate.Importance) bool { return math.IsNaN(c.Spread) }) {
		all, why = nil, "It cannot be measured, since some rows are so far from the training rows that their score is infinite."
	}
	if all == nil {
		if why != "" {
			w.add(section{Title: title, Guide: "This would show which columns the model relies on.", LeftOut: []string{why}})
		}
		return
	}
	measure := all.Measure.Words()
	if all.Measure == metrics.Agreement {
		measure = "share of rows that keep their group"
	}
	change := all.Change()
	s := section{Title: title, Guide: fmt.Sprintf("Each column in turn was shuffled among the rows, to see how far the %s %ss from %s. "+
		"The longer the bar, the more the model relies on the column. The black line is one standard deviation each way, over the shuffles. "+
		"Columns that say the same thing hide each other.", measure, change, rounded(all.Baseline, 0))}
	columns := w.withPixelNames(*all).Ranked()
	if len(columns) > mostImportant {
		columns = slices.DeleteFunc(columns[:mostImportant], func(c validate.Importance) bool { return c.Mean <= 0 })
		s.LeftOut = []string{fmt.Sprintf("The table has the %d most important of %d columns; 'vkann eval --importance' lists them all.", len(columns), len(all.Columns))}
	}
	if len(columns) == 0 {
		s.LeftOut = []string{fmt.Sprintf("None of the %d columns lowered the score by itself, so there are no bars.", len(all.Columns))}
	}
	if all.Rows < all.SampledFrom {
		s.LeftOut = append(s.LeftOut, fmt.Sprintf("It was measured on %d of the %d rows, taken at random, so a very small fall may be chance.", all.Rows, all.SampledFrom))
	}
	if len(columns) == 0 {
		w.add(s)
		return
	}
	var low, high float64
	for _, c := range columns {
		low, high = min(low, c.Mean-c.Spread), max(high, c.Mean+c.Spread)
	}
	t := table{Head: cells("column", "", change, "spread")}
	for _, c := range columns {
		row := cells(c.Column, "", fmt.Sprintf("%.4f", c.Mean), fmt.Sprintf("%.4f", c.Spread))
		row[1].Bar = newBar(c.Mean, c.Spread, low, high)
		t.Rows = append(t.Rows, row)
	}
	s.Tables = []table{t}
	if w.schema.Pattern == nets.Image {
		s.Layout, s.Figures = "pixels", []figure{w.importantPixels(all.Columns)}
	}
	w.add(s)
}

// withPixelNames names a whole picture's columns by their places.
func (w *writer) withPixelNames(all validate.Importances) *validate.Importances {
	if s := w.schema; s.Pattern == nets.Image && s.Columns == nil {
		all.Columns = slices.Clone(all.Columns)
		for j, bands := 0, len(all.Columns)/(s.Width*s.Height); j < len(all.Columns); j++ {
			all.Columns[j].Column = fmt.Sprintf("x %d, y %d", j/bands%s.Width, j/bands/s.Width)
			if bands > 1 {
				all.Columns[j].Column += fmt.Sprint(", band ", 1+j%bands)
			}
		}
	}
	return &all
}

// importantPixels adds up the bands of each pixel of a whole picture.
func (w *writer) importantPixels(columns []validate.Importance) figure {
	width, falls := w.schema.Width, make([]float64, w.schema.Width*w.schema.Height)
	for j, c := range columns {
		falls[j/(len(columns)/len(falls))] += c.Mean
	}
	picture, scale := image.NewNRGBA(image.Rect(0, 0, width, w.schema.Height)), chart.Bar{High: max(slices.Max(falls), 1e-30)}
	for i, fall := range falls {
		picture.SetNRGBA(i%width, i/width, heat.Color(scale.Share(fall)))
	}
	return figure{Source: embeddedImage(picture), Guide: "Every pixel in its place: the lighter, the more the model relies on it."}
}
