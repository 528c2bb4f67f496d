package nets

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/precision"
)

// FromGonum copies a matrix, rounding it to float32. A column with a large offset keeps its remainders.
func FromGonum(m mat.Matrix) Matrix {
	x := rounded(m)
	for j := 0; j < x.Cols && x.Rows > 0; j++ {
		least, greatest, lost := x.Values[j], x.Values[j], false
		for i := 0; i < x.Rows && precision.LargeOffset(least, greatest); i++ {
			v := x.Row(i)[j]
			least, greatest, lost = min(least, v), max(greatest, v), lost || float64(v) != m.At(i, j)
		}
		if lost && precision.LargeOffset(least, greatest) {
			x.keepRemainders(m, j)
		}
	}
	return x
}

// FromGonum copies rows for a trained model with this schema. The features that kept their remainders in training do so
// again, however far these rows are spread.
func (s Schema) FromGonum(m mat.Matrix) Matrix {
	x := rounded(m)
	for j := range s.Precise {
		if j < x.Cols {
			x.keepRemainders(m, j)
		}
	}
	return x
}

// rounded reads a dense matrix, or the transpose of one, in place and on all the cores.
func rounded(m mat.Matrix) (x Matrix) {
	if m == nil {
		return x
	}
	x.Rows, x.Cols = m.Dims()
	x.Values = large.Make[float32](x.Rows * x.Cols)
	stored, transposed := m, false
	if t, is := m.(mat.Transpose); is {
		stored, transposed = t.Matrix, true
	}
	dense, isDense := stored.(*mat.Dense)
	if !isDense {
		for i := range x.Values {
			x.Values[i] = float32(m.At(i/x.Cols, i%x.Cols))
		}
		return x
	}
	values, rowStep, columnStep := dense.RawMatrix().Data, dense.RawMatrix().Stride, 1
	if transposed {
		rowStep, columnStep = columnStep, rowStep
	}
	_ = parallel.For(context.Background(), x.Rows, x.Cols, func(start, end int) { // which only a context can fail
		for i := start; i < end; i++ {
			row, from := x.Row(i), values[i*rowStep:]
			for j := range row {
				row[j] = float32(from[j*columnStep])
			}
		}
	})
	return x
}

func (m *Matrix) keepRemainders(exact mat.Matrix, column int) {
	remainders := m.addRemainders(column)
	for i := range remainders {
		remainders[i] = precision.Remainder(exact.At(i, column))
	}
}
