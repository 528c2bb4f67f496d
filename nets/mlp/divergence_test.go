package mlp_test

import (
	"errors"
	"testing"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
)

func TestDivergenceEndsTheRunEarly(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for name, change := range map[string]func(*mlp.Config){
			"a high, finite loss":              func(c *mlp.Config) { c.Optimizer, c.Rate, c.Hidden = mlp.SGD, 1e6, nil },
			"huge weights, and a bounded loss": func(c *mlp.Config) { c.Rate, c.Loss, c.Hidden = 1e14, mlp.Squared, nil },
		} {
			config, data, share := with(change), blobs(60, 3, 1), 0.0
			data.Labels[0], data.Labels[1] = data.Labels[1], data.Labels[0] // so that no line is right for all
			config.Epochs, config.Progress = 1000, func(p nets.Progress) { share = float64(p.Done) / float64(p.Total) }
			if err := nettest.Failed(mlp.Train(t.Context(), device, data, config)); !errors.Is(err, mlp.ErrDiverged) || share > 0.1 {
				t.Errorf("%s: %v, after %.0f%% of the run", name, err, 100*share)
			}
		}
	})
}

func TestASpikeInTheLossIsNoDivergence(t *testing.T) {
	m, report, err := mlp.Train(t.Context(), nettest.Open(t, "cpu"), blobs(60, 3, 1), with(func(c *mlp.Config) { c.Rate, c.Epochs = 30, 200 }))
	if err != nil {
		t.Fatal(err)
	}
	if spike := m.Curve()[1].Loss; spike < 200 || report.Losses[0] > spike/100 {
		t.Errorf("the loss went from %g to %g", spike, report.Losses[0])
	}
}
