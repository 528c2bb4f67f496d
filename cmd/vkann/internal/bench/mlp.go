package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

// The series is Table II of Lahabar et al.
func mlpWorkloads() (all []Workload) {
	for _, rows := range []int{8000, 16_000, 24_000, 32_000, 40_000, 48_000, 56_000, 560_000} {
		all = append(all, Workload{"mlp-epoch", fmt.Sprintf("%d x 484-128-10, %s", rows, picturesName()), usualIf(rows == usualPictures), epoch(rows).prepare})
	}
	return append(all, Workload{"gpu-mlp-adam", "60000 x 784-256-10, batches of 200, epochs 5", gpu, trainWithAdam})
}

const usualPictures = 56_000

func paperNet(rows int) (kernel.MLPTraining, kernel.MLPState) {
	t := kernel.MLPTraining{Layers: kernel.Layers{Sizes: []int{484, 128, 10}, Activation: kernel.Sigmoid, Squared: true}, Nets: 1, Rows: rows, Batch: rows, Rate: 0.1}
	return t, startingState(t, 0.05)
}

// epoch is one step of the paper's batch backpropagation over this many pictures, which are already on the device.
type epoch int

func backendOf(device *nets.Device) kernel.Backend { return (*kernel.Handle)(device).Backend() }

// examples lays out labelled rows as the kernel takes them.
func examples(l kernel.Layers, data nets.Data) []float32 {
	values, classes := make([]float32, data.Rows*l.ExampleStride()), labelset.Indices(labelset.Sort(data.Labels), data.Labels)
	for i, class := range classes {
		row := values[i*l.ExampleStride():]
		copy(row, data.Row(i))
		row[data.Cols], row[data.Cols+1] = float32(class), 1
	}
	return values
}

// startingState has weights between ±size.
func startingState(t kernel.MLPTraining, size float32) kernel.MLPState {
	state := kernel.NewMLPState(t.Nets*t.Parameters(), 0)
	for i, v := range uniform(t.Nets, t.Parameters()).Values {
		state.Weights[i] = size * (2*v - 1)
	}
	return state
}

// trainedWeights returns the weights after some epochs of training.
func trainedWeights(ctx context.Context, device *nets.Device, t kernel.MLPTraining, rows []float32, state kernel.MLPState, epochs int) ([]float32, error) {
	trainer, err := backendOf(device).NewMLPTrainer(t, kernel.OnHost(rows), state)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	err = trainer.Learn(ctx, epochs, nil, make([]float64, t.Nets))
	state, stateErr := trainer.State()
	return state.Weights, errors.Join(err, stateErr)
}

// prepare compares one epoch on a sample with the reference's weights. Each timed epoch must lower the loss.
func (rows epoch) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	const checked = 2000
	data, err := pictures(ctx, int(rows))
	if err != nil {
		return job{}, err
	}
	t, start := paperNet(checked)
	all := examples(t.Layers, data)
	got, err := trainedWeights(ctx, device, t, all[:checked*t.ExampleStride()], start, 1)
	want, referenceErr := trainedWeights(ctx, reference, t, all[:checked*t.ExampleStride()], start, 1)
	if err := errors.Join(err, referenceErr); err != nil {
		return job{}, err
	}
	if err := near("weights", got, want, 1e-6); err != nil {
		return job{}, err
	}
	t.Rows, t.Batch = int(rows), int(rows)
	trainer, err := backendOf(device).NewMLPTrainer(t, kernel.OnHost(all), start)
	before, loss := 0.0, []float64{float64(t.Outputs())}
	return job{
		operations: product(t.Rows, 6*t.Parameters()-2*t.Offset(1)), bytes: product(4, len(all)),
		run: func(ctx context.Context) error {
			before = loss[0]
			return trainer.Learn(ctx, 1, nil, loss)
		},
		check: func() error {
			if !(loss[0] > 0 && loss[0] < before) {
				return fmt.Errorf("the loss went from %g to %g", before, loss[0])
			}
			return nil
		},
		close: func() error { trainer.Close(); return nil },
		arrays: func() (Arrays, error) {
			after, err := trainedWeights(ctx, device, t, all, start, 1)
			return Arrays{"pictures": data.Values, "pictures-classes": classesOf(data), "net-start": start.Weights, "net-after": after}, err
		},
	}, err
}

// trainWithAdam trains a net with the library's defaults. By the reference, it must then classify rows that it has not seen.
func trainWithAdam(ctx context.Context, device, reference *nets.Device) (job, error) {
	const rows, checked, hidden = 60_000, 200, 256
	all, config := labelledBlobs(rows+checked, 784), mlp.DefaultConfig()
	data, unseen := all.Slice(0, rows), all.Slice(rows, rows+checked)
	config.Hidden, config.Epochs = []int{hidden}, 5
	var got *mlp.Model
	return job{
		operations: product(config.Epochs, rows, hidden, 4*data.Cols+6*10), bytes: product(4, config.Epochs, len(data.Values)),
		run: func(ctx context.Context) (err error) {
			got, _, err = mlp.Train(ctx, device, data, config)
			return err
		},
		check: func() error {
			result, err := got.Classify(ctx, reference, unseen.Matrix)
			return errors.Join(err, agree("classes", floats(result.Classes), classesOf(unseen)))
		},
		arrays: func() (Arrays, error) { return Arrays{"adam-rows": all.Values, "adam-classes": classesOf(all)}, nil },
	}, nil
}
