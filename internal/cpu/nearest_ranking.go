package cpu

import (
	"cmp"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// ranking orders rows by their distance from one query. It sums in float64, and compares exactly where two sums are too close to
// order.
type ranking struct {
	rows   kernel.Rows
	metric kernel.Metric
	gaps   bool    // the queries may have missing values
	gain   float64 // the largest ratio between two sums that rounding alone can cause

	x       []float32
	entries []rankEntry
	least   leastValues[int64] // the bits of sums, which are in the same order
	limit   float64

	ties       []tie
	parts      []float64 // of all the ties' sums
	difference expansion
}

type rankEntry struct {
	sum float64 // Σ(x − w)², or Σ|x − w|
	row int32
}

type tie struct {
	rankEntry
	exact expansion
}

func newRanking(rows kernel.Rows, metric kernel.Metric, k int) ranking {
	return ranking{rows: rows, metric: metric, gain: 1 + 3*float64(rows.Features+4)*0x1p-53,
		least: parallel.Scratch[int64](nil, k), entries: parallel.Scratch[rankEntry](nil, 2*k)}
}

func (r *ranking) begin(query []float32) {
	r.least.reset(int64(math.Float64bits(noLimit)))
	r.x, r.entries, r.limit = query[:r.rows.Features], r.entries[:0], math.Inf(1)
}

func (r *ranking) add(row int32) {
	if sum := r.sum(r.x, row); sum <= r.limit {
		r.entries, r.limit = append(r.entries, rankEntry{sum, row}), math.Float64frombits(uint64(r.least.add(int64(math.Float64bits(sum)))))*r.gain
	}
}

// addList takes the place of add, for all the rows of a pruned shortlist. It sums the k with the least scores first, since their
// distances rule out more of the others than their bounds did.
func (r *ranking) addList(list *shortlist) {
	k := len(r.least)
	selectLeast(list.entries, k)
	r.addEntries(list, list.entries[:k])
	r.limit = 0
	for _, e := range r.entries {
		r.limit = max(r.limit, e.sum*r.gain)
	}
	r.addEntries(list, slices.DeleteFunc(list.entries[k:], func(e keyed) bool { return list.squareAtZero+2*float64(e.value()) > r.limit }))
}

// addEntries asks for rows well before it sums them, since they lie anywhere in memory.
func (r *ranking) addEntries(list *shortlist, entries []keyed) {
	const valuesAhead = 1 << 10
	start, ahead := len(r.entries), max(1, valuesAhead/r.rows.Features)
	for _, e := range entries {
		r.entries = append(r.entries, rankEntry{row: list.row(e)})
	}
	added := r.entries[start:]
	for i, fetched := 0, 0; i < len(added); i++ {
		for ; fetched < len(added) && fetched <= i+ahead; fetched++ {
			simd.Prefetch(r.rows.Row(int(added[fetched].row)))
		}
		added[i].sum = r.sum(r.x, added[i].row)
	}
}

func (r *ranking) sum(x []float32, row int32) (sum float64) {
	w := r.rows.Row(int(row))
	if r.metric == kernel.Euclidean && !r.gaps {
		return wideSquaredDistance(w, x)
	}
	present := 0
	for i, v := range w {
		if x[i] == kernel.Gap {
			continue
		}
		term := math.Abs(float64(v) - float64(x[i]))
		if r.metric == kernel.Euclidean {
			term *= term
		}
		sum, present = sum+term, present+1
	}
	return sum * (float64(len(w)) / float64(present))
}

// neighbor is for a row whose rank is known.
func (r *ranking) neighbor(x []float32, row int32) kernel.Neighbor {
	return kernel.Neighbor{Distance: r.distance(r.sum(x, row)), Row: row}
}

func (r *ranking) distance(sum float64) float32 {
	if r.metric == kernel.Euclidean {
		return float32(math.Sqrt(sum))
	}
	return float32(sum)
}

func wideSquaredDistance(x, w []float32) (sum float64) {
	const shortest = 8 // below this length, calling the vector routine costs more than it saves
	done := 0
	if len(x) >= shortest {
		done = len(x) &^ 3
		sum = simd.WideSquaredDistance(x[:done], w)
	}
	for i := done; i < len(x); i++ {
		d := float64(x[i]) - float64(w[i])
		sum += d * d
	}
	return sum
}

// finish fills found with the k nearest of the rows that were added.
func (r *ranking) finish(found []kernel.Neighbor) {
	near := r.entries[:0]
	for _, e := range r.entries {
		if e.sum <= r.limit {
			near = append(near, e)
		}
	}
	sortEntries(near)
	for i := range found { // before near-ties are reordered, so that the reported distances stay sorted
		found[i].Distance = r.distance(near[i].sum)
	}
	for first, end := 0, 1; first < len(found); first, end = end, end+1 {
		for end < len(near) && near[end].sum <= near[end-1].sum*r.gain {
			end++
		}
		if end > first+1 {
			r.sortExactly(near[first:end])
		}
	}
	for i := range found {
		found[i].Row = near[i].row
	}
}

// sortEntries orders them by sum, and then by row. A few take less time by insertion than in calls of a comparison.
func sortEntries(entries []rankEntry) {
	const few = 32
	if len(entries) > few {
		slices.SortFunc(entries, func(a, b rankEntry) int { return cmp.Or(cmp.Compare(a.sum, b.sum), int(a.row-b.row)) })
		return
	}
	for i, e := range entries {
		for ; i > 0 && (e.sum < entries[i-1].sum || e.sum == entries[i-1].sum && e.row < entries[i-1].row); i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}

func (r *ranking) sortExactly(entries []rankEntry) {
	first := r.rows.Row(int(entries[0].row))
	if !slices.ContainsFunc(entries[1:], func(e rankEntry) bool { return !slices.Equal(r.rows.Row(int(e.row)), first) }) {
		return // copies of one row have one sum, and are in order
	}
	r.ties, r.parts = r.ties[:0], r.parts[:0]
	for _, e := range entries {
		start := len(r.parts)
		r.parts = append(r.parts, r.excess(r.rows.Row(int(e.row)), first)...)
		r.ties = append(r.ties, tie{e, r.parts[start:]})
	}
	slices.SortFunc(r.ties, func(a, b tie) int {
		r.difference = append(r.difference[:0], a.exact...)
		for _, part := range b.exact {
			r.difference = r.difference.plus(-part)
		}
		return cmp.Or(r.difference.sign(), int(a.row-b.row))
	})
	for i, t := range r.ties {
		entries[i] = t.rankEntry
	}
}

// excess returns w's sum minus base's, exactly. Each term is a float32 or a product of two, which a float64 holds without rounding.
func (r *ranking) excess(w, base []float32) expansion {
	e := r.difference[:0]
	for i, v := range r.x {
		x, a, b := float64(v), float64(w[i]), float64(base[i])
		switch {
		case a == b, v == kernel.Gap:
		case r.metric == kernel.Manhattan:
			e = e.plus(max(a, x)).plus(-min(a, x)).plus(-max(b, x)).plus(min(b, x))
		default:
			e = e.plus(a * a).plus(-b * b).plus(-2 * a * x).plus(2 * b * x)
		}
	}
	r.difference = e
	return e
}

// expansion is an exact sum, held as nonzero float64 parts that do not overlap, from the smallest to the largest (Shewchuk, 1997).
type expansion []float64

// plus returns e + v, and reuses e's memory.
func (e expansion) plus(v float64) expansion {
	kept := e[:0]
	for _, part := range e {
		sum := v + part
		taken := sum - v
		if lost := (v - (sum - taken)) + (part - taken); lost != 0 {
			kept = append(kept, lost)
		}
		v = sum
	}
	if v != 0 {
		kept = append(kept, v)
	}
	return kept
}

func (e expansion) sign() int {
	if len(e) == 0 {
		return 0
	}
	return cmp.Compare(e[len(e)-1], 0)
}
