package cpu

import (
	"context"
	"runtime"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// firstPass fills a shortlist for each of a group of queries. It belongs to one goroutine.
type firstPass func(ctx context.Context, group []int32, lists []shortlist)

// worker is one goroutine's scratch space for groups of queries.
type worker struct {
	_ parallel.Pad
	*search
	over    *arrangement
	pass    firstPass
	lists   []shortlist
	ranking ranking
	_       parallel.Pad
}

func (s *search) newWorker(over *arrangement, pass firstPass, group int) *worker {
	return &worker{search: s, over: over, pass: pass, lists: newShortlists(group, s.k, s.longestList()), ranking: newRanking(s.rows, s.metric, s.k)}
}

// serves reports whether w, which may be nil, can be reused for groups of this size.
func (w *worker) serves(over *arrangement, group int) bool {
	return w != nil && w.over == over && len(w.lists) >= group && len(w.ranking.least) == w.k
}

// longestList is the length at which a shortlist is abandoned, because ranking it would take about as long as another pass.
func (s *search) longestList() int { return 4*s.k + 256 + s.rows.Len()/32 }

// inGroups runs a first pass over the pending queries, and removes those that it answers. A group has at most largest queries. In a
// parallel search its size is a multiple of step.
func (s *search) inGroups(ctx context.Context, a *arrangement, kept **worker, largest, step int, newPass func(s *search, a *arrangement) firstPass) (err error) {
	const listEntries, few = 1 << 22, 4 // the first bounds a group's memory
	count, cost := len(s.pending), len(s.rows.Values)/8+64
	if s.serial || count <= max(few, step) || parallel.Small(count, cost) {
		size := min(largest, count)
		if !(*kept).serves(a, size) {
			*kept = s.newWorker(a, newPass(s, a), size)
		}
		for first := 0; first < count; first += size {
			(*kept).answerGroup(ctx, s.pending[first:min(count, first+size)])
		}
		err = ctx.Err()
	} else {
		size := ceilDiv(min(largest, ceilDiv(count, 2*runtime.GOMAXPROCS(0)), listEntries/s.longestList()+1), step) * step
		err = parallel.With(ctx, ceilDiv(count, size), limits.Product(size, cost), func() *worker { return s.newWorker(a, newPass(s, a), size) },
			func(w *worker, g int) { w.answerGroup(ctx, s.pending[g*size:min(count, (g+1)*size)]) })
	}
	s.dropAnswered()
	return err
}

func (w *worker) answerGroup(ctx context.Context, group []int32) {
	lists, margins := w.lists[:len(group)], w.history.margins
	w.ranking.gaps = w.gaps
	for i, q := range group {
		lists[i].reset()
		if margins != nil {
			lists[i].likely = int(w.winners[q])
		}
	}
	w.pass(ctx, group, lists)
	if ctx.Err() != nil {
		return
	}
	for i, q := range group {
		list, x := &lists[i], w.queries.Row(int(q))
		list.prune()
		switch {
		case list.overflowed():
			continue
		case w.winners != nil && len(list.entries) == 1:
			w.winners[q] = list.row(list.entries[0])
			if margins != nil {
				margins[q] = list.margin
			}
		case list.decided():
			for rank, e := range list.entries {
				w.found[int(q)*w.k+rank] = w.ranking.neighbor(x, list.row(e))
			}
		default:
			w.ranking.begin(x)
			w.ranking.addList(list)
			w.finishRanking(q)
		}
		group[i] = answered
	}
}

func (s *search) byRanking(ctx context.Context) error {
	if !s.serial && !parallel.Small(len(s.pending), len(s.rows.Values)) {
		return parallel.With(ctx, len(s.pending), len(s.rows.Values), func() *worker { return s.newWorker(nil, nil, 0) }, (*worker).rankAll)
	}
	for i := range s.pending {
		if !s.kept.ranking.serves(nil, 0) {
			s.kept.ranking = s.newWorker(nil, nil, 0)
		}
		s.kept.ranking.rankAll(i)
	}
	return ctx.Err()
}

// rankAll answers one of the pending queries without a first pass.
func (w *worker) rankAll(i int) {
	var order rowOrder
	if a := w.arranged.Load(); a != nil && w.k <= a.maxK {
		order = a.order
	}
	r := &w.ranking
	r.gaps = w.gaps
	r.begin(w.queries.Row(int(w.pending[i])))
	for place := range order.count(w.rows) {
		r.add(order.row(place))
	}
	w.finishRanking(w.pending[i])
}

// finishRanking gives a query the answer of the worker's ranking.
func (w *worker) finishRanking(q int32) {
	if w.winners == nil {
		w.ranking.finish(w.found[int(q)*w.k:][:w.k])
		return
	}
	var nearest [1]kernel.Neighbor
	w.ranking.finish(nearest[:])
	w.winners[q] = nearest[0].Row
}
