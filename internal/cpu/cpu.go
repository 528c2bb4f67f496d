// Package cpu is the back end for machines without a GPU. It uses every core.
package cpu

import (
	"context"
	"fmt"
	"runtime"
	"slices"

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

// Ceilings times the matrix kernel on data in the first-level cache, and a copy that no cache holds.
func (backend) Ceilings(ctx context.Context) (c kernel.Ceilings, err error) {
	const rows, depth, repeats, words = 24, 96, 256, 1 << 25
	const cols = 4 * panelWidth
	cores, a, b := runtime.GOMAXPROCS(0), make([]float32, rows*depth), packed(make([]float32, depth*cols), depth)
	c.Operations = kernel.BestRate(float64(32*cores)*repeats*2*rows*depth*cols, func() {
		err = parallel.With(ctx, 32*cores, 1<<30, func() panels { return newRowMajor(rows, cols) }, func(sums panels, _ int) {
			for range repeats {
				multiply(sums, sums, operand{a, depth, 1}, b, rows, cols, depth)
			}
		})
	})
	from, to := slices.Repeat([]float32{1}, words), make([]float32, words)
	c.Bytes = kernel.BestRate(8*words, func() {
		err = parallel.For(ctx, words/(1<<20), 1<<20, func(first, end int) { copy(to[first<<20:end<<20], from[first<<20:]) })
	})
	return c, err
}

func (backend) Allocated() int { return 0 }
