package nets

import (
	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/precision"
)

// Matrix holds one pattern a row, row after row. Nets read it in place, and never change it.
// It is also a gonum matrix.
type Matrix struct {
	Rows, Cols int
	Values     []float32
	// Remainders is for columns with more digits than float32 holds, such as timestamps, and is otherwise nil.
	// It has each row's true value less the one in Values, by column. Scaling adds the two.
	Remainders map[int][]float64
	// Gaps says that NaN stands for a missing value, which a map or k-means passes over. Other nets refuse NaN, as all do without it.
	Gaps bool
	// OnDevice is set by [DeviceMatrix.Matrix]. The rows are then not for the caller to read, through Values, Row or At,
	// and every call refuses a part that Slice or Select makes: Download the matrix first.
	OnDevice *DeviceMatrix
}

// FromGonum copies a matrix, rounding it to float32. A column with a large offset keeps its remainders.
func FromGonum(m mat.Matrix) (x Matrix) {
	if m == nil {
		return x
	}
	x.Rows, x.Cols = m.Dims()
	x.Values = make([]float32, x.Rows*x.Cols)
	for i := range x.Values {
		x.Values[i] = float32(m.At(i/x.Cols, i%x.Cols))
	}
	for j := 0; j < x.Cols && x.Rows > 0; j++ {
		least, greatest, rounded := x.Values[j], x.Values[j], false
		for i := 0; i < x.Rows && precision.LargeOffset(least, greatest); i++ {
			v := x.Row(i)[j]
			least, greatest, rounded = min(least, v), max(greatest, v), rounded || float64(v) != m.At(i, j)
		}
		if rounded && precision.LargeOffset(least, greatest) {
			remainders := x.addRemainders(j)
			for i := range remainders {
				remainders[i] = precision.Remainder(m.At(i, j))
			}
		}
	}
	return x
}

// addRemainders gives a column remainders of 0.
func (m *Matrix) addRemainders(column int) []float64 {
	if m.Remainders == nil {
		m.Remainders = map[int][]float64{}
	}
	m.Remainders[column] = make([]float64, m.Rows)
	return m.Remainders[column]
}

// Row returns row i without copying it.
func (m Matrix) Row(i int) []float32 { return m.Values[i*m.Cols:][:m.Cols] }

// Dims implements [mat.Matrix].
func (m Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At implements [mat.Matrix]. It adds any remainder.
func (m Matrix) At(i, j int) float64 {
	if remainders := m.Remainders[j]; remainders != nil {
		return float64(m.Row(i)[j]) + remainders[i]
	}
	return float64(m.Row(i)[j])
}

// T implements [mat.Matrix].
func (m Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Slice returns the rows from up to to, without copying them.
func (m Matrix) Slice(from, to int) Matrix {
	if m.OnDevice != nil {
		return unusable(to-from, m.Cols)
	}
	part := Matrix{Rows: to - from, Cols: m.Cols, Values: m.Values[from*m.Cols : to*m.Cols], Gaps: m.Gaps}
	if m.Remainders != nil {
		part.Remainders = make(map[int][]float64, len(m.Remainders))
	}
	for j, remainders := range m.Remainders {
		part.Remainders[j] = remainders[from:to]
	}
	return part
}

// Select copies some rows, with their remainders.
func (m Matrix) Select(rows []int) Matrix {
	if m.OnDevice != nil {
		return unusable(len(rows), m.Cols)
	}
	part := Matrix{Rows: len(rows), Cols: m.Cols, Values: make([]float32, len(rows)*m.Cols), Gaps: m.Gaps}
	for i, row := range rows {
		copy(part.Row(i), m.Row(row))
	}
	for j, remainders := range m.Remainders {
		chosen := part.addRemainders(j)
		for i, row := range rows {
			chosen[i] = remainders[row]
		}
	}
	return part
}
