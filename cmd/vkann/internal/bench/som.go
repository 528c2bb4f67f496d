package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

// somJob trains a square map from a random start: in batch on Letter, online on normal clusters.
type somJob struct {
	mode                         som.Mode
	side, rows, features, epochs int
}

var usualOnline, usualBatch, largestMap = somJob{som.Online, 40, 16_000, 40, 1}, somJob{som.Batch, 40, 16_000, 16, 10}, somJob{som.Online, 512, 80, 4, 1}

func somWorkloads() (all []Workload) {
	add := func(j somJob, series bool) {
		size := fmt.Sprintf("%dx%d, %d x %d, epochs %d", j.side, j.side, j.rows, j.features, j.epochs)
		all = append(all, Workload{"som-" + string(j.mode), size, series, j.prepare})
	}
	for _, j := range []somJob{usualOnline, usualBatch} {
		add(j, false)
		j.rows *= 10
		add(j, true)
	}
	for j := largestMap; j.side >= 128; j.side /= 2 {
		add(j, true)
	}
	return all
}

func (j somJob) setUp(ctx context.Context) (data nets.Data, config som.Config, err error) {
	data, config = clusters{min(j.rows, usualOnline.rows), j.features}.data(), som.DefaultConfig()
	if j.mode == som.Batch {
		if data, err = letter(ctx); err != nil {
			return data, config, err
		}
	}
	config.Mode, config.Width, config.Height, config.Epochs, config.Shuffle = j.mode, j.side, j.side, j.epochs, false
	config.Radius, config.InitWeights = &som.Decay{From: float64(j.side) / 4, To: 1}, uniform(j.side*j.side, j.features)
	return cycled(data, j.rows), config, nil
}

// prepare compares a device with the reference in two ways. Rounding can change a winner and all that follows, so
// weights are compared only after a short run. A whole run must come near the reference's quantization error on a sample.
func (j somJob) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	data, config, err := j.setUp(ctx)
	if err != nil {
		return job{}, err
	}
	sample := part(data, 0, min(data.Rows, 1500))
	if err := checkStart(ctx, device, reference, part(data, 0, 3), config); err != nil {
		return job{}, err
	}
	_, want, err := som.Train(ctx, reference, sample, config)
	var got *som.Model
	var report som.Report
	searches := j.rows * (j.epochs + 1) // with the one at the end
	if j.mode == som.Online {
		searches += j.rows // an update is as much again
	}
	return job{
		operations: 3 * searches * j.side * j.side * j.features, bytes: 4 * (len(data.Values) + 2*len(config.InitWeights.Values)),
		run: func(ctx context.Context) (err error) {
			got, report, err = som.Train(ctx, device, data, config)
			return err
		},
		check: func() error {
			few := part(data, 0, 20).Matrix
			found, err := got.Classify(ctx, device, few)
			exact, referenceErr := got.Classify(ctx, reference, few)
			if err := errors.Join(err, referenceErr); err != nil {
				return err
			}
			if ratio := report.QuantizationError / want.QuantizationError; !(ratio > 0.5 && ratio < 1.5) {
				return fmt.Errorf("the quantization error is %g, and the reference's on a sample %g", report.QuantizationError, want.QuantizationError)
			}
			return near("distances", found.Distances, exact.Distances, 1e-5)
		},
	}, err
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
