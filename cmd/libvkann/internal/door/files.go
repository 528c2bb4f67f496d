package door

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/numbering"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/cytometry"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/summary"
)

// This file has the rows that are FCS files. Only training loads any; the other operations hold a batch at a time.

// study is the files of a request.
type study struct {
	// inputs are as the host gave them, and files has the folders listed.
	inputs, files []string
	options       dataset.Options
}

// study refuses any other format, since a raster would load GDAL.
func (c *call) study(trained *nets.Schema) (s study, _ error) {
	for _, path := range c.Rows.Paths {
		s.inputs = append(s.inputs, string(values[byte](path)))
	}
	s.options = dataset.Options{Model: trained, Compact: true}.With(c.Rows.Options...)
	reader, err := dataset.Open(s.inputs, s.options)
	if err != nil {
		return s, err
	}
	defer reader.Close()
	s.files = reader.Files()
	if i := slices.IndexFunc(s.files, func(path string) bool { return !dataset.IsFCS(path) }); i >= 0 {
		return s, filename.Wrap(s.files[i], invalid.Errorf("it is no FCS file; give any other data as an array or a frame"))
	}
	return s, nil
}

// loadStudy reads the events that a trainer is to learn from.
func (c *call) loadStudy(trained *nets.Schema, trainer *models.Trainer) (nets.Data, error) {
	s, err := c.study(trained)
	if err != nil {
		return nets.Data{}, err
	}
	s.options.Sample, s.options.Transforms, s.options.Learns = trainer.MostPixels, trainer.Transforms, true
	data, report, err := dataset.Load(c.ctx, s.inputs, s.options)
	c.tellReading(report)
	return data, err
}

// withStudy gives work the files, and the device that suits answering them with a model.
func (c *call) withStudy(m *heldModel, work func(*nets.Device, study) (dataset.Report, error)) error {
	s, err := c.study(&m.schema)
	if err != nil {
		return err
	}
	const valueBytes = 4
	return c.onDevice(m, int(dataset.EstimateRows(s.files, m.schema)/valueBytes), func(device *nets.Device) error {
		report, err := work(device, s)
		if err == nil { // a refusal has its findings itself
			c.tellReading(report)
		}
		return err
	})
}

// predictStudy is predict, and also returns the "count" of all the events.
func (c *call) predictStudy(m *heldModel) (result, error) {
	var p nets.Prediction
	var answered nets.Data // which has only the number of rows and, if some were left out, their places
	count := 0
	err := c.withStudy(m, func(device *nets.Device, s study) (dataset.Report, error) {
		reader, err := dataset.Open(s.inputs, s.options)
		if err != nil {
			return dataset.Report{}, err
		}
		defer reader.Close()
		rows := nets.Stream{Batches: func(ctx context.Context) iter.Seq2[nets.Data, error] {
			return func(yield func(nets.Data, error) bool) {
				for {
					batch, err := reader.Next(ctx)
					if errors.Is(err, io.EOF) {
						return
					}
					count = addPlaces(&answered, batch, count)
					if !yield(nets.Data{Matrix: batch.Matrix}, errors.Join(err, checkResult(answered.Rows, m.resultColumns()))) || err != nil {
						return
					}
				}
			}
		}}
		classifier, err := m.classifierOn(device)
		if err == nil {
			p, err = classifier.Classify(c.ctx, rows.Matrix(len(m.schema.Means)))
		}
		return reader.Report(), err
	})
	if err == nil && answered.Rows == 0 {
		err = invalid.Errorf("the files have no events to answer")
	}
	if err != nil {
		return nil, err
	}
	c.tell(models.ClampedNotes(p.Clamped))
	fields := c.lendPrediction(p, answered)
	fields["count"] = count
	return fields, nil
}

// addPlaces counts a batch's rows, which follow some events, and returns the number of events with them.
func addPlaces(answered *nets.Data, batch dataset.Batch, before int) int {
	if answered.RowNumbers == nil && batch.Absent != nil {
		answered.RowNumbers = numbering.Range(nil, 0, before)
	}
	if answered.RowNumbers != nil {
		batch.EachPresent(func(place, _ int) { answered.RowNumbers = append(answered.RowNumbers, before+place) })
	}
	answered.Rows += batch.Rows
	return before + max(batch.Rows, len(batch.Absent))
}

// summarize returns the table of package summary for Model and the Rows' files, By a channel or by file: its header, each
// row's group and cluster, and the numbers that follow those.
func (c *call) summarize() (result, error) {
	m := c.model()
	var t summary.Table
	if err := c.withStudy(m, func(device *nets.Device, s study) (report dataset.Report, err error) {
		t, report, err = summary.Read(c.ctx, device, m.Predictor, s.inputs, s.options, c.By)
		return report, err
	}); err != nil {
		return nil, err
	}
	c.tell(t.Notes)
	var groups, clusters []string
	var numbers []float64
	for _, row := range t.Rows {
		groups, clusters, numbers = append(groups, row.Group), append(clusters, row.Cluster), append(numbers, row.Numbers()...)
	}
	return result{"header": t.Header(), "groups": groups, "clusters": clusters, "numbers": lend(c, numbers)}, nil
}

// writeFCS writes the Rows' files again in the folder Path, with Model's answers, and returns their paths. Force lets them replace others.
func (c *call) writeFCS() (result, error) {
	m := c.model()
	var written []*array
	err := c.withStudy(m, func(device *nets.Device, s study) (dataset.Report, error) {
		paths, report, err := cytometry.Classify(c.ctx, device, m.Predictor, s.inputs, s.options, cytometry.Output{Folder: string(values[byte](c.Path)), Replace: c.Force})
		for _, path := range paths {
			written = append(written, lend(c, []byte(path)))
		}
		return report, err
	})
	return result{"paths": written}, err
}
