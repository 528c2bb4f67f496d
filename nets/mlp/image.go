package mlp

import (
	"context"
	"image"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
)

// pixelNets returns the nets as a kernel takes them to fuse with the features, or nil if it cannot.
func (m *Model) pixelNets() *kernel.PixelNets {
	if !m.layers().Small(m.Len()) || m.common.Scaling.Method == nets.Unit || m.common.Scaling.Transforms != nil ||
		m.common.Schema.SixteenBit || m.common.Regression() || m.common.Schema.Threshold != 0 {
		return nil
	}
	fused := &kernel.PixelNets{Layers: m.layers()}
	for _, net := range m.UnscaledNets() {
		for _, layer := range net {
			fused.Weights = append(append(fused.Weights, layer.Weights.Values...), layer.Biases...)
		}
	}
	return fused
}

// withExtractor runs work with exclusive use of the extractor.
func (c *Classifier) withExtractor(work func(*imaging.Extractor) error) error {
	if err := imaging.Check(c.common.Schema); err != nil {
		return err
	}
	return c.extractor.Hold(work)
}

// ClassifyImage classifies each pixel, for a model that was trained on pixels or their windows. The result has no
// probabilities. A small net, of up to 4 layers and 256 weights, runs in one pass with the features.
func (c *Classifier) ClassifyImage(ctx context.Context, m image.Image) (result Result, _ error) {
	err := c.withExtractor(func(extractor *imaging.Extractor) error {
		frame, err := extractor.Frame(m)
		if err != nil {
			return err
		}
		count := frame.Width * frame.Height
		if c.common.Regression() {
			result.Values = model.NewColumns(len(c.targets), count)
			return extractor.EachStrip(ctx, frame, func(first int, x nets.Matrix) error {
				strip, err := c.Classify(ctx, x)
				for t, values := range strip.Values {
					copy(result.Values[t][first:], values)
				}
				return err
			})
		}
		result.Classes, result.Scores = make([]int32, count), make([]float32, count)
		result.Winners = result.Classes
		if !c.fused {
			return extractor.EachStrip(ctx, frame, func(first int, x nets.Matrix) error {
				strip, err := c.Classify(ctx, x)
				copy(result.Classes[first:], strip.Classes)
				copy(result.Scores[first:], strip.Scores)
				return err
			})
		}
		c.pixels = slices.Grow(c.pixels[:0], count)[:count]
		err = extractor.Classify(ctx, frame, c.pixels)
		for i, pixel := range c.pixels {
			result.Classes[i], result.Scores[i] = pixel.Class, min(1, pixel.Confidence)
		}
		return err
	})
	return result, err
}

// Locate finds the centre of one object of a class, for such a model. With no class
// named, it takes the one that was rarest in training.
func (c *Classifier) Locate(ctx context.Context, m image.Image, class string) (spot nets.Spot, _ error) {
	err := c.withExtractor(func(extractor *imaging.Extractor) error {
		target, err := imaging.NewTarget(c.common.Schema, c.common.Classes, class)
		if err != nil {
			return err
		}
		var score imaging.Scorer
		if !c.fused {
			score = func(x nets.Matrix) (func(int) float32, error) {
				result, err := c.Classify(ctx, x)
				return func(row int) float32 { return result.Probabilities.Row(row)[target.Class] }, err
			}
		}
		spot, err = extractor.Find(ctx, m, target, score)
		return err
	})
	return spot, err
}

func (c *Classifier) openExtractor(device *nets.Device, m *Model) error {
	fused := m.pixelNets()
	c.fused = fused != nil
	return c.extractor.Open(device, m.Len(), func(backend kernel.Backend) (*imaging.Extractor, error) {
		return imaging.Open(backend, m.common.Schema, fused)
	})
}
