package mlp_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
)

func TestEachOfManyNetsEqualsThatNetAlone(t *testing.T) {
	data := blobs(45, 3, 2)
	for _, validation := range []float64{0, 0.3} {
		config := with(func(c *mlp.Config) {
			c.Activation, c.Rate, c.Batch, c.Epochs, c.Validation, c.Patience = nets.Tanh, 0.05, 8, 12, validation, 2
		})
		var alone [][]mlp.Layer
		for config.FirstNet = 0; config.FirstNet < 5; config.FirstNet++ {
			alone = append(alone, nettest.Trained(mlp.Train(t.Context(), nettest.Open(t, "ref"), data, config)).Nets()[0])
		}
		config.FirstNet, config.Restarts, config.Keep = 0, 5, 3
		for _, config.Scheme = range []mlp.Scheme{mlp.PerInvocation, mlp.PerWorkgroup, mlp.Batched} {
			t.Run(fmt.Sprint(config.Scheme, validation), func(t *testing.T) {
				nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
					m, report, err := mlp.Train(t.Context(), device, data, config)
					for place, net := range expect.Must(m, err).Nets() {
						expect.Within(t, 1e-4, flat(net), flat(alone[report.Kept[place]])...)
						expect.Equal(t, report.Losses[report.Kept[place]], slices.Sorted(slices.Values(report.Losses))[place])
					}
					expect.Equal(t, m.Len(), 3)
				})
			})
		}
	}
}

func TestAnEnsembleGivesItsNetsMeanProbability(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data, config, mean := blobs(9, 3, 2), with(func(c *mlp.Config) { c.Loss = mlp.Squared }), make([]float32, 27)
		probabilities := func() []float32 {
			return expect.Must(nettest.Trained(mlp.Train(t.Context(), device, data, config)).Classify(t.Context(), device, data.Matrix)).Probabilities.Values
		}
		for config.FirstNet = 0; config.FirstNet < 2; config.FirstNet++ {
			for i, p := range probabilities() {
				mean[i] += p / 2
			}
		}
		config.FirstNet, config.Restarts, config.Keep = 0, 2, 2
		expect.Within(t, 1e-6, probabilities(), mean...)
	})
}

func TestRestartsEscapeLocalMinima(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		xor := nettest.Labelled("abba", nettest.Table(2, 0, 0, 0, 1, 1, 0, 1, 1))
		m, report, err := mlp.Train(t.Context(), device, xor, with(func(c *mlp.Config) {
			c.Hidden, c.Activation, c.Loss, c.Optimizer, c.Rate, c.Batch = []int{2}, nets.Sigmoid, mlp.Squared, mlp.SGD, 2, 1
			c.Epochs, c.Restarts = 2200, 40
		}))
		expect.Equal(t, expect.Must(expect.Must(m, err).Classify(t.Context(), device, xor.Matrix)).Classes, []int32{0, 1, 1, 0})
		if best, worst := slices.Min(report.Losses), slices.Max(report.Losses); best > 0.002 || worst < 0.05 || math.IsInf(worst, 1) {
			t.Errorf("the losses run from %g to %g", best, worst)
		}
	})
}
