package vision

import (
	"context"
	"image"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/mlp"
)

// Classifier applies a model of pixels or windows, of any kind, to one picture after another. Concurrent calls take turns.
type Classifier struct {
	device    *nets.Device
	model     nets.Predictor
	extractor model.Resident[*imaging.Extractor]
	net       *mlp.Classifier // in place of the extractor: a small MLP runs in one pass with the features
}

// NewClassifier prepares a device for a model that was trained on a colour picture's pixels or windows.
// If its schema is SixteenBit, it takes all 16 bits of a picture's colours.
func NewClassifier(device *nets.Device, m nets.Predictor) (c *Classifier, err error) {
	schema := m.Schema()
	if err := imaging.Check(schema); err != nil {
		return nil, err
	}
	const fewLevels = 8
	if schema.Greatest != nil && slices.Max(schema.Greatest) < fewLevels {
		return nil, invalid.Errorf("frames have values up to 255, and the training data had none beyond %.3g; train on picture files", slices.Max(schema.Greatest))
	}
	c = &Classifier{device: device, model: m}
	if net, isMLP := m.(*mlp.Model); isMLP {
		c.net, err = net.NewClassifier(device)
	} else {
		err = c.extractor.Open(device, len(schema.Means), func(backend kernel.Backend) (*imaging.Extractor, error) {
			return imaging.Open(backend, schema, nil)
		})
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// IsFused reports whether a [Classifier] finds a pixel's features and its class in one pass, which is faster than making rows of them.
func IsFused(m nets.Predictor) bool {
	_, isMLP := m.(*mlp.Model)
	return isMLP && m.Schema().Targets == nil && m.Schema().Transforms == nil
}

// Classify answers each pixel, without probabilities or neighbours.
func (c *Classifier) Classify(ctx context.Context, picture image.Image) (all nets.Prediction, _ error) {
	if c.net != nil {
		return c.net.ClassifyImage(ctx, picture)
	}
	err := c.extractor.Hold(func(extractor *imaging.Extractor) error {
		frame, err := extractor.Frame(picture)
		if err != nil {
			return err
		}
		return extractor.EachStrip(ctx, frame, func(_ int, x nets.Matrix) error {
			p, err := c.model.Predict(ctx, c.device, x)
			p.Probabilities, p.Neighbors, p.NeighborDistances = nets.Matrix{}, nil, nil
			model.Append(&all, p)
			return err
		})
	})
	return all, err
}

// Locate finds the centre of one object of a class or, with none named, of the one that was rarest in training.
// Where a model gives no probabilities, a pixel is the object if its winner has that class.
func (c *Classifier) Locate(ctx context.Context, picture image.Image, class string) (spot nets.Spot, _ error) {
	if c.net != nil {
		return c.net.Locate(ctx, picture, class)
	}
	target, err := imaging.NewTarget(c.model.Schema(), c.model.Classes(), class)
	if err != nil {
		return spot, err
	}
	err = c.extractor.Hold(func(extractor *imaging.Extractor) (err error) {
		spot, err = extractor.Find(ctx, picture, target, func(x nets.Matrix) (func(int) float32, error) {
			p, err := c.model.Predict(ctx, c.device, x)
			return func(row int) float32 { return probability(p, row, target.Class) }, err
		})
		return err
	})
	return spot, err
}

func probability(p nets.Prediction, row, class int) float32 {
	switch {
	case p.Probabilities.Rows > 0:
		return p.Probabilities.Row(row)[class]
	case int(p.Classes[row]) == class:
		return 1
	}
	return 0
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() error {
	c.extractor.Close()
	if c.net != nil {
		return c.net.Close()
	}
	return nil
}

// Target checks that a model can locate a class, and returns that class. Given none, it is the one that was rarest in training.
func Target(m nets.Model, class string) (string, error) {
	if err := imaging.Check(m.Schema()); err != nil {
		return "", err
	}
	classes := m.Classes()
	if len(classes) == 0 {
		return "", model.Refuse("the model has no classes to follow; train it with %s", message.Name("Options.Masks"))
	}
	target, err := imaging.NewTarget(m.Schema(), classes, class)
	if err != nil {
		return "", err
	}
	return classes[target.Class], nil
}
