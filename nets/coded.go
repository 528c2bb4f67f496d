package nets

import (
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/nets/internal/onehot"
)

// CodedRows holds a table with one code for each categorical column, in place of a feature for each category. Package dataset
// makes them on request. Training and classifying expand them a block at a time, and give what the expanded rows would.
type CodedRows onehot.Rows

// Matrix stands for the expanded rows. It has no Values, but its methods work as any matrix's do, and Row returns a copy.
func (c *CodedRows) Matrix() Matrix {
	rows, features := (*onehot.Rows)(c).Dims()
	return Matrix{Rows: rows, Cols: features, backing: c}
}

func (c *CodedRows) checkShape(x Matrix) error {
	if own := c.Matrix(); x.Rows != own.Rows || x.Cols != own.Cols || x.Values != nil {
		return invalid.Errorf("a matrix of coded rows keeps its %d rows and %d columns, and has no Values; Expanded gives one that can be changed", own.Rows, own.Cols)
	}
	return nil
}

// coded is nil unless the matrix stands for [CodedRows].
func (m Matrix) coded() *onehot.Rows {
	c, _ := m.backing.(*CodedRows)
	return (*onehot.Rows)(c)
}

// Expanded returns a matrix that stands for [CodedRows] as one with Values. It returns any other as it is.
func (m Matrix) Expanded() Matrix {
	coded := m.coded()
	if coded == nil {
		return m
	}
	if err := m.Err(); err != nil {
		return failed(m.Rows, m.Cols, err)
	}
	m.Values, m.backing = large.Make[float32](m.Rows*m.Cols), nil
	for i := range m.Rows {
		coded.Expand(m.Row(i), i)
	}
	return m
}

func (m Matrix) expandedRow(i int) []float32 {
	row := make([]float32, m.Cols)
	m.coded().Expand(row, i)
	return row
}
