package scaling

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// moments is the Ranges of some rows, with float64 sums of their values' differences from an origin, and of the squares of those.
type moments struct {
	Ranges
	squares []float64
	err     error // about the first value that is neither finite nor a gap
}

// momentsOf takes the number of the first row, for an error.
func momentsOf(x nets.Matrix, first int, origins []float64) *moments {
	bounds := newRunBounds(x)
	run := len(bounds.least)
	runOrigins, sums, squares := slices.Repeat(origins, run/x.Cols), make([]float64, run), make([]float64, run)
	for values := range slices.Chunk(x.Values, run) {
		bounds.add(values)
		done := len(values) &^ 3
		simd.AddMoments(values[:done], runOrigins, sums, squares)
		for lane := done; lane < len(values); lane++ {
			addMoment(&sums[lane], &squares[lane], float64(values[lane])-runOrigins[lane])
		}
	}
	m := &moments{Ranges: bounds.ranges(x), squares: make([]float64, x.Cols)}
	clear(m.Sums)
	for start := 0; start < run; start += x.Cols {
		floats.Add(m.Sums, sums[start:][:x.Cols])
		floats.Add(m.squares, squares[start:][:x.Cols])
	}
	if floats.HasNaN(m.squares) || floats.Max(m.squares) > math.MaxFloat64 {
		m.passOverGaps(x, first, origins)
	}
	return m
}

func addMoment(sum, squares *float64, difference float64) {
	*sum += difference
	*squares += float64(difference * difference) // the conversion forbids fusing, which only some processors do
}

// passOverGaps describes again, value by value, the features that have one that is not finite.
func (m *moments) passOverGaps(x nets.Matrix, first int, origins []float64) {
	var spoilt []int
	for j, squares := range m.squares {
		if !(squares <= math.MaxFloat64) {
			spoilt = append(spoilt, j)
			m.Least[j], m.Greatest[j], m.Sums[j], m.squares[j], m.Counts[j] = infinity, -infinity, 0, 0, 0
		}
	}
	for i := range x.Rows {
		row := x.Row(i)
		for _, j := range spoilt {
			switch v := row[j]; {
			case scaler.Finite(v):
				m.Least[j], m.Greatest[j], m.Counts[j] = min(m.Least[j], v), max(m.Greatest[j], v), m.Counts[j]+1
				addMoment(&m.Sums[j], &m.squares[j], float64(v)-origins[j])
			case !isGap(x, v):
				m.err = scaler.NotFinite(first+i, j, v)
				return
			}
		}
	}
}

// add takes in the rows that follow.
func (m *moments) add(more *moments) {
	m.Ranges.add(&more.Ranges)
	floats.Add(m.squares, more.squares)
	m.err = cmp.Or(m.err, more.err)
}
