package mlp

import (
	"context"
	"image"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/sight"
	"github.com/vkann/vkann/nets"
)

// pixelNets returns the nets as a kernel takes them to fuse with the features, or nil if it cannot.
func (m *Model) pixelNets() *kernel.PixelNets {
	if !m.layers().Small(m.Len()) || m.common.Scaling.Method == nets.Unit {
		return nil
	}
	fused := &kernel.PixelNets{Layers: m.layers()}
	for _, net := range m.Nets() {
		m.common.Scaling.Fold(net[0].Weights, net[0].Biases)
		for _, layer := range net {
			fused.Weights = append(append(fused.Weights, layer.Weights.Values...), layer.Biases...)
		}
	}
	return fused
}

// look runs work with the classifier's eye.
func (c *Classifier) look(work func(*sight.Eye) error) error {
	if err := sight.Check(c.common.Schema); err != nil {
		return err
	}
	return c.eye.Hold(work)
}

// ClassifyImage classifies each pixel, for a model that was trained on pixels or their windows. The result has no
// probabilities. A small net, of up to 4 layers and 256 weights, runs in one pass with the features.
func (c *Classifier) ClassifyImage(ctx context.Context, m image.Image) (result Result, _ error) {
	err := c.look(func(eye *sight.Eye) error {
		frame, err := eye.Frame(m)
		if err != nil {
			return err
		}
		count := frame.Width * frame.Height
		result.Classes, result.Confidences = make([]int32, count), make([]float32, count)
		if !c.fused {
			return eye.EachStrip(ctx, frame, func(first int, x nets.Matrix) error {
				strip, err := c.Classify(ctx, x)
				copy(result.Classes[first:], strip.Classes)
				copy(result.Confidences[first:], strip.Confidences)
				return err
			})
		}
		c.verdicts = slices.Grow(c.verdicts[:0], count)[:count]
		err = eye.Classify(ctx, frame, c.verdicts)
		for i, verdict := range c.verdicts {
			result.Classes[i], result.Confidences[i] = verdict.Class, min(1, verdict.Confidence)
		}
		return err
	})
	return result, err
}

// Locate finds the centre of one object of a class, for such a model. With no class
// named, it takes the one that was rarest in training.
func (c *Classifier) Locate(ctx context.Context, m image.Image, class string) (spot nets.Spot, _ error) {
	err := c.look(func(eye *sight.Eye) error {
		target, err := sight.Follow(c.common.Schema, c.common.Classes, class)
		if err != nil {
			return err
		}
		var score sight.Scorer
		if !c.fused {
			score = func(x nets.Matrix) (func(int) float32, error) {
				result, err := c.Classify(ctx, x)
				return func(row int) float32 { return result.Probabilities.Row(row)[target.Class] }, err
			}
		}
		spot, err = eye.Find(ctx, m, target, score)
		return err
	})
	return spot, err
}

func (c *Classifier) openEye(device *nets.Device, m *Model) error {
	fused := m.pixelNets()
	c.fused = fused != nil
	return c.eye.Open(device, m.Len(), func(backend kernel.Backend) (*sight.Eye, error) {
		return sight.Open(backend, m.common.Schema.Pattern, fused)
	})
}
