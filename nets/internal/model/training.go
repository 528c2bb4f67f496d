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

// Begin opens a net's Train: it checks the arguments, and describes the data. Scale is the config's own. It is set
// to the first of these that is not zero: itself, the data's, and the net's fallback.
func Begin(ctx context.Context, device *nets.Device, data Input, config Config, kind string, scale *nets.Scale, fallback nets.ScaleMethod) (kernel.Backend, Common, error) {
	backend, err := Backend(device)
	if err := errors.Join(err, config.Check(), data.check(device, 0)); err != nil {
		return nil, Common{}, err
	}
	*scale = cmp.Or(*scale, data.Scale, nets.Scale{Method: fallback})
	if err := scaling.Check(*scale); err != nil {
		return nil, Common{}, err
	}
	c := Common{Kind: kind, Features: data.Cols, Schema: CloneSchema(data.Schema), justFitted: true}
	if c.Schema.Targets, err = targetNames(data.Data); err != nil {
		return nil, Common{}, err
	}
	if c.Schema.Areas == nil {
		c.Schema.Areas = data.areas()
	}
	if err := checkColumns(c.Schema, c.Features); err != nil {
		return nil, Common{}, err
	}
	if c.Scaling, err = data.fit(ctx, *scale, &c.Schema); err != nil {
		return nil, Common{}, err
	}
	return backend, c, c.check()
}

// BeginResume opens a net's Resume: it checks the arguments, and that the config's scale is the model's.
// One that was left to the default is set to it.
func (c *Common) BeginResume(device *nets.Device, data Input, config Config, scale *nets.Scale) (kernel.Backend, error) {
	backend, err := Backend(device)
	*scale = cmp.Or(*scale, c.Scaling.Scale)
	switch {
	case c.Features == 0:
		return nil, errUntrained
	case *scale != c.Scaling.Scale:
		err = errors.Join(err, invalid.Errorf("a resumed model keeps its scaling (%s)", c.Scaling.Method))
	}
	return backend, errors.Join(err, config.Check(), c.checkResumed(device, data))
}

// checkResumed checks more data for a model. With no device, it must be on the host.
func (c *Common) checkResumed(device *nets.Device, data Input) error {
	switch {
	case len(data.Targets) > 0 && len(data.Targets) != len(c.Schema.Targets):
		return invalid.Errorf("the data has %d targets, and the model %d", len(data.Targets), len(c.Schema.Targets))
	case data.AllLabels() != nil && len(c.Schema.Targets) > 0:
		return invalid.Errorf("the data has labels, and the model is a regression")
	}
	return data.check(device, c.Features)
}

// CheckData is [CheckMatrix] for training data.
func CheckData(data nets.Data, features int) error { return checkDataOn(nil, data, features) }

func checkDataOn(device *nets.Device, data nets.Data, features int) error {
	switch {
	case data.Stream != nil:
		return invalid.ErrStreamed
	case data.Rows == 0 && data.Backing() == nil:
		return invalid.Errorf("there are no rows to learn from")
	case data.Groups != nil && len(data.Groups) != data.Rows:
		return invalid.Errorf("%d groups for %d rows", len(data.Groups), data.Rows)
	case data.Labels != nil && len(data.Labels) != data.Rows:
		return invalid.Errorf("%d labels for %d rows", len(data.Labels), data.Rows)
	}
	return cmp.Or(CheckOn(device, data.Matrix, features), checkTargets(data))
}
