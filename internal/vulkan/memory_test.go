//go:build vulkan

package vulkan

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/vk"
)

func TestRunningOutOfRoomSaysWhatWasNeeded(t *testing.T) {
	config := kernel.ARTConfig{Features: 4096, Grid: 1, Alpha: 1, Beta: kernel.FullRate, MaxCategories: 1 << 20}
	for want, c := range map[string]struct {
		options vk.Options
		count   int
	}{
		"3000 categories: out of device memory: needed 93.8 MiB more": {vk.Options{MemoryLimit: 64 << 20}, 3000},
		"need 134283264 bytes in one binding":                         {vk.Options{MinimumLimits: true}, 4096},
	} {
		b := openBackend(t, Options{Options: c.options})
		corners := make([]int32, c.count*config.Features)
		_, err := b.NewARTLearner(config, kernel.Boxes{Low: corners, High: corners, Labels: make([]int32, c.count)})
		expect.Refused(t, err, want)
		expect.Is(t, err, vk.ErrOutOfMemory)
	}
}

// A matrix of rows × units would take 1.6 GB.
func TestAMillionRowsOnA20x20MapNeedLittleMemory(t *testing.T) {
	b := openBackend(t, Options{Options: vk.Options{MinimumLimits: true, ForceStaging: true, MemoryLimit: 96 << 20}})
	const units, rows = 400, 1_000_000
	weights, patterns := make([]float32, 4*units), make([]float32, 4*rows)
	for unit := range units {
		weights[4*unit] = float32(unit)
	}
	for row := range rows {
		patterns[4*row], patterns[4*row+1] = float32(row%units), float32(row/units%2)
	}
	s := expect.Must(b.NewSOM(kernel.SOMConfig{Lattice: lattice.Lattice{Width: 20, Height: 20}, Features: 2}, weights))
	expect.Must(0, s.Batch(t.Context(), kernel.OnHost(patterns), []float64{0}, func() error { return nil }))
	got := expect.Must(s.Weights())
	for unit := range units {
		if x, y := got[4*unit], got[4*unit+1]; x != float32(unit) || y < 0.49999 || y > 0.50001 {
			t.Fatalf("unit %d is %v, %v", unit, x, y)
		}
	}
}
