package kernel

import "math"

// Activation is a function of one neuron's sum, numbered as in glsl/activation.glsl.
type Activation int

// The activations.
const (
	Identity Activation = iota
	ReLU
	Sigmoid
	Tanh
)

// Of is f(x).
func (f Activation) Of(x float64) float64 {
	switch f {
	case ReLU:
		return max(x, 0)
	case Sigmoid:
		return 1 / (1 + math.Exp(-x))
	case Tanh:
		return math.Tanh(x)
	}
	return x
}

// Slope is f′ where f gave y.
func (f Activation) Slope(y float64) float64 {
	switch {
	case f == Sigmoid:
		return y * (1 - y)
	case f == Tanh:
		return 1 - y*y
	case y > 0:
		return 1
	}
	return 0
}

// Product describes C = f(A·B + bias) for each of Batch sets of matrices, where A is M×K and B is K×N.
// Matrices are dense, row after row, and each set follows the one before. All sizes are at least 1.
type Product struct {
	Batch, M, N, K int
	// TransposeA means that A is stored as K×M, and TransposeB that B is stored as N×K.
	TransposeA, TransposeB bool
	Activation             Activation
}

// View reads a matrix of a batch out of a slice.
type View struct{ Offset, Row, Col, Batch int }

// At is the index of an element.
func (v View) At(batch, row, col int) int { return v.Offset + batch*v.Batch + row*v.Row + col*v.Col }

// Transposed swaps rows and columns.
func (v View) Transposed() View { return View{v.Offset, v.Col, v.Row, v.Batch} }

// Dense is the view of matrices of rows × cols, which may be stored transposed.
func Dense(rows, cols int, transposed bool) View {
	if transposed {
		return View{Row: 1, Col: rows, Batch: rows * cols}
	}
	return View{Row: cols, Col: 1, Batch: rows * cols}
}

// Views gives the views of the three matrices.
func (p Product) Views() (a, b, c View) {
	return Dense(p.M, p.K, p.TransposeA), Dense(p.K, p.N, p.TransposeB), Dense(p.M, p.N, false)
}
