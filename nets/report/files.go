package report

import (
	"context"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/validate"
)

// MeasureFiles is [Measure] for files, as [dataset.Open] reads them with the options. It holds a batch of them at a time.
func MeasureFiles(ctx context.Context, device *nets.Device, m nets.Predictor, paths []string, options dataset.Options) (*Input, dataset.Report, error) {
	reader, err := openFor(device, m, paths, options)
	if err != nil {
		return nil, dataset.Report{}, err
	}
	defer reader.Close()
	in, err := NewInput(m, paths, reader.Files(), classmap.Config{})
	if err != nil {
		return nil, dataset.Report{}, err
	}
	sample := validate.NewQuickSample(m)
	err = eachAnswer(ctx, device, m, reader, in.Extras, func(batch dataset.Batch, p nets.Prediction) error {
		if sample != nil {
			sample.Add(nets.Data{Matrix: batch.Matrix, Labels: batch.Labels, Targets: batch.Targets})
		}
		return in.Add(batch, p)
	})
	if err == nil {
		err = in.finishWith(ctx, device, sample)
	}
	if err != nil {
		return nil, dataset.Report{}, err
	}
	in.Warnings = reader.Report().Notes
	return in, reader.Report(), nil
}

// MeasureFiles is [Plot.Measure] for files, as [dataset.Open] reads them with the options. It holds a batch of them at a time.
func (p *Plot) MeasureFiles(ctx context.Context, device *nets.Device, paths []string, options dataset.Options) (dataset.Report, error) {
	reader, err := openFor(device, p.Model, paths, options)
	if err != nil {
		return dataset.Report{}, err
	}
	defer reader.Close()
	view, err := p.startInput(reader.Files())
	if err != nil {
		return dataset.Report{}, err
	}
	if view.Measured {
		p.Measures, err = evaluate(ctx, device, p.Model, reader)
		return reader.Report(), err
	}
	err = eachAnswer(ctx, device, p.Model, reader, models.Extras{}, func(batch dataset.Batch, found nets.Prediction) error { return p.Add(ctx, batch, found) })
	return reader.Report(), err
}

// EvaluateFiles is [models.Evaluate] for files, which it reads as [MeasureFiles] does.
func EvaluateFiles(ctx context.Context, device *nets.Device, m nets.Predictor, paths []string, options dataset.Options) (measures metrics.Measures, _ dataset.Report, _ error) {
	reader, err := openFor(device, m, paths, options)
	if err != nil {
		return measures, dataset.Report{}, err
	}
	defer reader.Close()
	measures, err = evaluate(ctx, device, m, reader)
	return measures, reader.Report(), err
}

func evaluate(ctx context.Context, device *nets.Device, m nets.Predictor, reader *dataset.Reader) (measures metrics.Measures, _ error) {
	evaluation, err := classmap.NewEvaluation(m, classmap.Config{})
	if err == nil {
		err = eachAnswer(ctx, device, m, reader, models.Describe(m).MeasuredExtras(), evaluation.Add)
	}
	if err == nil {
		measures, err = evaluation.Measures(ctx, device)
	}
	return measures, err
}

func openFor(device *nets.Device, m nets.Predictor, paths []string, o dataset.Options) (*dataset.Reader, error) {
	o.Model, o.ModelLabel, o.Device = new(m.Schema()), models.Supervised(m), device
	return dataset.Open(paths, o)
}

func eachAnswer(ctx context.Context, device *nets.Device, m nets.Predictor, reader *dataset.Reader, extras models.Extras, use func(dataset.Batch, nets.Prediction) error) error {
	classifier, err := models.NewBulkClassifier(device, m, extras)
	if err != nil {
		return err
	}
	defer classifier.Close()
	return reader.EachAnswer(ctx, classifier.Classify, use)
}
