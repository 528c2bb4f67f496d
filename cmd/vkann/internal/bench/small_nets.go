package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

const smallNetEpochs = 2200

// The series are Figures 1 and 3 and Table 3 of Tsuchida and Yoshioka.
func smallNetWorkloads() (all []Workload) {
	add := func(name, size string, when tier, sizes []int, t kernel.MLPTraining) {
		t.Layers, t.Rate = kernel.Layers{Sizes: sizes, Activation: kernel.Sigmoid, Squared: true}, 2
		all = append(all, Workload{name, size, when, netGroup(t).prepare})
	}
	for _, count := range []int{4096, 40_960} {
		add("xor", fmt.Sprintf("%d nets of 2-3-1, %d epochs", count, smallNetEpochs), usualIf(count == 4096), []int{2, 3, 1}, kernel.MLPTraining{Nets: count, Rows: 4, Batch: 1})
	}
	for _, count := range []int{32, 256, 1024} {
		for _, perGroup := range []int{1, 4, 32} {
			size := fmt.Sprintf("%d nets of 2-3-1, %d to a workgroup", count, perGroup)
			add("xor-invocation", size, series, []int{2, 3, 1}, kernel.MLPTraining{Nets: count, Rows: 4, Batch: 1, Scheme: kernel.PerInvocation, NetsPerGroup: perGroup})
			add("xor-workgroup", size, series, []int{2, 3, 1}, kernel.MLPTraining{Nets: count, Rows: 4, Batch: 4, Scheme: kernel.PerWorkgroup, NetsPerGroup: perGroup})
		}
	}
	for _, hidden := range []int{3, 6, 9, 12} {
		for _, rows := range []int{5, 10, 15, 20} {
			add("small-nets", fmt.Sprintf("40 nets of 3-%d-3, %d patterns", hidden, rows), series, []int{3, hidden, 3}, kernel.MLPTraining{Nets: 40, Rows: rows, Batch: rows})
		}
	}
	return all
}

// netGroup trains many nets, from their starting weights on the host to their final ones.
type netGroup kernel.MLPTraining

func (f netGroup) data() nets.Data {
	if f.Features() == 2 {
		return nets.Data{Matrix: nets.Matrix{Rows: 4, Cols: 2, Values: []float32{0, 0, 0, 1, 1, 0, 1, 1}}, Labels: []string{"0", "1", "1", "0"}}
	}
	data := nets.Data{Matrix: uniform(f.Rows, f.Features())}
	for i := range f.Rows {
		data.Labels = append(data.Labels, fmt.Sprint(i%f.Classes()))
	}
	return data
}

// prepare compares the first nets with the reference's. Over thousands of steps rounding sends a few to other minima.
func (f netGroup) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	const checked = 16
	t, few := kernel.MLPTraining(f), kernel.MLPTraining(f)
	few.Nets = checked
	rows, start := examples(t.Layers, f.data()), startingState(t, 1)
	want, err := trainedWeights(ctx, reference, few, rows, startingState(few, 1), smallNetEpochs)
	var got []float32
	return job{
		operations: product(6, t.Nets, t.Parameters(), t.Rows, smallNetEpochs), bytes: product(8, len(start.Weights)),
		run: func(ctx context.Context) (err error) {
			got, err = trainedWeights(ctx, device, t, rows, start, smallNetEpochs)
			return err
		},
		check: func() error {
			var differing []error
			for net, weights := range slices.Collect(slices.Chunk(want, t.Parameters())) {
				if err := near("weights", got[net*len(weights):], weights, 0.01); err != nil {
					differing = append(differing, err)
				}
			}
			if len(differing) > checked/4 {
				return errors.Join(differing...)
			}
			return nil
		},
	}, err
}
