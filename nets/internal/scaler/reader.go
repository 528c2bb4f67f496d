package scaler

import (
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/onehot"
	"github.com/vkann/vkann/nets/transform"
)

// Scaling has the fields of a nets.Scaling. Unit says that its method divides each row by its length.
type Scaling struct {
	Offset, Span []float64
	Precise      []int
	Constants    map[int]float64
	Transforms   []transform.Transform
	Unit         bool

	// These are as prepared lists them. A feature with a transform is only in the second.
	constants   []kernel.Constant
	transformed []transformed
}

// prepared returns the scaling as a reader and a device take it. A float32 cannot hold a precise constant, so the
// rest of that is moved into its offset, and it needs no remainders.
func (s Scaling) prepared() Scaling {
	if len(s.Constants) > 0 {
		s.Offset = slices.Clone(s.Offset)
		s.Precise = slices.DeleteFunc(slices.Clone(s.Precise), func(j int) bool {
			_, constant := s.Constants[j]
			return constant
		})
	}
	for _, j := range slices.Sorted(maps.Keys(s.Constants)) {
		if transform.At(s.Transforms, j).Function == transform.None {
			s.constants = append(s.constants, kernel.Constant{Feature: j, Value: float32(s.Constants[j])})
			s.Offset[j] -= precision.Remainder(s.Constants[j])
		}
	}
	s.transformed = s.listTransformed()
	return s
}

// holdConstants puts each constant's value in a copy of a row. A gap or a bad value stays what it is.
func (s *Scaling) holdConstants(row []float32) {
	for _, c := range s.constants {
		if Finite(row[c.Feature]) {
			row[c.Feature] = c.Value
		}
	}
}

// Matrix has the fields of a nets.Matrix that is in memory, is well formed and has the scaling's features.
type Matrix struct {
	Cols       int
	Values     []float32
	Remainders map[int][]float64
	Gaps       bool
	// Coded, if set, has the rows in place of Values. It is only for a [Buffer].
	Coded *onehot.Rows
}

// RowSubset names Count rows of a matrix: those of a list, or else consecutive ones.
type RowSubset struct {
	Count int
	first int
	list  []int
}

// RowRange names count rows from first on.
func RowRange(first, count int) RowSubset { return RowSubset{Count: count, first: first} }

// RowList names the rows of a list, in its order.
func RowList(rows []int) RowSubset { return RowSubset{Count: len(rows), list: rows} }

// Row is the subset's row i, as a row of the matrix.
func (s RowSubset) Row(i int) int {
	if s.list != nil {
		return s.list[i]
	}
	return s.first + i
}

// part returns count of the rows, from first on.
func (s RowSubset) part(first, count int) RowSubset {
	if s.list != nil {
		return RowList(s.list[first:][:count])
	}
	return RowRange(s.first+first, count)
}

// reader is the step between a matrix and the formula. Whatever must happen to a column's values before they are
// scaled belongs in read, and plain must then be false. It is for one goroutine.
type reader struct {
	scaling    *Scaling
	x          Matrix
	remainders [][]float64 // of each precise feature, or nil where x has none
	// These are scratch space.
	row, run, expanded []float32
	offsets, wide      []float64
}

func (r *reader) open(s *Scaling, x Matrix) {
	r.scaling, r.x, r.remainders = s, x, r.remainders[:0]
	for k := 0; k < len(s.Precise) && len(x.Remainders) > 0; k++ {
		r.remainders = append(r.remainders, x.Remainders[s.Precise[k]])
	}
	if r.movesOffsets() {
		r.offsets = parallel.Scratch(r.offsets, x.Cols)
		copy(r.offsets, s.Offset)
	}
}

// given returns row i as the matrix has it. A coded one lasts until the next call.
func (r *reader) given(i int) []float32 {
	if r.x.Coded == nil {
		return r.x.Values[i*r.x.Cols:][:r.x.Cols]
	}
	r.expanded = parallel.Scratch(r.expanded, r.x.Cols)
	r.x.Coded.Expand(r.expanded, i)
	return r.expanded
}

// movesOffsets reports whether each row has offsets of its own.
func (r *reader) movesOffsets() bool { return len(r.remainders) > 0 || len(r.scaling.transformed) > 0 }

// close lets go of the caller's matrix.
func (r *reader) close() {
	r.x = Matrix{}
	clear(r.remainders)
}

// read gives the formula's arguments for row i, which last until the next call. A float32 cannot hold a precise feature's
// value, so that is moved into its float64 offset: the difference of the two is the same.
func (r *reader) read(i int) (row []float32, offsets []float64, gain float64) {
	row, offsets, gain = r.given(i), r.scaling.Offset, 1
	if r.movesOffsets() || len(r.scaling.constants) > 0 {
		r.row = append(r.row[:0], row...)
		row = r.row
		r.scaling.holdConstants(row)
	}
	if r.movesOffsets() {
		offsets = r.offsets
	}
	for k, remainders := range r.remainders {
		j := r.scaling.Precise[k]
		if remainders != nil && Finite(row[j]) {
			row[j], offsets[j] = 0, r.scaling.Offset[j]-float64(row[j])-remainders[i]
		}
	}
	if len(r.scaling.transformed) > 0 {
		r.transform(i, row, offsets)
	}
	if r.scaling.Unit {
		gain = unitGain(row)
	}
	return row, offsets, gain
}

// unitGain is one over the row's length. A gap counts as the root mean square of the other values.
func unitGain(row []float32) float64 {
	squares, present := 0.0, 0
	for _, v := range row {
		if !math.IsNaN(float64(v)) {
			squares, present = squares+float64(v)*float64(v), present+1
		}
	}
	if squares > 0 && !math.IsInf(squares, 0) {
		return 1 / math.Sqrt(squares*(float64(len(row))/float64(present)))
	}
	return 1
}

// plain reports whether read would give every row without gaps, and with the scaling's own offsets and a gain of 1.
func (r *reader) plain() bool { return !r.movesOffsets() && !r.scaling.Unit && !r.x.Gaps }

// readRun gives rows [start, end) of a subset of plain rows, each padded with zeros to a stride.
func (r *reader) readRun(rows RowSubset, start, end, stride int) []float32 {
	if rows.list == nil && r.x.Coded == nil && stride == r.x.Cols && len(r.scaling.constants) == 0 {
		return r.x.Values[rows.Row(start)*stride : rows.Row(end)*stride]
	}
	r.run = parallel.Scratch(r.run, (end-start)*stride)
	for i := start; i < end; i++ {
		copy(r.run[(i-start)*stride:], r.given(rows.Row(i)))
		r.scaling.holdConstants(r.run[(i-start)*stride:])
	}
	return r.run
}

// Apply scales all of x, without padding. It checks nothing: a NaN stays one, and a value outside its domain becomes an infinity.
func Apply(s Scaling, x Matrix) []float32 {
	var r reader
	s = s.prepared()
	r.open(&s, x)
	scaled := make([]float32, len(x.Values))
	for i := range len(x.Values) / x.Cols {
		row, offsets, gain := r.read(i)
		for j, v := range row {
			scaled[i*x.Cols+j] = float32(simd.ScaleValue(float64(v), offsets[j], s.Span[j], gain))
		}
	}
	return scaled
}

// Scale maps one value, such as a regression's target.
func Scale(v, offset, span float64) float64 { return simd.ScaleValue(v, offset, span, 1) }

// Unscale maps a scaled value back to the data's units. It cannot undo the gain of unit scaling.
func Unscale(v, offset, span float64) float64 { return offset + v*span }
