package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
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
	// streamed is set if they come from a stream. The patterns then have no values, and count those of every rank.
	streamed *streamedExamples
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

func (m *Model) examples(ctx context.Context, data model.Input, config Config) (examples, error) {
	a, err := m.newAnswers(data, config)
	if err != nil {
		return examples{}, err
	}
	wanted, err := a.toHoldOut(config.Validation)
	if err != nil {
		return examples{}, err
	}
	if data.Survey != nil {
		return m.streamExamples(ctx, data.Survey, a, wanted, config.Seed)
	}
	rows, classes := a.classify(data.Data)
	rows, held := holdOut(rows, classes, wanted, config.Seed)
	e := newExamples(m.layers(), data.Matrix, rows, held)
	e.targets = a.targets
	if err := a.fill(e.Patterns, data.Data, rows, classes); err != nil {
		return examples{}, err
	}
	return e.withFeatures(ctx, &m.common.Scaling, data.Matrix, rows)
}

// holdOut moves so many random rows of each class to the end.
func holdOut(rows []int, classes []int32, wanted []int, seed uint64) (arranged []int, held int) {
	if slices.Max(wanted) == 0 {
		return rows, 0
	}
	wanted, shuffled := slices.Clone(wanted), slices.Clone(rows)
	seeded.Shuffle(shuffled, seed, -1)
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
