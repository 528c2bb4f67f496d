package cpu

import (
	"math"
	"sync"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// history is what k-means keeps of its rows from one step to the next, since they are the queries of every step. It changes no result.
type history struct {
	winners []int32
	// A row's margin is a lower bound on its Euclidean distance to the second-nearest centre minus that to the nearest.
	// While that is positive its winner cannot have changed, and it needs no search (Hamerly, 2010).
	margins []float32
	// first is the number of the first of these rows among all.
	first   int
	bands   *bands // nil if there are too few
	rounded *roundedRows
}

// historyBytes is what a row's winner and margin take.
const historyBytes = 8

// newHistory takes up to some bytes of memory, and is empty if the margins do not fit. The bands get what those leave, and the rounded
// rows the rest.
func newHistory(rows int, centres kernel.Rows, bytes int64) history {
	const mostRoundedBytes = 48 << 20
	left := bytes - historyBytes*int64(rows)
	if left < 0 {
		return history{}
	}
	h := history{winners: large.Make[int32](rows), margins: large.Make[float32](rows), bands: newBands(rows, centres, left)}
	if h.bands != nil {
		left -= 4 * int64(len(h.bands.floors))
	}
	h.rounded = &roundedRows{rows: rows, bytes: int(min(mostRoundedBytes, left))}
	return h
}

// part returns the history of some consecutive rows.
func (h history) part(first, count int) history {
	if h.winners == nil {
		return history{}
	}
	return history{h.winners[first:][:count], h.margins[first:][:count], first, h.bands, h.rounded}
}

// roundDown keeps a margin from rising when it is rounded to float32. Under leastMargin, float32 would lose more than that.
const roundDown, leastMargin = 1 - 0x1p-22, 0x1p-100

// marginOf gives the margin from an upper bound on the winner's squared distance, and a lower bound on every other row's.
func marginOf(winner, others float64) float32 {
	if !(others > winner && winner >= 0) {
		return 0
	}
	return float32((math.Sqrt(others)*(1-wideError) - math.Sqrt(winner)*(1+wideError)) * roundDown)
}

// margin takes the limit of a shortlist with one row, and the least distance of the others.
func (r rounding) margin(limit, next float32) float32 {
	return marginOf(float64(limit), (float64(next)-float64(r.floor))/float64(r.gain))
}

// margins takes each query's least distance and its next, and replaces the next with the margin. It is the same bound as margin's, in
// float32, for which the gains leave room.
func (r rounding) margins(next, least []float32) {
	const room = 0x1p-21
	root := math.Sqrt(float64(r.gain))
	simd.RootGaps(next, least, r.floor, float32((1-room)/root), float32((1+room)*root))
}

// movesOf gives the distance that each centre moved.
func movesOf(before, after kernel.Rows) []float64 {
	moves := make([]float64, after.Len())
	for row := range moves {
		moves[row] = math.Sqrt(wideSquaredDistance(before.Row(row), after.Row(row)))
	}
	return moves
}

// marginLosses says by how much the margins of each centre's rows fall when the centres move. By the triangle inequality, that is at most
// the distance that the centre moved, plus the furthest that any other moved.
func marginLosses(moves []float64) []float32 {
	losses := make([]float32, len(moves))
	var most, second float64
	for _, moved := range moves {
		most, second = max(most, moved), max(second, min(most, moved))
	}
	for row, moved := range moves {
		other := most
		if moved == most {
			other = second
		}
		losses[row] = float32((moved+other)/roundDown) + leastMargin
	}
	return losses
}

// expire lowers the margins, and lists the rows whose margins are gone. It writes them to rows, which has room for all.
// Inlined, its loop would run out of registers.
//
//go:noinline
func expire(margins []float32, winners []int32, losses []float32, rows []int32) []int32 {
	n := 0
	for row, winner := range winners[:len(margins)] {
		margin := (margins[row] - losses[winner]) * roundDown
		margins[row], rows[n] = margin, int32(row)
		n += int((math.Float32bits(margin) - 1 | math.Float32bits(margin)) >> 31) // 1 if it is 0 or negative, without a branch
	}
	return rows[:n]
}

// roundedRows has the first rows as the product takes them. They are of the type that is first asked for, and about a centre that
// stays the same in every step.
type roundedRows struct {
	rows, bytes int // the most that it may hold

	allocate sync.Once
	to       integerType
	words    []int32
	terms    []quantized
}

// queryRounder gives a search's queries as a quantizer rounds them, and rounds each of those in a history only once.
type queryRounder struct {
	*rounder
	search    *search
	remembers bool
}

func (s *search) newQueryRounder(z quantizer) queryRounder {
	return queryRounder{z.newRounder(), s, true}
}

func (r queryRounder) query(number int32, q *quantized) (words []int32) {
	const termBytes = 24
	h, size := &r.search.history, len(r.packed)
	kept, row := h.rounded, h.first+int(number)
	if kept == nil || !r.remembers {
		return r.round(r.search.queries.Row(int(number)), q)
	}
	kept.allocate.Do(func() {
		rows := min(kept.rows, kept.bytes/(4*size+termBytes))
		kept.to, kept.words, kept.terms = r.to, large.Make[int32](rows*size), large.Make[quantized](rows)
	})
	if kept.to != r.to || row >= len(kept.terms) {
		return r.round(r.search.queries.Row(int(number)), q)
	}
	words = kept.words[row*size:][:size]
	if kept.terms[row].scale == 0 {
		copy(words, r.round(r.search.queries.Row(int(number)), &kept.terms[row]))
	}
	*q = kept.terms[row]
	return words
}
