package mlp_test

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
)

// The Python package's tests hold these runs to scikit-learn's, step for step.
func TestARunEndsAtAPlateau(t *testing.T) {
	data := blobs(200, 3, 2)
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		config := with(func(c *mlp.Config) { c.Epochs, c.Rate, c.Patience, c.Tolerance = 100, 0.1, 2, new(0.01) })
		m, report, err := mlp.Train(t.Context(), device, data, config)
		losses := expect.Must(report, err).Plateau.Losses
		gain := func(epochsFromEnd int) float64 {
			epoch := len(losses) - epochsFromEnd
			return slices.Min(losses[:epoch]) - losses[epoch]
		}
		expect.Equal(t, []bool{report.Plateau.Reached, gain(4) >= 0.01, max(gain(3), gain(2), gain(1)) < 0.01}, []bool{true, true, true})

		config.Epochs, config.Tolerance = len(losses), nil
		expect.Equal(t, m.Nets(), nettest.Trained(mlp.Train(t.Context(), device, data, config)).Nets())
	})
}

func TestAPlateauOfHeldOutScoresKeepsTheBest(t *testing.T) {
	data, device := blobs(400, 3, 1), nettest.Open(t, "cpu")
	m, report, err := mlp.Train(t.Context(), device, data, with(func(c *mlp.Config) { c.Epochs, c.Rate, c.Validation, c.Tolerance = 100, 0.3, 0.25, new(0.0001) }))
	scores, held, right := expect.Must(report, err).Plateau.Scores, data.Subset(report.HeldOut), 0.0
	for row, class := range expect.Must(m.Classify(t.Context(), device, held.Matrix)).Classes {
		if m.Classes()[class] == held.Labels[row] {
			right++
		}
	}
	best := slices.Max(scores)
	expect.Equal(t, []any{right / float64(held.Rows), report.BestEpoch, scores[len(scores)-1] < best}, []any{best, slices.Index(scores, best) + 1, true})
}

func TestWeightsCountAsRepeatedRowsDo(t *testing.T) {
	data, device := blobs(4, 2, 1), nettest.Open(t, "cpu")
	data.Scale = nets.Scale{Method: nets.None}
	config := with(func(c *mlp.Config) { c.Optimizer, c.Momentum, c.Classes = mlp.Nesterov, 0.5, []string{"later"} })
	want := nettest.Trained(mlp.Train(t.Context(), device, data.Subset([]int{0, 1, 1, 1, 3}), config))
	config.RowWeights = []float64{2, 6, 0, 2}
	got := nettest.Trained(mlp.Train(t.Context(), device, data, config))
	expect.Within(t, 1e-6, flat(got.Nets()[0]), flat(want.Nets()[0])...)
	expect.Equal(t, got.Classes(), []string{"0", "1", "later"})
}
