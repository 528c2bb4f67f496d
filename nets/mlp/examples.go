package mlp

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// examples are the labelled rows as the kernel takes them: those to train on, and then those held out.
type examples struct {
	model.Patterns
	trained  int
	heldRows []int // in the data
	targets  []model.TargetScale
	// resident is set if the features stay on a device. The patterns then have none, but only what follows them.
	resident *kernel.Scaled
}

func (e examples) heldOut() int { return e.Rows - e.trained }

func checkClasses(c *model.Common) error {
	switch {
	case c.Regression():
		return nil
	case len(c.Classes) == 0:
		return model.ErrNoLabels
	case len(c.Classes) == 1:
		return invalid.Errorf("every label is %.40q, and a classifier needs two classes or more", c.Classes[0])
	}
	return c.CheckClassCount()
}

// newExamples makes room for some rows, of which the last are held out.
func newExamples(layers kernel.Layers, x nets.Matrix, rows []int, held int) examples {
	features, stride := layers.Features(), layers.ExampleStride()
	if scaling.Stays(x) != nil {
		features, stride = 0, stride-features
	}
	return examples{
		Patterns: model.Patterns{Values: make([]float32, len(rows)*stride), Rows: len(rows), Features: features, Stride: stride},
		trained:  len(rows) - held, heldRows: slices.Clone(rows[len(rows)-held:]),
	}
}

// withFeatures scales the rows of x that the examples come from.
func (e examples) withFeatures(ctx context.Context, s *nets.Scaling, x nets.Matrix, rows []int) (examples, error) {
	if scaling.Stays(x) == nil {
		return e, e.Scale(ctx, s, x, model.Among(rows))
	}
	e.resident = new(scaling.OnDevice(s, x).Select(rows))
	e.resident.Stride, e.resident.Tail = x.Cols+e.Stride, e.Values
	_, err := scaling.CheckOnDevice(ctx, *e.resident)
	return e, err
}

// targetExamples keeps a resumed model's scaling of each target, unless that target was constant so far.
func (m *Model) targetExamples(ctx context.Context, data nets.Data, config Config) (examples, error) {
	rows, layers := model.Columns(data.Targets).Complete(), m.layers()
	switch {
	case rows == nil:
		return examples{}, model.ErrNoTargets
	case config.Balanced:
		return examples{}, invalid.Errorf("balanced weights are for classes, and a regression has none")
	}
	rows, held := holdOut(rows, make([]int32, data.Rows), []int{len(rows)}, config)
	if config.Validation > 0 && held == 0 {
		return examples{}, invalid.Errorf("%d rows are too few to hold any out for validation; raise the fraction, or leave it at 0", len(rows))
	}
	e := newExamples(layers, data.Matrix, rows, held)
	for t, column := range model.Select(data.Targets, rows) {
		scale := model.FitTarget(column)
		if m.targets != nil && m.targets[t].Deviation > 0 {
			scale = m.targets[t]
		}
		for i, v := range column {
			z := scale.Apply(v)
			if math.Abs(float64(z)) > kernel.MaxValue {
				return examples{}, invalid.Errorf("row %d, target %d is %v: too far from those that the model has learned", rows[i]+1, t+1, v)
			}
			e.Row(i)[e.Features+1], e.Row(i)[e.Features+2+t] = 1, z
		}
		e.targets = append(e.targets, scale)
	}
	return e.withFeatures(ctx, &m.common.Scaling, data.Matrix, rows)
}

func (m *Model) examples(ctx context.Context, data nets.Data, config Config) (examples, error) {
	c := &m.common
	if c.Regression() {
		return m.targetExamples(ctx, data, config)
	}
	rows, classes := labelset.Labelled(data.Labels), labelset.Indices(c.Classes, data.Labels)
	if rows == nil {
		return examples{}, model.ErrNoLabels
	}
	counts := make([]int, len(c.Classes))
	for _, row := range rows {
		if classes[row] < 0 {
			return examples{}, invalid.Errorf("row %d has the label %.40q, and a resumed net cannot gain a class; train a new one", row+1, data.Labels[row])
		}
		counts[classes[row]]++
	}
	rows, held := holdOut(rows, classes, counts, config)
	if config.Validation > 0 && held == 0 {
		return examples{}, invalid.Errorf("no class has rows enough to hold any out for validation; raise the fraction, or leave it at 0")
	}
	e := newExamples(m.layers(), data.Matrix, rows, held)
	present := len(slices.DeleteFunc(slices.Clone(counts), func(count int) bool { return count == 0 }))
	for i, row := range rows {
		weight := 1.0
		if config.Balanced {
			weight = float64(len(rows)) / (float64(present) * float64(counts[classes[row]]))
		}
		e.Row(i)[e.Features], e.Row(i)[e.Features+1] = float32(classes[row]), float32(weight)
	}
	return e.withFeatures(ctx, &c.Scaling, data.Matrix, rows)
}

// holdOut moves a random share of each class, but never all of it, to the end.
func holdOut(rows []int, classes []int32, counts []int, config Config) (arranged []int, held int) {
	if config.Validation == 0 {
		return rows, 0
	}
	wanted, shuffled := make([]int, len(counts)), slices.Clone(rows)
	for class, count := range counts {
		wanted[class] = min(count-1, int(math.Round(config.Validation*float64(count))))
	}
	seeded.Shuffle(shuffled, config.Seed, -1)
	var kept, out []int
	for _, row := range shuffled {
		wanted[classes[row]]--
		if wanted[classes[row]] >= 0 {
			out = append(out, row)
		} else {
			kept = append(kept, row)
		}
	}
	slices.Sort(kept)
	return append(kept, out...), len(out)
}
