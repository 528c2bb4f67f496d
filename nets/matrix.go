package nets

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/large"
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
	// Filled marks, by column, the rows whose value stands in for a missing one. It is nil if there are none.
	// A net learns those values as any others, and [Profiles] pass over them.
	Filled map[int][]bool

	backing any
}

// Backing says what the matrix stands for. It is nil for rows in Values, and otherwise the [*CodedRows], [*DeviceMatrix] or [*Stream]
// whose Matrix method made it, or the error of a method that could not make it. Values is only for the first case, and Row and At
// for the first two.
func (m Matrix) Backing() any { return m.backing }

// Err reports why no call can take the matrix, or is nil. Slice, Select, Append and a [Scaling]'s Apply and Invert have no
// error result, so the matrix that they return carries the error, and every call that is given that matrix returns it.
func (m Matrix) Err() error {
	switch backing := m.backing.(type) {
	case error:
		return backing
	case *DeviceMatrix:
		return backing.checkShape(m)
	case *CodedRows:
		if err := backing.checkShape(m); err != nil {
			return err
		}
	default:
		if m.Rows < 0 || m.Cols < 1 || len(m.Values)%m.Cols != 0 || len(m.Values)/m.Cols != m.Rows {
			return invalid.Errorf("a matrix of %d rows and %d columns cannot have %d values", m.Rows, m.Cols, len(m.Values))
		}
	}
	for j, remainders := range m.Remainders {
		if j < 0 || j >= m.Cols || len(remainders) != m.Rows || !(math.Abs(floats.Sum(remainders)) < math.MaxFloat64) {
			return invalid.Errorf("a matrix of %d rows and %d columns cannot have these %d remainders for column %d: want a finite one for each row", m.Rows, m.Cols, len(remainders), j+1)
		}
	}
	for j, marks := range m.Filled {
		if j < 0 || j >= m.Cols || len(marks) != m.Rows {
			return invalid.Errorf("a matrix of %d rows and %d columns cannot have %d marks of filled values for column %d", m.Rows, m.Cols, len(marks), j+1)
		}
	}
	return nil
}

// notInMemory is the error of a method that must read Values, or nil if it can.
func (m Matrix) notInMemory() error {
	switch backing := m.backing.(type) {
	case error:
		return backing
	case *DeviceMatrix:
		return invalid.ErrOnDevice
	case *Stream:
		return invalid.ErrStreamed
	}
	return nil
}

// failed returns a matrix that has no values and carries an error.
func failed(rows, cols int, err error) Matrix { return Matrix{Rows: rows, Cols: cols, backing: err} }

// addRemainders gives a column remainders of 0.
func (m *Matrix) addRemainders(column int) []float64 {
	if m.Remainders == nil {
		m.Remainders = map[int][]float64{}
	}
	m.Remainders[column] = make([]float64, m.Rows)
	return m.Remainders[column]
}

// Row returns row i without copying it, unless it is coded.
func (m Matrix) Row(i int) []float32 {
	if m.Values == nil {
		return m.expandedRow(i)
	}
	return m.Values[i*m.Cols:][:m.Cols]
}

// Dims implements [mat.Matrix].
func (m Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At implements [mat.Matrix]. It adds any remainder.
func (m Matrix) At(i, j int) (v float64) {
	if coded := m.coded(); coded != nil {
		v = float64(coded.At(i, j))
	} else {
		v = float64(m.Row(i)[j])
	}
	if remainders := m.Remainders[j]; remainders != nil {
		return v + remainders[i]
	}
	return v
}

// T implements [mat.Matrix].
func (m Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Slice returns rows [start, end), without copying them.
func (m Matrix) Slice(start, end int) Matrix {
	if err := m.notInMemory(); err != nil {
		return failed(end-start, m.Cols, err)
	}
	part := Matrix{Rows: end - start, Cols: m.Cols, Gaps: m.Gaps}
	if coded := m.coded(); coded != nil {
		part.backing = (*CodedRows)(coded.Slice(start, end))
	} else {
		part.Values = m.Values[start*m.Cols : end*m.Cols]
	}
	part.Remainders = mapColumns(m.Remainders, func(remainders []float64) []float64 { return remainders[start:end] })
	part.Filled = mapColumns(m.Filled, func(marks []bool) []bool { return marks[start:end] })
	return part
}

// mapColumns applies a function to each column. Nil stays nil.
func mapColumns[T any](columns map[int][]T, change func([]T) []T) map[int][]T {
	if columns == nil {
		return nil
	}
	changed := make(map[int][]T, len(columns))
	for j, column := range columns {
		changed[j] = change(column)
	}
	return changed
}

// Select copies some rows, with their remainders.
func (m Matrix) Select(rows []int) Matrix {
	if err := m.notInMemory(); err != nil {
		return failed(len(rows), m.Cols, err)
	}
	part := Matrix{Rows: len(rows), Cols: m.Cols, Gaps: m.Gaps}
	if coded := m.coded(); coded != nil {
		part.backing = (*CodedRows)(coded.Select(rows))
	} else {
		part.Values = large.Make[float32](len(rows) * m.Cols)
		for i, row := range rows {
			copy(part.Row(i), m.Row(row))
		}
	}
	part.Remainders = mapColumns(m.Remainders, func(remainders []float64) []float64 { return pick(remainders, rows) })
	part.Filled = mapColumns(m.Filled, func(marks []bool) []bool { return pick(marks, rows) })
	return part
}

// Append returns m followed by the rows of more, and as the built-in append does, it writes into any spare capacity of m.
// The zero Matrix takes rows of any width.
func (m Matrix) Append(more Matrix) Matrix {
	m, more = m.Expanded(), more.Expanded()
	m.Cols = cmp.Or(m.Cols, more.Cols)
	err := cmp.Or(m.notInMemory(), more.notInMemory())
	if err == nil && more.Rows > 0 && more.Cols != m.Cols {
		err = invalid.Errorf("rows of %d columns cannot follow rows of %d", more.Cols, m.Cols)
	}
	if err != nil {
		return failed(m.Rows+more.Rows, m.Cols, err)
	}
	all := Matrix{Rows: m.Rows + more.Rows, Cols: m.Cols, Values: append(m.Values, more.Values...), Gaps: m.Gaps || more.Gaps}
	all.Remainders, all.Filled = appendColumns(m.Remainders, more.Remainders, m.Rows, all.Rows), appendColumns(m.Filled, more.Filled, m.Rows, all.Rows)
	return all
}

// appendColumns is appendColumn for each column that either map has, with the zero value as the blank.
func appendColumns[T any](columns, more map[int][]T, start, length int) map[int][]T {
	if len(columns)+len(more) == 0 {
		return nil
	}
	var blank T
	all := map[int][]T{}
	maps.Copy(all, columns)
	maps.Copy(all, more)
	for j := range all {
		all[j] = appendColumn(columns[j], more[j], start, length, blank)
	}
	return all
}

// appendColumn puts more at index start of column, and fills the result to its length with blank wherever one of the two
// has no values. It is nil if both are.
func appendColumn[T any](column, more []T, start, length int, blank T) []T {
	if column == nil && more == nil {
		return nil
	}
	column = append(column, slices.Repeat([]T{blank}, max(0, start-len(column)))...)
	column = append(column, more...)
	return append(column, slices.Repeat([]T{blank}, max(0, length-len(column)))...)
}
