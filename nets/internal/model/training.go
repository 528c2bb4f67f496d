package model

import (
	"cmp"
	"context"
	"errors"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Config is a net's settings.
type Config interface{ Check() error }

// Input is the checked arguments of a Train or a Resume. Data has no labels, and no values, that are in a stream.
type Input struct {
	Rows
	Data    *nets.Data
	Backend kernel.Backend
}

// openInput checks the arguments, and makes a stream's first pass. If features is positive, the data must have that many.
func openInput(ctx context.Context, device *nets.Device, data nets.Data, config Config, features int) (Input, error) {
	backend, err := Backend(device)
	in := Input{RowsOf(&data), &data, backend}
	if err := errors.Join(err, config.Check(), checkTraining(device, data, features)); err != nil {
		return in, err
	}
	return in, in.survey(ctx)
}

// Shared reports whether the rows are spread over ranks.
func Shared(data nets.Data) bool { return streamOf(data) != nil && streamOf(data).Ranks != nil }

// Begin opens a net's Train: it checks the arguments, and describes the data. Scale is the config's own. It is set
// to the first of these that is not zero: itself, the data's, and the net's fallback.
func Begin(ctx context.Context, device *nets.Device, data nets.Data, config Config, kind string, scale *nets.Scale, fallback nets.ScaleMethod) (Input, Common, error) {
	in, err := openInput(ctx, device, data, config, 0)
	*scale = cmp.Or(*scale, data.Scale, nets.Scale{Method: fallback})
	if err := cmp.Or(err, scaling.Check(*scale)); err != nil {
		return in, Common{}, err
	}
	c := Common{Kind: kind, Features: data.Cols, Schema: CloneSchema(data.Schema), justFitted: true}
	c.Schema.Classes, c.Schema.FindsAnomalies, c.Schema.Threshold, c.Schema.Test = nil, false, 0, "" // of another model, if the data was read for one
	if c.Schema.Positive == "" {
		c.Schema.Positive = RarerClass(in.Labels(), in.RowsPerLabel)
	}
	c.Schema.Targets, err = targetNames(*in.Data)
	if err := cmp.Or(err, checkColumns(c.Schema, c.Features)); err != nil {
		return in, Common{}, err
	}
	if c.Schema.Areas == nil {
		c.Schema.Areas = in.areas()
	}
	totals, err := in.totals(ctx)
	if err == nil {
		c.Scaling, err = totals.Fit(*scale, &c.Schema)
	}
	if err != nil {
		return in, Common{}, err
	}
	c.findConstants()
	return in, c, c.check()
}

// BeginResume opens a net's Resume: it checks the arguments, and that the config's scale is the model's.
// One that was left to the default is set to it.
func (c *Common) BeginResume(ctx context.Context, device *nets.Device, data nets.Data, config Config, scale *nets.Scale) (Input, error) {
	if c.Features == 0 {
		return Input{}, errUntrained
	}
	in, err := openInput(ctx, device, data, config, c.Features)
	if err == nil {
		err = c.checkAnswers(in.Labels(), in.Data.Targets)
	}
	*scale = cmp.Or(*scale, c.Scaling.Scale)
	if *scale != c.Scaling.Scale {
		err = errors.Join(invalid.Errorf("a resumed model keeps its scaling (%s)", c.Scaling.Method), err)
	}
	return in, err
}

// checkAnswers checks that more data has the sort of labels or targets that the model learns.
func (c *Common) checkAnswers(labels []string, targets Columns) error {
	switch {
	case len(targets) > 0 && len(targets) != len(c.Schema.Targets):
		return invalid.Errorf("the data has %d targets, and the model %d", len(targets), len(c.Schema.Targets))
	case labels != nil && c.Regression():
		return invalid.Errorf("the data has labels, and the model is a regression")
	}
	return nil
}

// TargetScales measures each target over the rows that have all of them.
func (in Input) TargetScales() (scales []TargetScale, _ error) {
	summaries := in.targetSummaries()
	if len(summaries) == 0 || summaries[0].Rows == 0 {
		return nil, ErrNoTargets
	}
	for _, summary := range summaries {
		scales = append(scales, targetScaleOf(summary))
	}
	return scales, nil
}

// streamOf returns the stream that has the data's rows, or nil.
func streamOf(data nets.Data) *nets.Stream {
	source, _ := data.Backing().(*nets.Stream)
	return source
}
