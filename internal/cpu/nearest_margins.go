package cpu

import (
	"math"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// margins let k-means skip the queries whose winner cannot have changed since the last step (Hamerly, 2010). A query's margin is a
// lower bound on its Euclidean distance to the second-nearest row minus that to the nearest.
type margins []float64

// marginOf gives the margin from an upper bound on the winner's squared distance, and a lower bound on every other row's.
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

// shrink lowers the margins after the rows have moved. By the triangle inequality, a margin falls by at most the distance that its
// winner moved, plus the furthest that any other row moved.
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

// expired lists the queries whose margin is no longer positive. It writes them to queries, which has room for all.
func (m margins) expired(queries []int32) []int32 {
	n := 0
	for q, margin := range m {
		queries[n] = int32(q)
		if !(margin > 0) {
			n++
		}
	}
	return queries[:n]
}
