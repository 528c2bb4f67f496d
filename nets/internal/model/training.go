package model

import (
	"cmp"
	"context"
	"errors"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/transform"
)

// Config is a net's settings.
type Config interface{ Check() error }

// Input is the checked arguments of a Train or a Resume. Data has no labels, and no values, that are in a stream.
// Its targets, like those of a stream's batches, are as they are after their transforms.
type Input struct {
	Rows
	Data    *nets.Data
	Backend kernel.Backend
}

// checkInput checks the arguments. If features is positive, the data must have that many.
func checkInput(device *nets.Device, data nets.Data, config Config, features int) (Input, error) {
	backend, err := Backend(device)
	return Input{RowsOf(&data), &data, backend}, errors.Join(err, config.Check(), checkTraining(device, data, features))
}

// open makes a stream's first pass, and readies checked input for a model's transforms. Only the host applies those.
func (in *Input) open(ctx context.Context, t Transforms) (err error) {
	if t.Features != nil {
		*in, err = in.onHost()
	}
	if err != nil {
		return err
	}
	return in.survey(ctx, t.Targets)
}

// onHost downloads rows that are on a device.
func (in Input) onHost() (_ Input, err error) {
	if _, onDevice := in.Rows.(OnDevice); onDevice {
		data := *in.Data
		data.Matrix, err = in.Download()
		in.Rows, in.Data = InMemory{&data}, &data
	}
	return in, err
}

// Shared reports whether the rows are spread over ranks.
func Shared(data nets.Data) bool { return streamOf(data) != nil && streamOf(data).Ranks != nil }

// Begin opens a net's Train: it checks the arguments, and describes the data. Scale is the config's own. It is set
// to the first of these that is not zero: itself, the data's, and the net's fallback.
func Begin(ctx context.Context, device *nets.Device, data nets.Data, config Config, kind string, scale *nets.Scale, fallback nets.ScaleMethod) (Input, Common, error) {
	c := Common{Kind: kind, Features: data.Cols, Schema: CloneSchema(data.Schema), justFitted: true}
	in, err := checkInput(device, data, config, 0)
	if err == nil {
		err = c.describeInput(ctx, &in)
	}
	*scale = cmp.Or(*scale, dataScale(data.Scale, c.Schema.Transforms), nets.Scale{Method: fallback})
	if err := cmp.Or(err, scaling.Check(*scale)); err != nil {
		return in, Common{}, err
	}
	if c.Schema.Positive == "" {
		c.Schema.Positive = RarerClass(in.Labels(), in.RowsPerLabel)
	}
	if c.Schema.Areas == nil {
		c.Schema.Areas = in.areas()
	}
	if err := c.fit(ctx, in, *scale); err != nil {
		return in, Common{}, err
	}
	c.findConstants()
	return in, c, c.check()
}

// describeInput names a new model's targets, gives each column its transform, and opens the input.
func (c *Common) describeInput(ctx context.Context, in *Input) (err error) {
	s := &c.Schema
	s.Classes, s.FindsAnomalies, s.Threshold, s.Test = nil, false, 0, "" // of another model, if the data was read for one

	if _, streamed := in.Rows.(*Streamed); !streamed { // only a stream's first pass counts its targets
		s.Targets, err = targetNames(*in.Data)
	}
	if err != nil {
		return err
	}
	var t Transforms
	if len(in.Data.Transforms) > 0 {
		t, err = resolveChecked(in.Data.Transforms, *s, c.Features)
	}
	s.Transforms, s.TargetTransforms = t.Features, t.Targets
	if err == nil {
		err = in.open(ctx, t)
	}
	if err != nil {
		return err
	}
	s.Targets, err = targetNames(*in.Data)
	return cmp.Or(err, checkColumns(*s, c.Features))
}

// resolveChecked is [ResolveTransforms] for a schema that may not fit the features.
func resolveChecked(rules []transform.Rule, s nets.Schema, features int) (Transforms, error) {
	if err := checkColumns(s, features); err != nil {
		return Transforms{}, err
	}
	return ResolveTransforms(rules, s, features)
}

// fit fits a new model's scaling, and fills in its schema.
func (c *Common) fit(ctx context.Context, in Input, scale nets.Scale) error {
	totals, err := in.totals(ctx)
	if err == nil {
		err = c.checkDomains(ctx, in.Rows)
	}
	if err == nil && scale.Method == nets.Robust { // once, for all of its passes
		in, err = in.onHost()
	}
	if err == nil {
		c.Scaling, err = totals.Fit(ctx, in.Rows, scale, &c.Schema)
	}
	return err
}

// BeginResume opens a net's Resume: it checks the arguments, and that the config's scale is the model's.
// One that was left to the default is set to it.
func (c *Common) BeginResume(ctx context.Context, device *nets.Device, data nets.Data, config Config, scale *nets.Scale) (Input, error) {
	if c.Features == 0 {
		return Input{}, errUntrained
	}
	in, err := checkInput(device, data, config, c.Features)
	if err == nil {
		err = cmp.Or(c.checkRules(data.Transforms), in.open(ctx, TransformsOf(c.Schema)))
	}
	if err == nil {
		err = cmp.Or(c.checkAnswers(in.Labels(), in.Data.Targets), c.checkDomains(ctx, in.Rows))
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
