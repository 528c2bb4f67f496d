package results

import (
	"context"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// impatient is a context that ends once it has been asked often enough, as a learner does before each row.
type impatient struct {
	context.Context
	patience int
}

func (c *impatient) Err() error {
	c.patience--
	if c.patience < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptedBatchKeepsTheAnswersOfTheRowsThatWereLearned(t *testing.T) {
	const rows = 100
	device := expect.Must(nets.Open("cpu"))
	defer device.Close()
	config := knn.DefaultConfig()
	config.K = 1
	model, _, err := knn.Train(t.Context(), device, nets.Data{Matrix: nets.Matrix{Rows: 2, Cols: 1, Values: []float32{0, 9}}, Labels: []string{"a", "b"}}, config)
	expect.Must(0, err)
	learner := expect.Must(models.NewLearner(device, model))
	defer learner.Close()

	var part Part
	part.Matrix, part.Labels = nets.Matrix{Rows: rows, Cols: 1, Values: make([]float32, rows)}, slices.Repeat([]string{"a"}, rows)
	part.Absent = slices.Repeat([]bool{false, true}, rows)
	expect.Is(t, Learning(learner, metrics.Probability)(&impatient{t.Context(), rows / 2}, &part), context.Canceled)
	learned := expect.Must(learner.Model(t.Context())).(*knn.Model).Len() - 2
	expect.Equal(t, []any{learned > 0 && learned < rows, part.Rows, len(part.Absent), part.Answers}, []any{true, learned, 2 * learned, slices.Repeat([]string{"a"}, learned)})
}
