package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// examples are the labelled rows as the kernel takes them: those to train on, and then those held out.
type examples struct {
	exampleStore
	trained, heldOut int   // over all ranks
	heldRows         []int // in the data
	targets          []model.TargetScale
}

// exampleStore is where the examples are: in one kernel's input, or in a stream's tables.
type exampleStore interface {
	newTrainer(r *run, backend kernel.Backend, state kernel.MLPState) (kernel.MLPTrainer, error)
	// order is what that trainer's Learn takes, for a number of epochs from first on.
	order(r *run, first, epochs int) []int32
}

// wholeExamples are in the host's memory or on the device, and a kernel's trainer takes them all at once.
type wholeExamples struct{ kernel.Input[float32] }

func (e wholeExamples) newTrainer(r *run, backend kernel.Backend, state kernel.MLPState) (kernel.MLPTrainer, error) {
	return backend.NewMLPTrainer(r.training, e.Input, state)
}

// order is nil if the rows' order is the data's, or makes no difference.
func (wholeExamples) order(r *run, first, epochs int) (order []int32) {
	for epoch := 0; epoch < epochs && r.shuffles(); epoch++ {
		rows := seeded.Sequence(r.training.Rows)
		seeded.Shuffle(rows, r.config.Seed, r.from.epochs+first+epoch)
		for _, row := range rows {
			order = append(order, int32(row))
		}
	}
	return order
}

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

func (r *run) newExamples(ctx context.Context, data model.Input, a answers, h holdOut) (examples, error) {
	buffer := scaler.Training{InRange: r.inRange}
	buffer.Scaler = scaler.New(model.ScalingView(&r.common.Scaling), r.from.layers().ExampleStride(), false)
	if streamed, ok := data.Rows.(*model.Streamed); ok {
		return streamExamples(ctx, streamed.Survey, data.Data.Split, &buffer, a, h)
	}
	rows, classes := a.classify(*data.Data)
	rows, held, err := h.arrange(data.Data, rows, classes)
	if err != nil {
		return examples{}, err
	}
	if err := data.Scale(ctx, &buffer, scaler.RowList(rows)); err != nil {
		return examples{}, err
	}
	err = a.fill(&buffer, *data.Data, rows, classes)
	return examples{wholeExamples{buffer.Input}, len(rows) - held, held, slices.Clone(rows[len(rows)-held:]), a.targets}, err
}
