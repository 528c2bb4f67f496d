package conformance

import (
	"fmt"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// Lengths around each workgroup's share, and past a chunk of input.
var reductionLengths = []int{1, 2, 63, 64, 65, 127, 129, 1023, 1024, 1025, 4095, 4096, 4097, 1<<21 + 4099}

func reductionCases() []Case {
	each := func(check func(trial, []float32) error) func(trial) error {
		return func(t trial) error {
			for _, n := range reductionLengths {
				if err := check(t, make([]float32, n)); err != nil {
					return fmt.Errorf("length %d: %w", n, err)
				}
			}
			return nil
		}
	}
	return []Case{{"reduce/sum", each(checkSum)}, {"reduce/min and max", each(checkExtremes)}}
}

func checkSum(t trial, values []float32) error {
	for _, whole := range []bool{true, false} {
		for i := range values {
			values[i] = t.random.Float32()
			if whole { // sums exactly, so a single lost entry shows
				values[i] = float32(1 + t.random.IntN(3))
			}
		}
		got, want, err := onBoth(t, func(b kernel.Backend) (float32, error) { return b.Sum(t.ctx, values) })
		if err != nil {
			return err
		}
		if near := math.Abs(float64(got-want)) <= 2e-6*float64(want); !near || whole && got != want {
			return fmt.Errorf("the sum is %v, want %v", got, want)
		}
	}
	return nil
}

func checkExtremes(t trial, values []float32) error {
	n := len(values)
	for _, fill := range []func(i int) float32{
		func(int) float32 { return float32(1 + t.random.IntN(1+n/8)) }, // scattered ties
		func(i int) float32 { return -float32(1 + i) },                 // the least is last
		func(i int) float32 { return float32(i / max(1, n-2)) },        // the greatest ties at the end
		func(int) float32 { return math.MaxFloat32 },
	} {
		for i := range values {
			values[i] = fill(i)
		}
		for _, find := range []func(kernel.Backend) (kernel.Extreme, error){
			func(b kernel.Backend) (kernel.Extreme, error) { return b.Min(t.ctx, values) },
			func(b kernel.Backend) (kernel.Extreme, error) { return b.Max(t.ctx, values) },
		} {
			got, want, err := onBoth(t, find)
			if err != nil {
				return err
			}
			if got != want {
				return fmt.Errorf("found %+v, want %+v", got, want)
			}
		}
	}
	return nil
}
