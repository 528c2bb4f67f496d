package results

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/geotiff"
	"github.com/vkann/vkann/nets/metrics"
)

// targetColumns names a regression's results. One that has the name of another result gets "predicted_" before it.
func (w *Writer) targetColumns(others []string) (names []string) {
	for _, target := range w.targets {
		name := target
		for slices.Contains(others, name) || name != target && slices.Contains(w.targets, name) {
			name = "predicted_" + name
		}
		names = append(names, name)
	}
	return names
}

// appendEstimate writes every digit, and an exponent only for a very small or large value.
func appendEstimate(text []byte, v float64) []byte {
	if size := math.Abs(v); size >= 1e-4 && size < 1e16 {
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}

func appendEstimates(text []byte, estimates [][]float64, row int) []byte {
	for _, column := range estimates {
		text = append(appendEstimate(text, column[row]), ',')
	}
	return text[:len(text)-1]
}

// targetBounds sums up one target's predictions.
type targetBounds struct {
	count                int
	least, sum, greatest float64
}

func widen(all []targetBounds, estimates [][]float64) []targetBounds {
	for t, column := range estimates {
		if t == len(all) {
			all = append(all, targetBounds{least: math.Inf(1), greatest: math.Inf(-1)})
		}
		b := all[t]
		for _, v := range column {
			b = targetBounds{b.count + 1, min(b.least, v), b.sum + v, max(b.greatest, v)}
		}
		all[t] = b
	}
	return all
}

// estimatesByRow gives each row's targets in turn.
func estimatesByRow(part Part) []float64 {
	targets := len(part.Values)
	values := make([]float64, part.Rows*targets)
	for t, column := range part.Values {
		for row, v := range column {
			values[row*targets+t] = v
		}
	}
	return values
}

// newValuePictureSink writes a regression's targets for each pixel.
func (w *Writer) newValuePictureSink() (sink, error) {
	if w.legend.Scoring == metrics.NoScore && w.MatchMap+w.Redraw != "" {
		return nil, fmt.Errorf("%w: --match-map and --redraw are for classes and units, and this model gives only its targets", ErrWrongOutput)
	}
	s := &pictureSink{Writer: w, colors: palette(w.legend.Colors()), file: -1, showsValues: true}
	s.summary.header = "target,pixels,least,mean,greatest,file,map"
	return s, s.plan()
}

func (s *pictureSink) newValueRaster(file *outputs.File, path string, first Part) (sink, error) {
	layout := geotiff.Layout{Float64: s.needsFloat64()}
	for _, name := range s.targets {
		layout.Values = append(layout.Values, safetext.Line(name))
	}
	if s.Density {
		layout.Values = append(layout.Values, "log_density")
	}
	return s.newRasterFile(file, path, first, layout, func(part Part) (_ []int32, values []float64) {
		estimates := estimatesByRow(part)
		if !s.Density {
			return nil, estimates
		}
		for row, density := range part.LogDensities {
			values = append(append(values, estimates[row*len(s.targets):][:len(s.targets)]...), density)
		}
		return nil, values
	})
}

// addValueRows sums up the picture that has ended.
func (s *pictureSink) addValueRows() {
	for t, b := range s.spans {
		cells := fmt.Sprintf("%s,%d,%.7g,%.7g,%.7g,%s", safetext.Cell(s.targets[t]), b.count, b.least, b.sum/float64(b.count), b.greatest,
			safetext.Row(s.inputs[s.file], s.maps[0].paths[s.file]))
		s.summary.rows = append(s.summary.rows, summaryRow{Cells: cells})
	}
	s.spans = nil
}
