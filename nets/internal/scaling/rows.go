package scaling

import (
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
)

// Rows gives a matrix's rows with the offsets to take from them, so that one loop scales rows with
// and without remainders. It is for one goroutine.
type Rows struct {
	x       nets.Matrix
	offsets []float64
	precise []preciseFeature
	// These two are a row and its offsets, where some features are precise.
	row   []float32
	moved []float64
}

type preciseFeature struct {
	index      int
	offset     float64
	remainders []float64
}

// NewRows takes a checked matrix. Remainders count only for the scaling's precise features.
func NewRows(s *nets.Scaling, x nets.Matrix) (r Rows) {
	r.Take(s, x)
	return r
}

// Take is NewRows in r's own buffers.
func (r *Rows) Take(s *nets.Scaling, x nets.Matrix) {
	r.x, r.offsets, r.precise = x, s.Offset, r.precise[:0]
	for _, j := range s.Precise {
		if remainders := x.Remainders[j]; remainders != nil {
			r.precise = append(r.precise, preciseFeature{j, s.Offset[j], remainders})
		}
	}
	if len(r.precise) > 0 {
		r.moved, r.row = parallel.Scratch(r.moved, x.Cols), parallel.Scratch(r.row, x.Cols)
		r.offsets = r.moved[:copy(r.moved, s.Offset)]
	}
}

// Release lets go of the matrix.
func (r *Rows) Release() {
	r.x = nets.Matrix{}
	clear(r.precise)
}

// IsGap reports whether one of the matrix's values is missing.
func (r *Rows) IsGap(v float32) bool { return IsGap(r.x, v) }

// At returns what lasts until the next call. Row less offsets is the true row less the scaling's offsets.
func (r *Rows) At(i int) (row []float32, offsets []float64) {
	if len(r.precise) == 0 {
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
