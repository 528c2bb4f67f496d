package parzen

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's log density among all the training rows, with its class and probabilities or a regression's values.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.cache.Classify(ctx, device, m.NewClassifier, x)
}

// Predict is Classify, under its name in [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.Classify(ctx, device, x)
}

// Classifier is the model's [nets.Classifier].
type Classifier struct {
	common    model.Common
	shape     model.Shape
	rows      int
	threshold float64
	sigma     float64
	gain      float64 // of the rows on the device
	targets   []target
	batcher   model.Batcher[kernel.Parzen, float32, scratch]
}

type scratch struct {
	sums   []kernel.Density
	gains  []float64
	shares []float32 // for a model without classes
}

// byClass returns the model with its rows sorted as the kernel takes them.
func byClass(s model.Stored) model.Stored {
	if !slices.IsSorted(s.Labels) {
		order := seeded.Sequence(len(s.Labels))
		slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(s.Labels[i], s.Labels[j]), i-j) })
		s.Patterns, s.Labels = s.Patterns.Select(order), slices.Sorted(slices.Values(s.Labels))
	}
	return s
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{common: m.stored.Common, shape: m.stored.ClassifierShape(), rows: m.Len(), sigma: m.config.Sigma, threshold: m.threshold}
	c.shape.LogDensities, c.shape.Anomalies = true, m.config.Contamination > 0
	if !c.shape.Classes && !m.stored.Regression() {
		c.shape.Winners, c.shape.Scores = true, true
	}
	if err := c.batcher.Open(device, m.stored.Scaler(false), m.Len(), func(backend kernel.Backend) (kernel.Parzen, error) {
		s := byClass(m.stored)
		c.gain = model.Magnification(c.sigma, s.Patterns)
		c.batcher.Downloads = c.gain != 1 // each query then has a gain of its own, which the host finds
		s.Patterns.Values = model.Times(s.Patterns.Values, c.gain)
		c.targets = standardise(s.Targets)
		return open(backend, s, c.targets)
	}); err != nil {
		return nil, err
	}
	return c, nil
}

// narrowest keeps the kernel's rate within float32. Under it, only the nearest rows count in any case.
const narrowest = 1 / kernel.MaxValue

func gaussian(sigma float64) kernel.GaussianKernel {
	sigma = max(sigma, narrowest)
	return kernel.GaussianKernel{Rate: float32(1 / (2 * sigma * sigma))}
}

// magnify multiplies each query as the rows were, or as far as stays in range, and sets its gain. One that
// falls short is so far from all rows that only its direction decides.
func magnify(queries []float32, gain float64, gains []float64) {
	stride := len(queries) / len(gains)
	for i := range gains {
		gains[i] = gain
		if gain == 1 {
			continue
		}
		x := queries[i*stride:][:stride]
		gains[i] = min(gain, kernel.MaxValue/math.Abs(float64(max(slices.Max(x), -slices.Min(x)))))
		for j, v := range x {
			x[j] = float32(float64(v) * gains[i])
		}
	}
}

// logDensity turns a sum of kernels into the logarithm of a density. The sum is over the given number of rows, whose distances were multiplied by gain.
func logDensity(sum kernel.Density, gain, sigma float64, rows, features int) float64 {
	exponent := float64(sum.Nearest) / (2 * sigma * sigma * gain * gain)
	return math.Log(float64(sum.Relative)/float64(rows)) - exponent - float64(features)/2*math.Log(2*math.Pi*sigma*sigma)
}

// Classify implements [nets.Classifier].
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto implements [nets.Classifier].
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	return c.batcher.Classify(ctx, x, &c.shape, result, func(x nets.Matrix) error {
		clear(result.Winners)
		labelled, columns := len(c.common.Classes) > 0, max(1, len(c.common.Classes), len(c.targets))
		return c.batcher.Run(ctx, x, columns, func(b *model.Batch[kernel.Parzen, float32, scratch]) error {
			s := &b.Scratch
			s.sums, s.gains = parallel.Scratch(s.sums, b.Rows), parallel.Scratch(s.gains, b.Rows)
			var shares []float32
			if labelled {
				shares = result.Probabilities.Slice(b.First, b.First+b.Rows).Values
			} else {
				s.shares = parallel.Scratch(s.shares, b.Rows*columns)
				shares = s.shares
			}
			magnify(b.Patterns.Values, c.gain, s.gains)
			if err := b.Kernel.Estimate(ctx, b.Patterns.Input, gaussian(c.sigma*c.gain), shares, s.sums); err != nil {
				return err
			}
			for i, sum := range s.sums {
				density := logDensity(sum, s.gains[i], c.sigma, c.rows, c.common.Features)
				result.LogDensities[b.First+i] = density
				if c.shape.Scores {
					result.Scores[b.First+i] = float32(density) // until Decide puts a class's probability there
				}
				if c.shape.Anomalies {
					result.Anomalies[b.First+i] = isAnomaly(density, c.threshold)
				}
				for k := range c.targets {
					result.Values[k][b.First+i] = c.targets[k].inOwnUnits(shares[i*columns+k])
				}
			}
			if labelled {
				model.Decide(result, b.First, b.Rows)
			}
			return nil
		}, nil)
	})
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.batcher.Close() }
