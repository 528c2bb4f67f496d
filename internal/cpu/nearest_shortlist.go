package cpu

import (
	"math"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
)

// noLimit is above every distance. A score of infinity marks a row that must not enter a shortlist.
const noLimit = math.MaxFloat32

var infinity = float32(math.Inf(1))

// leastValues is a max-heap of the k least values seen. It starts full of noLimit.
type leastValues[T float32 | float64] []T

func (h leastValues[T]) reset() {
	for i := range h {
		h[i] = noLimit
	}
}

// add offers v to the heap, and returns the k-th least value so far.
func (h leastValues[T]) add(v T) T {
	if v >= h[0] {
		return h[0]
	}
	i := 0
	for child := 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1] > h[child] {
			child++
		}
		if h[child] <= v {
			break
		}
		h[i], i = h[child], child
	}
	h[i] = v
	return h[0]
}

// shortlist holds the rows that could be among one query's k nearest. A first pass gives each row an approximate score and a bound.
// Any row that is truly at least as near has a score below that bound. So a row can be dropped unless its score is below the k-th
// least bound, which is the limit.
type shortlist struct {
	entries []listEntry
	bounds  leastValues[float32]
	limit   float32 // −∞ once the list has overflowed
	// These serve a search for one winner. likely is the place of the previous step's winner, or −1. least and next are the two least
	// scores that addRun has seen, from which some passes work out the margin.
	likely      int
	least, next float32
	margin      float64

	pruneAt, longest int
}

type listEntry struct {
	score float32
	row   int32
}

// scoreBounds turns a place in a first pass's order, and its score, into the row's number and its bound.
type scoreBounds interface {
	of(place int, score float32) (row int32, bound float32)
}

func newShortlists(count, k, longest int) []shortlist {
	const room = 16
	lists, entries, bounds := parallel.Scratch[shortlist](nil, count), parallel.Scratch[listEntry](nil, count*room), parallel.Scratch[float32](nil, count*k)
	for i := range lists {
		lists[i] = shortlist{entries: entries[i*room:][:0:room], bounds: bounds[i*k:][:k], longest: longest}
	}
	return lists
}

func (l *shortlist) reset() {
	l.bounds.reset()
	l.entries, l.limit, l.pruneAt = l.entries[:0], noLimit, 64+2*len(l.bounds)
	l.likely, l.least, l.next, l.margin = -1, noLimit, noLimit, 0
}

func (l *shortlist) overflowed() bool { return l.limit == -infinity }

// decided reports whether the scores alone give the one or two winners and their order, so that no ranking is needed.
func (l *shortlist) decided() bool {
	k := len(l.bounds)
	return len(l.entries) == k && (k == 1 || k == 2 && l.entries[1].score >= l.bounds[1])
}

// prune drops the rows whose scores are no longer below the limit.
func (l *shortlist) prune() {
	kept := 0
	for _, e := range l.entries {
		l.entries[kept] = e
		if e.score < l.limit {
			kept++
		}
	}
	l.entries, l.pruneAt = l.entries[:kept], max(l.pruneAt, 2*kept)
	if kept > l.longest {
		l.limit = -infinity
	}
}

// add appends a row, whose score must be below the limit.
func (l *shortlist) add(score float32, row int32, bound float32) {
	l.entries, l.limit = append(l.entries, listEntry{score, row}), l.bounds.add(bound)
	if len(l.entries) == l.pruneAt {
		l.prune()
	}
}

// take moves scores[i] to the list, and marks it so that it is not taken again.
func (l *shortlist) take(scores []float32, first, i int, b scoreBounds) {
	row, bound := b.of(first+i, scores[i])
	l.add(scores[i], row, bound)
	scores[i] = infinity
}

// keepLeastTwo merges the two least of some scores with those seen before.
func (l *shortlist) keepLeastTwo(least, next float32) {
	l.least, l.next = min(l.least, least), min(l.next, next, max(l.least, least))
}

// addRun offers the scores of consecutive places, starting at first. It may overwrite them.
func (l *shortlist) addRun(scores []float32, first int, b scoreBounds) {
	// For one or two winners, the least scores are taken first. Along a map the scores fall steadily, so in their own order each would
	// enter the list.
	if len(l.bounds) <= 2 {
		if i := l.likely - first; uint(i) < uint(len(scores)) && scores[i] < l.limit { // if it wins again, the cheaper Least rules out the rest
			l.keepLeastTwo(scores[i], noLimit)
			l.take(scores, first, i, b)
		}
		if l.limit < noLimit {
			if least := simd.Least(scores); least >= l.limit {
				l.next = min(l.next, least)
				return
			}
		}
		for range l.bounds {
			least, next, i := simd.LeastTwo(scores, simd.LaneNumbers)
			l.keepLeastTwo(least, next)
			if least < l.limit {
				l.take(scores, first, int(i), b)
			}
			if next >= l.limit {
				return
			}
		}
	}
	for i := simd.FirstBelow(scores, l.limit); i < len(scores); i += 1 + simd.FirstBelow(scores[i+1:], l.limit) {
		l.take(scores, first, i, b)
	}
}
