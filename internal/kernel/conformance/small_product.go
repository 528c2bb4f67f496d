package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// Epilogue says how a product's sum and the value that C held give the result.
type Epilogue int

// The epilogues, for an activation f.
const (
	PlainSum   Epilogue = iota // f(sum)
	AddTo                      // f(sum + held)
	TimesSlope                 // sum·f′, where f gave held
)

// SmallProduct is one product of strided matrices, as a back end makes them for an MLP's layers.
type SmallProduct struct {
	M, N, K    int
	A, B, C    kernel.View
	OnesRow    bool // the last row of A counts as all ones
	Epilogue   Epilogue
	Activation kernel.Activation
}

// Case checks a function that has the back end multiply a and b into c.
func (p SmallProduct) Case(multiply func(ctx context.Context, on kernel.Backend, a, b, c []float32) error) Case {
	return Case{fmt.Sprintf("product %+v", p), func(t trial) error {
		draw := func(v kernel.View, rows, cols int) []float32 {
			return t.uniform(kernel.Stride(v.At(0, rows-1, cols-1)+1), 1)
		}
		a, b, got := draw(p.A, p.M, p.K), draw(p.B, p.K, p.N), draw(p.C, p.M, p.N)
		want := slices.Clone(got)
		for row := range p.M {
			for col := range p.N {
				at := p.C.At(0, row, col)
				want[at] = float32(p.finish(p.sum(a, b, row, col), float64(want[at])))
			}
		}
		return errors.Join(multiply(t.ctx, t.backend, a, b, got), allNear("the product", got, want, 3e-5))
	}}
}

func (p SmallProduct) sum(a, b []float32, row, col int) (sum float64) {
	for step := range p.K {
		x := float64(a[p.A.At(0, row, step)])
		if p.OnesRow && row == p.M-1 {
			x = 1
		}
		sum += x * float64(b[p.B.At(0, step, col)])
	}
	return sum
}

func (p SmallProduct) finish(sum, held float64) float64 {
	switch p.Epilogue {
	case TimesSlope:
		return sum * p.Activation.Slope(held)
	case AddTo:
		sum += held
	}
	return p.Activation.Of(sum)
}
