package bench

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

// somJob trains a map from a random start.
type somJob struct {
	name                  string // of its arrays
	mode                  som.Mode
	width, height, epochs int
	rows, features        int
	source                somSource
}

type somSource int

const (
	ofClusters somSource = iota
	ofLetter
	ofBlobs
)

func somWorkloads() (all []Workload) {
	add := func(name string, when tier, j somJob) {
		size := fmt.Sprintf("%dx%d, %d x %d, epochs %d", j.width, j.height, j.rows, j.features, j.epochs)
		all = append(all, Workload{name, size, when, j.prepare})
	}
	for _, j := range []somJob{{"online", som.Online, 40, 40, 1, 16_000, 40, ofClusters}, {"batch", som.Batch, 40, 40, 10, 16_000, 16, ofLetter}} {
		add("som-"+j.name, usual, j)
		j.rows *= 10
		add("som-"+j.name, series, j)
	}
	add("large-som", usual, somJob{"large", som.Online, 512, 512, 1, 80, 4, ofClusters})
	for side := 512; side >= 128; side /= 2 {
		add("som-online", series, somJob{"large", som.Online, side, side, 1, 80, 4, ofClusters})
	}
	add("wide-som", wide, somJob{"wide-som", som.Batch, 80, 80, 10, 16_000, 300, ofBlobs})
	add("gpu-som-long", gpu, somJob{"gpu-som-long", som.Batch, 50, 50, 10, 1_000_000, 32, ofBlobs})
	add("gpu-som-wide", gpu, somJob{"gpu-som-wide", som.Batch, 90, 70, 20, 16_000, 300, ofBlobs})
	return all
}

func (j somJob) setUp(ctx context.Context) (data nets.Data, config som.Config, err error) {
	switch j.source {
	case ofClusters:
		data = cycled(clusters{min(j.rows, 16_000), j.features}.data(), j.rows)
	case ofLetter:
		if data, err = letter(ctx); err != nil {
			return data, config, err
		}
		data = cycled(data, j.rows)
	case ofBlobs:
		data = unlabelled(labelledBlobs(j.rows, j.features))
	}
	config = som.DefaultConfig()
	config.Mode, config.Width, config.Height, config.Epochs, config.Shuffle = j.mode, j.width, j.height, j.epochs, false
	config.Radius, config.InitWeights = &som.Decay{From: float64(j.width) / 4, To: 1}, uniform(j.width*j.height, j.features)
	return data, config, nil
}

// errorBounds are those of a right run's quantization error. A map that has found the blobs is off by about their spread.
func (j somJob) errorBounds(ctx context.Context, reference *nets.Device, data nets.Data, config som.Config) (least, most float64, _ error) {
	if j.source == ofBlobs {
		spread := float64(blobs.Spread(j.features)) * math.Sqrt(float64(j.features))
		return 0.8 * spread, 1.05 * spread, nil
	}
	_, onSample, err := som.Train(ctx, reference, data.Slice(0, min(data.Rows, 1500)), config)
	return 0.5 * onSample.QuantizationError, 1.5 * onSample.QuantizationError, err
}

// prepare compares a device with the reference in two ways. Rounding can change a winner and all that follows, so
// weights are compared only after a short run. A whole run is judged by its quantization error.
func (j somJob) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	data, config, err := j.setUp(ctx)
	if err != nil {
		return job{}, err
	}
	if err := checkStart(ctx, device, reference, data.Slice(0, 3), config); err != nil {
		return job{}, err
	}
	least, most, err := j.errorBounds(ctx, reference, data, config)
	var got *som.Model
	var report som.Report
	searches, operations := j.rows*(j.epochs+1), 3 // with the search at the end
	if j.mode == som.Online {
		searches += j.rows // an update is as much again
	} else if j.source == ofBlobs {
		operations = 2 // as a matrix product
	}
	return job{
		operations: product(operations, searches, len(config.InitWeights.Values)), bytes: product(4, len(data.Values)+2*len(config.InitWeights.Values)),
		run: func(ctx context.Context) (err error) {
			got, report, err = som.Train(ctx, device, data, config)
			return err
		},
		check: func() error {
			few := data.Slice(0, 20).Matrix
			found, err := got.Classify(ctx, device, few)
			exact, referenceErr := got.Classify(ctx, reference, few)
			if err := errors.Join(err, referenceErr); err != nil {
				return err
			}
			if mean := report.QuantizationError; !(mean > least && mean < most) {
				return fmt.Errorf("the quantization error is %g, not between %g and %g", mean, least, most)
			}
			return near("distances", found.Scores, exact.Scores, 1e-5)
		},
		arrays: func() (Arrays, error) {
			return Arrays{j.name + "-rows": data.Values, j.name + "-start": config.InitWeights.Values, j.name + "-error": {float32(report.QuantizationError)}}, nil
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
