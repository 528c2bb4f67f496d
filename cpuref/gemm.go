package cpuref

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/kernel"
)

func (backend) Multiply(ctx context.Context, p kernel.Product, a, b, bias, c []float32) error {
	operand := func(values []float32, batch, rows, cols int, transposed bool) mat.Matrix {
		wide := widen(values[batch*rows*cols:][:rows*cols])
		if transposed {
			return mat.NewDense(cols, rows, wide).T()
		}
		return mat.NewDense(rows, cols, wide)
	}
	for batch := 0; batch < p.Batch && ctx.Err() == nil; batch++ {
		var product mat.Dense
		product.Mul(operand(a, batch, p.M, p.K, p.TransposeA), operand(b, batch, p.K, p.N, p.TransposeB))
		for i, sum := range product.RawMatrix().Data {
			if bias != nil {
				sum += float64(bias[batch*p.N+i%p.N])
			}
			c[batch*p.M*p.N+i] = float32(p.Activation.Of(sum))
		}
	}
	return ctx.Err()
}
