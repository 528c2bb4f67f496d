package cpu

import (
	"context"
	"runtime"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// index finds nearest rows in two steps. A first pass, whose error is bounded, puts on a shortlist every row that could
// be among the nearest, and a ranking orders those exactly. A query whose list grows too long goes on to a more
// precise pass, and at last to a ranking of all rows. So the choice of pass never changes a result.
type index struct {
	rows   kernel.Rows
	metric kernel.Metric // Euclidean or Manhattan
	// mapOrder is set for a map. It lists the units so that those in each run of tileRows are neighbours.
	mapOrder func() rowOrder

	asked int // queries so far
	// The rest is built when it is first needed.
	order    rowOrder // the rows that the first passes hold
	enoughK  int      // the largest k that they serve
	product  *product
	tiles    *tiles
	patches  *patches
	tooLoose bool // the patches ruled out too few rows
}

// rowOrder lists some rows. Nil stands for all of them, as they come.
type rowOrder []int32

func (o rowOrder) row(place int) int32 {
	if o == nil {
		return int32(place)
	}
	return o[place]
}

func (o rowOrder) count(rows kernel.Rows) int {
	if o == nil {
		return rows.Len()
	}
	return len(o)
}

func (backend) NewIndex(rows kernel.Rows) (kernel.Index, error) { return &index{rows: rows}, nil }

func (*index) Close() {}

func (ix *index) Nearest(ctx context.Context, queries []float32, k int, found []kernel.Neighbor) error {
	defer kernel.Computing(ctx)()
	return (&search{index: ix, queries: queries, k: k, found: found}).run(ctx)
}

// search is one call's work.
type search struct {
	*index
	queries  []float32
	k        int
	found    []kernel.Neighbor
	rowsOnly bool    // the distances may be left out
	gaps     bool    // the queries may have some
	pending  []int32 // the queries that have no answer yet
}

// firstPass fills a shortlist for each of some padded queries. It belongs to one goroutine.
type firstPass func(ctx context.Context, queries []float32, lists []shortlist)

// leastQueries is how many repay building a first pass.
const leastQueries = 8

func (s *search) run(ctx context.Context) error {
	s.pending = make([]int32, len(s.found)/s.k)
	for q := range s.pending {
		s.pending[q] = int32(q)
	}
	s.asked += len(s.pending)
	if s.asked >= leastQueries && s.k <= max(2, s.rows.Len()/4) {
		for _, pass := range []func(context.Context) error{s.byPatches, s.byProduct, s.byTiles} {
			if len(s.pending) == 0 {
				return ctx.Err()
			}
			if err := pass(ctx); err != nil {
				return err
			}
		}
	}
	return s.byRanking(ctx)
}

// arrange chooses the rows that the first passes hold.
func (s *search) arrange() {
	if s.k > s.enoughK {
		s.order, s.enoughK = arrange(s.rows, s.k)
		s.product, s.tiles, s.patches = nil, nil, nil
	}
}

// suitsProduct reports whether the product saves more on the rows than it spends on each query.
func (ix *index) suitsProduct() bool {
	return simd.Vector && ix.metric == kernel.Euclidean && ix.rows.Features >= 12 && ix.rows.Len() >= 2*tileRows && len(ix.rows.Values) >= 1<<13
}

func (s *search) byProduct(ctx context.Context) error {
	if s.gaps || !s.suitsProduct() || s.product == nil && len(s.pending) < simd.ScoreQueries/2 {
		return nil
	}
	s.arrange()
	if s.product == nil {
		s.product = newProduct(s.rows, s.order)
	}
	return s.inGroups(ctx, 32*simd.ScoreQueries, simd.ScoreQueries, s.product.newPass)
}

func (s *search) byTiles(ctx context.Context) error {
	if s.tiles == nil && s.product != nil && len(s.pending) < leastQueries {
		return nil
	}
	s.arrange()
	if s.tiles == nil {
		s.tiles = new(newTiles(s.rows, s.order))
	}
	return s.inGroups(ctx, 32, 4, func() firstPass {
		distances, bounds := s.tiles.newDistances(), directBounds{s.order, newRounding(s.rows.Features)}
		return func(ctx context.Context, queries []float32, lists []shortlist) {
			s.tiles.scan(ctx, queries, metricOf(s.metric, s.gaps), distances, func(q, first int, distances []float32) {
				lists[q].addRun(distances, first, &bounds)
			})
		}
	})
}

// directBounds is for distances from the differences themselves.
type directBounds struct {
	rowOrder
	rounding
}

func (b *directBounds) of(place int, distance float32) (int32, float32) {
	return b.row(place), b.above(distance)
}

func (s *search) query(q int32) []float32 {
	stride := kernel.Stride(s.rows.Features)
	return s.queries[int(q)*stride:][:stride]
}

func (s *search) answer(q int32) []kernel.Neighbor { return s.found[int(q)*s.k:][:s.k] }

// worker is one goroutine's scratch space for groups of queries.
type worker struct {
	*search
	pass     firstPass
	lists    []shortlist
	gathered []float32
	ranking  ranking
}

func (s *search) newWorker(pass firstPass, group int) *worker {
	return &worker{search: s, pass: pass, lists: newShortlists(group, s.k, s.longestList()), ranking: s.newRanking()}
}

func (s *search) newRanking() ranking {
	r := newRanking(s.rows, s.metric, s.k)
	r.gaps = s.gaps
	return r
}

// longestList is the length at which ranking a list would take about as long as another pass.
func (s *search) longestList() int { return 4*s.k + 256 + s.rows.Len()/32 }

// inGroups answers what it can of the pending queries, in groups of up to most that are a multiple of step.
func (s *search) inGroups(ctx context.Context, most, step int, newPass func() firstPass) error {
	const listEntries = 1 << 22 // bounds a group's memory
	size := min(most, ceilDiv(len(s.pending), 2*runtime.GOMAXPROCS(0)), listEntries/s.longestList()+1)
	size = ceilDiv(max(1, size), step) * step
	err := parallel.With(ctx, ceilDiv(len(s.pending), size), size*(len(s.rows.Values)/8+64), func() *worker { return s.newWorker(newPass(), size) },
		func(w *worker, g int) { w.answerGroup(ctx, s.pending[g*size:min(len(s.pending), (g+1)*size)]) })
	s.pending = slices.DeleteFunc(s.pending, func(q int32) bool { return q == answered })
	return err
}

// answered takes a query's place among the pending ones.
const answered = -1

func (w *worker) answerGroup(ctx context.Context, group []int32) {
	lists := w.lists[:len(group)]
	for i := range lists {
		lists[i].reset()
	}
	w.pass(ctx, w.gather(group), lists)
	if ctx.Err() != nil {
		return
	}
	for i, q := range group {
		list := &lists[i]
		list.prune()
		switch {
		case list.overflowed():
			continue
		case w.rowsOnly && len(list.entries) == 1:
			w.answer(q)[0].Row = list.entries[0].row
		case list.settled():
			for rank, e := range list.entries {
				w.answer(q)[rank] = kernel.Neighbor{Distance: w.ranking.distance(w.ranking.sum(w.query(q), e.row)), Row: e.row}
			}
		default:
			w.ranking.begin(w.query(q))
			for _, e := range list.entries {
				w.ranking.add(e.row)
			}
			w.ranking.finish(w.answer(q))
		}
		group[i] = answered
	}
}

// gather puts the queries of a rising list next to each other.
func (w *worker) gather(group []int32) []float32 {
	if first := w.query(group[0]); int(group[len(group)-1]-group[0]) == len(group)-1 {
		return first[:len(group)*len(first)]
	}
	w.gathered = w.gathered[:0]
	for _, q := range group {
		w.gathered = append(w.gathered, w.query(q)...)
	}
	return w.gathered
}

func (s *search) byRanking(ctx context.Context) error {
	order := s.order
	if s.k > s.enoughK {
		order = nil
	}
	return parallel.With(ctx, len(s.pending), len(s.rows.Values), func() *ranking { return new(s.newRanking()) }, func(r *ranking, i int) {
		r.begin(s.query(s.pending[i]))
		for place := range order.count(s.rows) {
			r.add(order.row(place))
		}
		r.finish(s.answer(s.pending[i]))
	})
}
