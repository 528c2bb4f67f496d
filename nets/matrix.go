package nets

import "gonum.org/v1/gonum/mat"

// Matrix holds one pattern a row, row after row. Nets read it in place, and never change it.
// It is also a gonum matrix.
type Matrix struct {
	Rows, Cols int
	Values     []float32
}

// FromGonum copies a matrix, rounding it to float32.
func FromGonum(m mat.Matrix) (x Matrix) {
	if m == nil {
		return x
	}
	x.Rows, x.Cols = m.Dims()
	x.Values = make([]float32, x.Rows*x.Cols)
	for i := range x.Values {
		x.Values[i] = float32(m.At(i/x.Cols, i%x.Cols))
	}
	return x
}

// Row returns row i without copying it.
func (m Matrix) Row(i int) []float32 { return m.Values[i*m.Cols:][:m.Cols] }

// Dims implements [mat.Matrix].
func (m Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At implements [mat.Matrix].
func (m Matrix) At(i, j int) float64 { return float64(m.Row(i)[j]) }

// T implements [mat.Matrix].
func (m Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Slice returns the rows from up to to, without copying them.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{Rows: to - from, Cols: m.Cols, Values: m.Values[from*m.Cols : to*m.Cols]}
}
