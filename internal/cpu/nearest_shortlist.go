package cpu

import (
	"math"
	"math/bits"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
)

// noLimit is above every distance. A score of infinity marks a row that must not enter a shortlist.
const noLimit = math.MaxFloat32

var infinity = float32(math.Inf(1))

// shortlist holds the rows that could be among one query's k nearest. A first pass gives each row an approximate score and a bound.
// Any row that is truly at least as near has a score below that bound. So a row can be dropped unless its score is below the k-th
// least bound, which is the limit.
type shortlist struct {
	entries []keyed // each row's score and place
	bounds  leastValues[int32]
	limit   float32  // −∞ once the list has overflowed
	order   rowOrder // the first pass's
	// squareAtZero is set by the product. A row's squared distance is at least that plus twice its score.
	squareAtZero float64
	// These serve a search for one winner. likely is the place of the previous step's winner, or −1. least and next are the two least
	// scores that addRun has seen, from which some passes work out the margin.
	likely      int
	least, next float32
	margin      float32

	pruneAt, longest int
}

// scoreBounds gives the bound of the row that has some place in a first pass's order, and some score.
type scoreBounds interface {
	of(place int, score float32) float32
}

func newShortlists(count, k, longest int) []shortlist {
	const room = 16
	lists, entries, bounds := parallel.Scratch[shortlist](nil, count), parallel.Scratch[keyed](nil, count*room), parallel.Scratch[int32](nil, count*k)
	for i := range lists {
		lists[i] = shortlist{entries: entries[i*room:][:0:room], bounds: bounds[i*k:][:k], longest: longest}
	}
	return lists
}

func (l *shortlist) reset() {
	l.bounds.reset(keyOf(noLimit))
	l.entries, l.limit, l.pruneAt = l.entries[:0], noLimit, 64+2*len(l.bounds)
	l.squareAtZero = math.Inf(-1)
	l.likely, l.least, l.next, l.margin = -1, noLimit, noLimit, 0
}

func (l *shortlist) overflowed() bool { return l.limit == -infinity }

// decided reports whether the scores alone give the one or two winners and their order, so that no ranking is needed.
func (l *shortlist) decided() bool {
	k := len(l.bounds)
	return len(l.entries) == k && (k == 1 || k == 2 && l.entries[1].value() >= valueOf(l.bounds[1]))
}

// prune drops the rows whose scores are no longer below the limit.
func (l *shortlist) prune() {
	kept := 0
	for _, e := range l.entries {
		l.entries[kept] = e
		if e.value() < l.limit {
			kept++
		}
	}
	l.entries, l.pruneAt = l.entries[:kept], max(l.pruneAt, 2*kept)
	if kept > l.longest {
		l.limit = -infinity
	}
}

// take moves scores[i], which must be below the limit, to the list, and marks it so that it is not taken again.
func (l *shortlist) take(scores []float32, first, i int, b scoreBounds) {
	l.entries, l.limit = append(l.entries, newKeyed(scores[i], int32(first+i))), valueOf(l.bounds.add(keyOf(b.of(first+i, scores[i]))))
	if len(l.entries) == l.pruneAt {
		l.prune()
	}
	scores[i] = infinity
}

// row is the number of an entry's row.
func (l *shortlist) row(entry keyed) int32 { return l.order.row(int(entry.number())) }

// keepLeastTwo merges the two least of some scores with those seen before.
func (l *shortlist) keepLeastTwo(least, next float32) {
	l.least, l.next = min(l.least, least), min(l.next, next, max(l.least, least))
}

// addRun offers the scores of consecutive places, starting at first. It may overwrite them.
func (l *shortlist) addRun(scores []float32, first int, b scoreBounds) {
	const longRun = 256 // on which two light scans are faster than LeastTwo
	// For one or two winners, the least scores are taken first. Along a map the scores fall steadily, so in their own order each would
	// enter the list.
	if len(l.bounds) == 1 && l.likely < 0 && len(scores) >= longRun {
		least := simd.Least(scores)
		if least >= l.limit {
			return
		}
		l.take(scores, first, simd.FirstBelow(scores, math.Nextafter32(least, infinity)), b)
	} else if len(l.bounds) <= 2 {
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

// addHits is addRun for scores that come with a bit for each that is below the limit.
func (l *shortlist) addHits(scores []float32, hits []uint64, first int, b scoreBounds) {
	if l.likely >= 0 { // a margin needs the least of the other scores too
		l.addRun(scores, first, b)
		return
	}
	for word, set := range hits[:ceilDiv(len(scores), 64)] {
		if set == 0 {
			continue
		}
		if many, rest := bits.OnesCount64(set) > 4, scores[64*word:]; many && len(l.bounds) <= 2 {
			l.addRun(rest, first+64*word, b)
			return
		} else if many && word > 0 && len(rest) >= 64 { // the words before have lowered the limit
			set &= simd.BitsBelow(rest[:64], l.limit)
		}
		for ; set != 0; set &= set - 1 {
			if i := 64*word + bits.TrailingZeros64(set); i < len(scores) && scores[i] < l.limit {
				l.take(scores, first, i, b)
			}
		}
	}
}
