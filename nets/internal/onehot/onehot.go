// Package onehot holds rows in which each categorical column is one code, and expands a row to its features when it is read.
// A column of 1,000 categories then takes 4 bytes a row, and not 4,000.
package onehot

import (
	"math"
	"sort"
)

// Unseen is the code of a value that is none of the categories. Its features are all 0.
const Unseen = -1

// Column says which features a column of the codes stands for.
type Column struct {
	First int
	// Categories is nil for a column of numbers, which is one feature. Otherwise it has each code's feature, counted from First,
	// or −1 if the code has none.
	Categories []int32
	// Missing has the values of a categorical column's features in a row whose code is NaN.
	Missing []float32
}

// Rows never change.
type Rows struct {
	codes   []float32
	columns []Column
	width   int
}

// New takes rows that have a value for each column, and that expand to width features.
func New(codes []float32, columns []Column, width int) *Rows { return &Rows{codes, columns, width} }

// Dims gives the size of the expanded rows.
func (r *Rows) Dims() (rows, features int) { return len(r.codes) / max(1, len(r.columns)), r.width }

func (r *Rows) row(i int) []float32 { return r.codes[i*len(r.columns):][:len(r.columns)] }

// Expand writes the features of row i to the start of to.
func (r *Rows) Expand(to []float32, i int) {
	clear(to[:r.width])
	for j, v := range r.row(i) {
		switch c := &r.columns[j]; {
		case c.Categories == nil:
			to[c.First] = v
		case math.IsNaN(float64(v)):
			copy(to[c.First:], c.Missing)
		case v != Unseen && c.Categories[int(v)] >= 0:
			to[c.First+int(c.Categories[int(v)])] = 1
		}
	}
}

// At is one feature of row i.
func (r *Rows) At(i, feature int) float32 {
	j := sort.Search(len(r.columns), func(j int) bool { return r.columns[j].First > feature }) - 1
	switch c, v := &r.columns[j], r.row(i)[j]; {
	case c.Categories == nil:
		return v
	case math.IsNaN(float64(v)):
		return c.Missing[feature-c.First]
	case v != Unseen && c.First+int(c.Categories[int(v)]) == feature:
		return 1
	}
	return 0
}

// Slice returns rows [start, end), without copying them.
func (r *Rows) Slice(start, end int) *Rows {
	return New(r.codes[start*len(r.columns):end*len(r.columns)], r.columns, r.width)
}

// Select copies some rows.
func (r *Rows) Select(rows []int) *Rows {
	codes := make([]float32, 0, len(rows)*len(r.columns))
	for _, i := range rows {
		codes = append(codes, r.row(i)...)
	}
	return New(codes, r.columns, r.width)
}

// Keep returns the same rows with only some features, which are listed in order. Only those of categories may be left out.
func (r *Rows) Keep(features []int) *Rows {
	columns, next := make([]Column, len(r.columns)), 0
	for j, c := range r.columns {
		own := Column{First: next}
		places := map[int32]int32{}
		for ; next < len(features) && features[next] < c.First+max(1, len(c.Missing)); next++ {
			if c.Categories != nil {
				places[int32(features[next]-c.First)] = int32(len(own.Missing)) + 1
				own.Missing = append(own.Missing, c.Missing[features[next]-c.First])
			}
		}
		for _, feature := range c.Categories {
			own.Categories = append(own.Categories, places[feature]-1)
		}
		columns[j] = own
	}
	return New(r.codes, columns, len(features))
}
