package conformance

import (
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

func gemmCases() (cases []Case) {
	for _, c := range []struct {
		name string
		kernel.Product
		bias bool
	}{
		{"one value", kernel.Product{Batch: 1, M: 1, N: 1, K: 1}, false},
		{"a tile and one", kernel.Product{Batch: 1, M: 129, N: 129, K: 17}, false},
		{"a tile less one, A transposed", kernel.Product{Batch: 1, M: 127, N: 63, K: 15, TransposeA: true}, false},
		{"B transposed, bias, ReLU", kernel.Product{Batch: 3, M: 97, N: 31, K: 257, TransposeB: true, Activation: kernel.ReLU}, true},
		{"both transposed, sigmoid", kernel.Product{Batch: 2, M: 5, N: 513, K: 9, TransposeA: true, TransposeB: true, Activation: kernel.Sigmoid}, true},
		{"few columns, tanh", kernel.Product{Batch: 40, M: 1001, N: 10, K: 33, Activation: kernel.Tanh}, true},
		{"middle tiles", kernel.Product{Batch: 300, M: 63, N: 63, K: 3, TransposeA: true}, false},
		{"large tiles", kernel.Product{Batch: 1, M: 2047, N: 2045, K: 9, TransposeB: true}, false},
		{"whole quads, bias", kernel.Product{Batch: 2, M: 68, N: 132, K: 44, Activation: kernel.ReLU}, true},
		{"whole quads, both transposed, split", kernel.Product{Batch: 1, M: 36, N: 28, K: 9004, TransposeA: true, TransposeB: true}, false},
		{"vectors", kernel.Product{Batch: 2, M: 7, N: 1, K: 1, TransposeA: true, TransposeB: true}, true},
		{"long and thin", kernel.Product{Batch: 2, M: 5, N: 3, K: 70_001, TransposeA: true, Activation: kernel.Tanh}, true},
		{"many small", kernel.Product{Batch: 66_000, M: 2, N: 1, K: 2}, false},
	} {
		cases = append(cases, Case{"gemm/" + c.name, func(t trial) error { return t.multiply(c.Product, c.bias) }})
	}
	return cases
}

// uniform returns values between ±size.
func (t trial) uniform(count int, size float64) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(size * (2*t.random.Float64() - 1))
	}
	return values
}

func (t trial) multiply(p kernel.Product, biased bool) error {
	a, b := t.uniform(p.Batch*p.M*p.K, 3), t.uniform(p.Batch*p.K*p.N, 1/math.Sqrt(float64(p.K)))
	var bias []float32
	if biased {
		bias = t.uniform(p.Batch*p.N, 1)
		bias[0] = 1e4 // far past where exp overflows
	}
	size, untouched := p.Batch*p.M*p.N, slices.Concat(a, b, bias)
	got, want := poisoned(size, float32(-7e7)), poisoned(size, float32(-7e7))
	if err := errors.Join(t.backend.Multiply(t.ctx, p, a, b, bias, got[:size]), t.reference.Multiply(t.ctx, p, a, b, bias, want[:size])); err != nil {
		return err
	}
	return errors.Join(allNear("the product", got, want, 3e-5), same("the caller's data", slices.Concat(a, b, bias), untouched))
}
