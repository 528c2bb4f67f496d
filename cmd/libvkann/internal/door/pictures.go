package door

import (
	"bytes"
	"cmp"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report"
)

// This file has what is made from a model and its answers: measures, a plot and a report.

// measure gives work the Rows, with any labels or targets, and a device. If they are files, it gives them to onFiles.
func (c *call) measure(m *heldModel, work func(*nets.Device, nets.Data) error, onFiles func(*nets.Device, study) (dataset.Report, error)) error {
	if c.Rows.Paths != nil {
		return c.withStudy(m, onFiles)
	}
	data, err := c.data(&m.schema, true)
	if err != nil {
		return err
	}
	return c.onDevice(m, data.Rows, func(device *nets.Device) error { return work(device, data) })
}

// evaluate returns the measures of Model on the Rows.
func (c *call) evaluate() (result, error) {
	m := c.model()
	var measures metrics.Measures
	err := c.measure(m, func(device *nets.Device, data nets.Data) (err error) {
		measures, err = models.Evaluate(c.ctx, device, m.Predictor, data)
		return err
	}, func(device *nets.Device, s study) (read dataset.Report, err error) {
		measures, read, err = report.EvaluateFiles(c.ctx, device, m.Predictor, s.inputs, s.options)
		return read, err
	})
	return result{"measures": measures}, err
}

// plot returns a View of Model, and of any Rows, in a Format.
func (c *call) plot() (result, error) {
	m := c.model()
	if c.Columns != nil {
		c.View = cmp.Or(c.View, "components")
	}
	p := report.Plot{Model: m.Predictor, View: cmp.Or(c.View, report.DefaultView(m.Predictor, c.Rows.given())), Columns: c.Columns}
	_, err := report.FindView(p.View, c.Rows.given(), p.Columns != nil)
	if err == nil && c.Rows.given() {
		err = c.measure(m, func(device *nets.Device, data nets.Data) error {
			return p.Measure(c.ctx, device, data, inputName)
		}, func(device *nets.Device, s study) (dataset.Report, error) {
			return p.MeasureFiles(c.ctx, device, s.inputs, s.options)
		})
	}
	if err != nil {
		return nil, err
	}
	var picture bytes.Buffer
	notes, err := p.Write(c.ctx, &picture, report.Format("."+c.Format))
	c.tell(notes)
	return result{"bytes": lend(c, picture.Bytes())}, err
}

// report returns the page on Model, and on any Rows, under a Title.
func (c *call) report() (result, error) {
	m := c.model()
	r := report.Report{Model: m.Predictor, Title: c.Title, Version: c.Version}
	if c.Rows.given() {
		if err := c.measure(m, func(device *nets.Device, data nets.Data) (err error) {
			r.Input, err = report.Measure(c.ctx, device, m.Predictor, data, inputName)
			return err
		}, func(device *nets.Device, s study) (read dataset.Report, err error) {
			r.Input, read, err = report.MeasureFiles(c.ctx, device, m.Predictor, s.inputs, s.options)
			return read, err
		}); err != nil {
			return nil, err
		}
	}
	var page bytes.Buffer
	err := r.Write(c.ctx, &page)
	return result{"bytes": lend(c, page.Bytes())}, err
}
