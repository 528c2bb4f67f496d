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
)

// examples are the labelled rows as the kernel takes them: those to train on, and then those held out.
type examples struct {
	model.Patterns
	trained  int
	heldRows []int // in the data
}

func (e examples) heldOut() int { return e.Rows - e.trained }

func checkClasses(c *model.Common) error {
	switch len(c.Classes) {
	case 0:
		return model.ErrNoLabels
	case 1:
		return invalid.Errorf("every label is %.40q, and a classifier needs two classes or more", c.Classes[0])
	}
	return c.CheckClassCount()
}

func newExamples(ctx context.Context, c *model.Common, layers kernel.Layers, data nets.Data, config Config) (examples, error) {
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
	stride := layers.ExampleStride()
	e := examples{model.Patterns{Values: make([]float32, len(rows)*stride), Rows: len(rows), Features: c.Features, Stride: stride}, len(rows) - held, slices.Clone(rows[len(rows)-held:])}
	present := len(slices.DeleteFunc(slices.Clone(counts), func(count int) bool { return count == 0 }))
	for i, row := range rows {
		weight := 1.0
		if config.Balanced {
			weight = float64(len(rows)) / float64(present*counts[classes[row]])
		}
		e.Row(i)[c.Features], e.Row(i)[c.Features+1] = float32(classes[row]), float32(weight)
	}
	return e, e.Scale(ctx, &c.Scaling, data.Matrix, model.Among(rows))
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
