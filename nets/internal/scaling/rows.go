package scaling

import (
	"slices"

	"github.com/vkann/vkann/nets"
)

// Rows gives a matrix's rows with the offsets to take from them, so that one loop scales rows with
// and without remainders. It is for one goroutine.
type Rows struct {
	x       nets.Matrix
	offsets []float64
	precise []preciseFeature
	row     []float32
}

type preciseFeature struct {
	index      int
	offset     float64
	remainders []float64
}

// NewRows takes a checked matrix. Remainders count only for the scaling's precise features.
func NewRows(s *nets.Scaling, x nets.Matrix) Rows {
	r := Rows{x: x, offsets: s.Offset}
	for _, j := range s.Precise {
		if remainders := x.Remainders[j]; remainders != nil {
			r.precise = append(r.precise, preciseFeature{j, s.Offset[j], remainders})
		}
	}
	if r.precise != nil {
		r.offsets, r.row = slices.Clone(s.Offset), make([]float32, x.Cols)
	}
	return r
}

// At returns what lasts until the next call. Row less offsets is the true row less the scaling's offsets.
func (r *Rows) At(i int) (row []float32, offsets []float64) {
	if r.precise == nil {
		return r.x.Row(i), r.offsets
	}
	copy(r.row, r.x.Row(i))
	for _, f := range r.precise {
		if v := r.row[f.index]; Finite(v) {
			r.row[f.index], r.offsets[f.index] = 0, f.offset-float64(v)-f.remainders[i]
		}
	}
	return r.row, r.offsets
}

// Fill puts means in a row's gaps, and counts them.
func Fill(x nets.Matrix, row int, means []float32, meanRemainders map[int]float64) (filled int) {
	for j, v := range x.Row(row) {
		if Finite(v) {
			continue
		}
		x.Row(row)[j], filled = means[j], filled+1
		if remainders := x.Remainders[j]; remainders != nil {
			remainders[row] = meanRemainders[j]
		}
	}
	return filled
}
