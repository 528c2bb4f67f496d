package bench

import (
	"context"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
)

// Arrays holds values by name.
type Arrays map[string][]float32

// EachArray gives other programs the workloads' inputs, already scaled, and checked results to compare their own with.
// An array that several workloads share comes once.
func EachArray(ctx context.Context, device *nets.Device, workloads []Workload, use func(name string, values []float32) error) error {
	given := map[string]bool{}
	give := func(j job) error {
		if j.arrays == nil {
			return nil
		}
		if err := j.runChecked(ctx); err != nil {
			return err
		}
		arrays, err := j.arrays()
		for name, values := range arrays {
			if err == nil && !given[name] {
				given[name], err = true, use(name, values)
			}
		}
		return err
	}
	for _, w := range workloads {
		if err := w.withJob(ctx, device, give); err != nil {
			return err
		}
	}
	return nil
}

func (j job) runChecked(ctx context.Context) error {
	if err := j.run(ctx); err != nil {
		return err
	}
	return j.check()
}

func floats[T int32 | byte | float64](values []T) (converted []float32) {
	for _, v := range values {
		converted = append(converted, float32(v))
	}
	return converted
}

func classesOf(data nets.Data) []float32 {
	return floats(labelset.Indices(labelset.Sort(data.Labels), data.Labels))
}
