package cpu

import (
	"math"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// margins let Lloyd's steps pass over the queries whose winner cannot have changed (Hamerly, 2010).
// Each is a lower bound on how much further than its winner a query's other rows are, in Euclidean distance.
type margins []float64

// marginOf takes an upper bound on the winner's squared distance, and a lower bound on those of the others.
func marginOf(winner, others float64) float64 {
	return math.Sqrt(max(0, others))*(1-wideError) - math.Sqrt(max(0, winner))*(1+wideError)
}

func (p *productPass) setMargins(lists []shortlist) {
	for i := range lists {
		l, panel, q := &lists[i], &p.panels[i/simd.ScoreQueries], i%simd.ScoreQueries
		l.margin = marginOf(panel.mostSquare(q, l.limit), panel.leastSquare(q, l.next))
	}
}

func (r rounding) setMargins(lists []shortlist) {
	for i := range lists {
		l := &lists[i]
		l.margin = marginOf(float64(l.limit), (float64(l.next)-float64(r.floor))/float64(r.gain))
	}
}

// shrink allows for a move of the rows. By the triangle inequality, no distance changes by more than its row moved.
func (m margins) shrink(winners []kernel.Neighbor, before, after kernel.Rows) {
	losses := make([]float64, after.Len())
	var most, second float64
	for row := range losses {
		moved := math.Sqrt(wideSquaredDistance(before.Row(row), after.Row(row))) * (1 + wideError)
		losses[row], most, second = moved, max(most, moved), max(second, min(most, moved))
	}
	for row, moved := range losses {
		if moved == most {
			losses[row] += second
		} else {
			losses[row] += most
		}
	}
	for q := range m {
		m[q] -= losses[winners[q].Row]
	}
}

// unsure lists the queries whose margin is used up, in scratch space with room for all.
func (m margins) unsure(queries []int32) []int32 {
	n := 0
	for q, margin := range m {
		queries[n] = int32(q)
		if !(margin > 0) {
			n++
		}
	}
	return queries[:n]
}
