package bench

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

// somJob trains a square map from a random start: in batch on Letter, online on normal clusters.
type somJob struct {
	mode                         som.Mode
	side, rows, features, epochs int
}

func somWorkloads() (all []Workload) {
	add := func(j somJob, series bool) {
		size := fmt.Sprintf("%dx%d, %d x %d, epochs %d", j.side, j.side, j.rows, j.features, j.epochs)
		all = append(all, Workload{"som-" + string(j.mode), size, series, j.prepare})
	}
	add(somJob{som.Online, 40, 16_000, 40, 1}, false)
	add(somJob{som.Batch, 40, 16_000, 16, 10}, false)
	for _, side := range []int{128, 256, 512} {
		add(somJob{som.Online, side, 80, 4, 1}, true)
	}
	return all
}

// prepare holds each run to the reference in two ways. Rounding can change a winner and so all that
// follows, so the whole run is held only to its quantization error, and a short one to its weights.
func (j somJob) prepare(ctx context.Context, device, reference *nets.Device) (_ job, err error) {
	data := Clusters{j.rows, j.features}.Data()
	if j.mode == som.Batch {
		if data, err = letter(ctx); err != nil {
			return job{}, err
		}
	}
	config := som.DefaultConfig()
	config.Mode, config.Width, config.Height, config.Epochs = j.mode, j.side, j.side, j.epochs
	config.Radius, config.InitWeights = &som.Decay{From: float64(j.side) / 4, To: 1}, uniform(j.side*j.side, j.features)

	_, want, referenceErr := som.Train(ctx, reference, data, config)
	var got som.Report
	return job{
		run: func() (err error) {
			_, got, err = som.Train(ctx, device, data, config)
			return err
		},
		check: func() error {
			if !(math.Abs(got.QuantizationError/want.QuantizationError-1) < 0.05) {
				return fmt.Errorf("the quantization error is %g, and the reference's %g", got.QuantizationError, want.QuantizationError)
			}
			return nil
		},
		close: func() {},
	}, errors.Join(referenceErr, checkStart(ctx, device, reference, part(data, 0, 3), config))
}

func checkStart(ctx context.Context, device, reference *nets.Device, data nets.Data, config som.Config) error {
	config.Epochs = 1
	got, _, err := som.Train(ctx, device, data, config)
	want, _, referenceErr := som.Train(ctx, reference, data, config)
	if err := errors.Join(err, referenceErr); err != nil {
		return err
	}
	return near("weights", got.Weights().Values, want.Weights().Values, 1e-4)
}
