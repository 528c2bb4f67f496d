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
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's log density among all the training rows, with its class and probabilities or a regression's values.
// A change in a feature that was constant in training lowers the density, and alters nothing else.
// With a Contamination, a row is an anomaly by its leave-one-out density, which lacks the window of a training row that it equals.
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
	// logHeaviest is the logarithm of the greatest of the rows' weights over their mean.
	logHeaviest float64
	// Under unit scaling the rows are directions, and zero rows have an axis of their own.
	directions, zeroAxis bool
	asGiven              *scaler.Scaler[float32] // leaves the constants as the rows have them
	batcher              model.Batcher[kernel.Parzen, float32, scratch]
}

type scratch struct {
	sums   []kernel.Density
	gains  []float64
	shares []float32 // for a model without classes
	// changed has the rows in which a constant differs from training.
	changed scaler.Buffer[float32]
	// lonely lists the queries that lie under little but their own windows.
	lonely                       []int
	lonelyPatterns, lonelyShares []float32
}

type batch = model.Batch[kernel.Parzen, float32, scratch]

// answers is a call's result. If own is not nil, it is to mark the rows that equal a stored row.
type answers struct {
	*Result
	own []bool
}

// asWindows returns the model with its rows as the kernel takes them, but for their order.
func asWindows(s model.Stored) model.Stored {
	if s.Scaling.Method == nets.Unit {
		s.Patterns = model.WithZeroAxis(s.Patterns)
	}
	return s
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
	return m.newClassifier(device, m.config.Contamination > 0)
}

// NewLeaveOneOutClassifier is NewClassifier for a caller that wants leave-one-out densities even without a Contamination. They take
// up to twice as long for the training rows.
func (m *Model) NewLeaveOneOutClassifier(device *nets.Device) (*Classifier, error) {
	if m.rowWeights != nil {
		return nil, errWeighted
	}
	return m.newClassifier(device, true)
}

func (m *Model) newClassifier(device *nets.Device, leaveOneOut bool) (*Classifier, error) {
	c := &Classifier{common: m.stored.Common, shape: m.stored.ClassifierShape(), rows: m.Len(), sigma: m.config.Sigma, threshold: m.threshold}
	c.shape.LogDensities, c.shape.LeaveOneOut, c.shape.Anomalies = true, leaveOneOut, m.config.Contamination > 0
	if !c.shape.Classes && !m.stored.Regression() {
		c.shape.Winners, c.shape.Scores = true, true
	}
	s := asWindows(m.stored)
	c.directions, c.zeroAxis = s.Scaling.Method == nets.Unit, s.Patterns.Features > s.Features
	if m.rowWeights != nil {
		s.Patterns, c.logHeaviest = withWeightAxis(s.Patterns, m.rowWeights, c.sigma)
	}
	held, stride := model.ScalingView(&s.Scaling), kernel.Stride(s.Patterns.Features)
	asGiven := held
	asGiven.Constants = nil
	c.asGiven = scaler.New(asGiven, stride, false)
	if err := c.batcher.Open(device, scaler.New(held, stride, false), m.Len(), func(backend kernel.Backend) (kernel.Parzen, error) {
		s = byClass(s)
		c.gain = model.Magnification(c.sigma, s.Patterns)
		c.batcher.Downloads = c.gain != 1 || c.directions // the host then finds each query's gain, or whether it is zero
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
	return c.classify(ctx, x, answers{Result: result}, true)
}

// classify leaves changes in constants out of the densities too, unless it is to notice them.
func (c *Classifier) classify(ctx context.Context, x nets.Matrix, result answers, notice bool) error {
	return c.batcher.Classify(ctx, x, &c.shape, result.Result, func(x nets.Matrix) error {
		clear(result.Winners)
		labelled, columns := len(c.common.Classes) > 0, c.columns()
		return c.batcher.Run(ctx, x, columns, func(b *batch) error {
			s := &b.Scratch
			var shares []float32
			if labelled {
				shares = result.Probabilities.Slice(b.First, b.First+b.Rows).Values
			} else {
				s.shares = parallel.Scratch(s.shares, b.Rows*columns)
				shares = s.shares
			}
			if err := c.estimate(ctx, b, b.Patterns.Input, scaler.RowRange(b.First, b.Rows), shares, result); err != nil {
				return err
			}
			for k := range c.targets {
				for i := range b.Rows {
					result.Values[k][b.First+i] = c.targets[k].inOwnUnits(shares[i*columns+k])
				}
			}
			if labelled {
				model.Decide(result.Result, b.First, b.Rows)
			}
			if !notice {
				return nil
			}
			return c.noticeChanges(ctx, b, result)
		}, nil)
	})
}

// columns is the number of shares or means that the kernel gives for a row.
func (c *Classifier) columns() int { return max(1, len(c.common.Classes), len(c.targets)) }

// estimate runs the kernel on the patterns of some rows, and fills in their densities.
func (c *Classifier) estimate(ctx context.Context, b *batch, patterns kernel.Input[float32], rows scaler.RowSubset, shares []float32, result answers) error {
	s := &b.Scratch
	s.sums, s.gains = parallel.Scratch(s.sums, rows.Count), parallel.Scratch(s.gains, rows.Count)
	c.placeZeroQueries(patterns.Values, b.Patterns.Stride)
	magnify(patterns.Values, c.gain, s.gains)
	if err := b.Kernel.Estimate(ctx, patterns, gaussian(c.sigma*c.gain), shares, s.sums); err != nil {
		return err
	}
	for i := range s.sums {
		if c.directions && !c.zeroAxis && model.IsZero(patterns.Values[i*b.Patterns.Stride:][:c.common.Features]) {
			s.sums[i].Nearest += float32(c.gain * c.gain) // as if it were on that axis
		}
		row, density := rows.Row(i), logDensity(s.sums[i], s.gains[i], c.sigma, c.rows, c.common.Features)+c.logHeaviest
		result.LogDensities[row] = density
		if c.shape.Scores && !c.shape.Classes {
			result.Scores[row] = float32(density)
		}
	}
	if !c.shape.LeaveOneOut {
		return nil
	}
	return c.leaveOwnOut(ctx, b, patterns, rows, result)
}

// placeZeroQueries puts each zero query where the zero rows are, if there are any.
func (c *Classifier) placeZeroQueries(queries []float32, stride int) {
	axis := c.common.Features
	for ; c.zeroAxis && len(queries) > 0; queries = queries[stride:] {
		queries[axis] = 0
		if model.IsZero(queries[:axis]) {
			queries[axis] = 1
		}
	}
}

// noticeChanges finds the density again for each row in which a constant has changed, this time from the row as it is.
func (c *Classifier) noticeChanges(ctx context.Context, b *batch, result answers) error {
	changed, err := c.common.ChangedRows(ctx, b.Source, b.First, b.Rows)
	if err != nil || changed == nil {
		return err
	}
	s, rows := &b.Scratch, scaler.RowList(changed)
	s.changed.Scaler, s.shares = c.asGiven, parallel.Scratch(s.shares, rows.Count*c.columns())
	if err := b.Source.Scale(ctx, &s.changed, rows); err != nil {
		return err
	}
	return c.estimate(ctx, b, s.changed.Input, rows, s.shares, result)
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.batcher.Close() }
