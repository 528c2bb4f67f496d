package cpuref

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/kernel"
)

func activate(f kernel.Activation, x float64) float64 {
	switch f {
	case kernel.ReLU:
		return max(x, 0)
	case kernel.Sigmoid:
		return 1 / (1 + math.Exp(-x))
	case kernel.Tanh:
		return math.Tanh(x)
	}
	return x
}

// slope is f′ where f gave y.
func slope(f kernel.Activation, y float64) float64 {
	switch {
	case f == kernel.Sigmoid:
		return y * (1 - y)
	case f == kernel.Tanh:
		return 1 - y*y
	case y > 0:
		return 1
	}
	return 0
}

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
			c[batch*p.M*p.N+i] = float32(activate(p.Activation, sum))
		}
	}
	return ctx.Err()
}
