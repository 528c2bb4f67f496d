// Package cpu is the back end for machines without a GPU. It uses every core.
package cpu

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

type backend struct{ clock *kernel.Clock }

// New returns the back end.
func New() kernel.Backend { return backend{new(kernel.Clock)} }

func (backend) Name() string {
	if cores := runtime.GOMAXPROCS(0); cores > 1 {
		return fmt.Sprintf("cpu (%d cores, %s)", cores, simd.Instructions)
	}
	return fmt.Sprintf("cpu (1 core, %s)", simd.Instructions)
}

func (b backend) Clock() *kernel.Clock { return b.clock }

func (backend) Close() error { return nil }

// productLoop multiplies data that stays in the first-level cache. It returns the operations of one call.
func productLoop() (operations float64, newSums func() panels, run func(sums panels, _ int)) {
	const rows, depth, repeats = 24, 96, 256
	const cols = 4 * panelWidth
	a, b := make([]float32, rows*depth), packed(make([]float32, depth*cols), depth)
	return repeats * 2 * rows * depth * cols, func() panels { return newRowMajor(rows, cols) }, func(sums panels, _ int) {
		for range repeats {
			multiply(sums, sums, operand{a, depth, 1}, b, rows, cols, depth)
		}
	}
}

// CoreRate is the operations a second of one core, in a matrix product. It takes a few milliseconds.
func CoreRate() float64 {
	operations, newSums, run := productLoop()
	sums := newSums()
	return kernel.BestRate(operations, 0, func() { run(sums, 0) })
}

// Ceilings times the matrix kernel on all cores, and a copy that no cache holds.
func (backend) Ceilings(ctx context.Context) (c kernel.Ceilings, err error) {
	const words = 1 << 25
	operations, newSums, run := productLoop()
	calls := 32 * runtime.GOMAXPROCS(0)
	c.Operations = kernel.BestRate(float64(calls)*operations, time.Second, func() { err = parallel.With(ctx, calls, 1<<30, newSums, run) })
	from, to := slices.Repeat([]float32{1}, words), make([]float32, words)
	c.Bytes = kernel.BestRate(8*words, time.Second, func() {
		err = parallel.For(ctx, words/(1<<20), 1<<20, func(first, end int) { copy(to[first<<20:end<<20], from[first<<20:]) })
	})
	return c, err
}

func (backend) Allocated() int { return 0 }
