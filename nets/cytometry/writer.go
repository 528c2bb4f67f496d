// Package cytometry writes FCS files again with a model's answers as more channels, for FlowJo, Cytobank, flowCore and the like.
//
// Package dataset reads FCS files, with their compensation and the usual transform, and package summary counts each
// file's cells by cluster. docs/cytometry.md follows a study from its files to its results.
package cytometry

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// Writer writes each file as FCS 3.1, with its keywords and its uncompensated values. A map adds the channels unit and cluster.
// Other models add their cluster or category, label, targets, log_density or anomaly. A label is the index of a class, which
// the keyword VKANN_LABEL_index names. An event without an answer has the number after the last, or NaN.
type Writer struct {
	create   func(file int) (io.WriteCloser, error)
	channels []channel
	keywords []fcs.Keyword

	file   int
	out    io.WriteCloser // nil between files
	events *fcs.Writer
}

// channel is one that is added. It has whole numbers, or else any.
type channel struct {
	fcs.Added
	numbers func(nets.Prediction) []int32
	values  func(nets.Prediction) []float64
}

// NewWriter takes a function that starts the output for one of a reader's files.
func NewWriter(m nets.Predictor, create func(file int) (io.WriteCloser, error)) *Writer {
	const usualRange = 1 << 18 // which for floats only guides a plot's axis
	w, legend, classes := &Writer{create: create}, models.Describe(m).Legend, m.Classes()
	addNumbers := func(name string, count int, of func(nets.Prediction) []int32) {
		w.channels = append(w.channels, channel{Added: fcs.Added{Name: name, Range: float64(count + 1), Whole: true}, numbers: of})
	}
	addValues := func(name string, of func(nets.Prediction) []float64) {
		w.channels = append(w.channels, channel{Added: fcs.Added{Name: name, Range: usualRange}, values: of})
	}
	if legend.Groups != nil && !legend.ByClass {
		addNumbers(legend.Columns[0], legend.Winners, func(p nets.Prediction) []int32 { return p.Winners })
	}
	if g := legend.Grouping; g != nil {
		addNumbers(g.Column, g.Count(), g.Of)
	}
	if len(classes) > 0 {
		addNumbers("label", len(classes), func(p nets.Prediction) []int32 { return p.Classes })
	}
	for i, class := range classes {
		w.keywords = append(w.keywords, fcs.Keyword{Name: fmt.Sprint("VKANN_LABEL_", i), Value: class})
	}
	for t, target := range m.Schema().Targets {
		addValues(target, func(p nets.Prediction) []float64 { return p.Values[t] })
	}
	if legend.Scoring == metrics.LogDensity {
		addValues(legend.Score, func(p nets.Prediction) []float64 { return p.LogDensities })
	}
	return w
}

// Write takes the next batch of a [dataset.Reader] with KeepEvents, and the model's prediction for it.
func (w *Writer) Write(batch dataset.Batch, p nets.Prediction) error {
	switch {
	case batch.Events == nil:
		return invalid.Errorf("it is no FCS file, so it cannot be written again as one")
	case w.channels == nil:
		return invalid.Errorf("the model has no cluster, label or value to add to a file")
	case w.out == nil || batch.File != w.file:
		if err := w.start(batch); err != nil {
			return err
		}
	}
	added := make([][]float64, len(w.channels))
	for k, c := range w.channels {
		values, err := c.valuesOf(batch, p)
		if err != nil {
			return err
		}
		added[k] = values
	}
	return w.events.Write(batch.Events.Records, added)
}

func (w *Writer) start(batch dataset.Batch) error {
	if err := w.Close(); err != nil {
		return err
	}
	out, err := w.create(batch.File)
	if err != nil {
		return err
	}
	var added []fcs.Added
	for _, c := range w.channels {
		added = append(added, c.Added)
	}
	w.file, w.out = batch.File, out
	w.events, err = fcs.NewWriter(out, batch.Events.DataSet, added, w.keywords...)
	return err
}

// valuesOf has one for every event, absent ones included.
func (c channel) valuesOf(batch dataset.Batch, p nets.Prediction) ([]float64, error) {
	none := math.NaN()
	if c.Whole {
		none = c.Range - 1
	}
	all := slices.Repeat([]float64{none}, max(batch.Rows, len(batch.Absent)))
	switch {
	case batch.Rows == 0:
	case c.Whole && len(c.numbers(p)) == batch.Rows:
		numbers := c.numbers(p)
		batch.EachPresent(func(event, row int) {
			if numbers[row] >= 0 {
				all[event] = float64(numbers[row])
			}
		})
	case !c.Whole && len(c.values(p)) == batch.Rows:
		values := c.values(p)
		batch.EachPresent(func(event, row int) { all[event] = values[row] })
	default:
		return nil, invalid.Errorf("the prediction is not the model's for this batch")
	}
	return all, nil
}

// Close ends the last file, and fails if that lacks some of its events.
func (w *Writer) Close() error {
	if w.out == nil {
		return nil
	}
	out := w.out
	w.out = nil
	if err := w.events.Close(); err != nil {
		return err
	}
	return out.Close()
}
