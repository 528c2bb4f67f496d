package bench

import (
	"context"
	"fmt"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/gemm"
)

func gemmWorkloads() (all []Workload) {
	for _, side := range []int{1024, 2048, 4096} {
		all = append(all, Workload{"gemm", fmt.Sprintf("%d x %[1]d x %[1]d", side), usualIf(side == 1024), gemmSide(side).prepare})
	}
	return append(all, Workload{"gpu-gemm", "4096 x 4096 x 4096", gpu, gemmSide(4096).prepare})
}

// gemmSide multiplies two matrices of that side.
type gemmSide int

func (side gemmSide) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	const checked = 61
	a := uniform(int(side), int(side))
	want, err := gemm.Multiply(ctx, reference, sampleOf(a, checked), a, gemm.Options{})
	var got nets.Matrix
	return job{
		operations: product(2, a.Rows, len(a.Values)), bytes: product(12, len(a.Values)),
		run: func(ctx context.Context) (err error) {
			got, err = gemm.Multiply(ctx, device, a, a, gemm.Options{})
			return err
		},
		check: func() error { return near("products", sampleOf(got, checked).Values, want.Values, 1e-4) },
	}, err
}
