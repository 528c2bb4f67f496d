package cpu

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// index finds nearest rows in two steps. A fast first pass with a bounded error shortlists every row that could be among the nearest,
// and a ranking then orders the shortlist exactly. If a query's shortlist grows too long, the query goes on to a more precise pass,
// and finally to a ranking of all rows. The choice of pass therefore never changes a result. See docs/nearest.md.
type index struct {
	clock  *kernel.Clock
	rows   kernel.Rows
	metric kernel.Metric // Euclidean or Manhattan
	// mapOrder is set if the rows are a map's units. It orders them so that each run of side² units is a square of the lattice, except
	// at the lattice's edges.
	mapOrder func(side int) rowOrder

	asked    atomic.Int32 // counts queries up to patchQueries, to tell when building a first pass pays
	arranged lazy[arrangement]
}

// arrangement holds the first passes, each built when it is first needed, and the order in which they store the rows.
type arrangement struct {
	order   rowOrder
	maxK    int // the largest k for which order has every possible neighbour
	product lazy[product]
	tiles   lazy[tiles]
	patches lazy[patches]
	balls   lazy[balls]
}

// lazy is built when it is first needed, and then read without a lock.
type lazy[T any] struct {
	atomic.Pointer[T]
	building sync.Mutex
}

// get returns the value. It builds a new one if there is none, or if serves is not nil and rejects the present one.
func (l *lazy[T]) get(serves func(*T) bool, build func() *T) *T {
	seen := l.Load()
	if seen != nil && (serves == nil || serves(seen)) {
		return seen
	}
	l.building.Lock()
	if l.Load() == seen {
		l.Store(build())
	}
	l.building.Unlock()
	return l.get(serves, build)
}

// rowOrder lists row numbers. Nil stands for all rows in their own order.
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

func (b backend) NewIndex(rows kernel.Rows, metric kernel.Metric) (kernel.Index, error) {
	return &search{index: &index{clock: b.clock, rows: rows, metric: metric}}, nil
}

func (ix *index) Share() func() kernel.Index {
	return func() kernel.Index { return &search{index: ix} }
}

func (*index) Close() {}

// search is one goroutine's use of an index.
type search struct {
	_ parallel.Pad
	*index
	queries  []float32
	k        int
	found    []kernel.Neighbor
	rowsOnly bool    // the distances may be left out
	gaps     bool    // the queries may have missing values
	margins  margins // if set, k is 1, and found holds the previous step's winners
	pending  []int32 // the queries that have no answer yet
	// kept holds a worker for each pass from one small call to the next, so that such calls allocate nothing.
	kept struct{ balls, patches, product, tiles, ranking *worker }
	_    parallel.Pad
}

func (s *search) Nearest(ctx context.Context, queries kernel.Input[float32], k int, found []kernel.Neighbor) error {
	defer s.clock.Computing()()
	return s.run(ctx, queries.Values, k, found)
}

// firstPass fills a shortlist for each of some padded queries. It belongs to one goroutine.
type firstPass func(ctx context.Context, queries []float32, lists []shortlist)

// leastQueries is the number of queries from which building a first pass saves time.
const leastQueries = 8

func (s *search) run(ctx context.Context, queries []float32, k int, found []kernel.Neighbor) error {
	s.queries, s.k, s.found, s.pending = queries, k, found, parallel.Scratch(s.pending, len(found)/k)
	if s.margins != nil {
		s.pending = s.margins.expired(s.pending)
	} else {
		for q := range s.pending {
			s.pending[q] = int32(q)
		}
	}
	if s.asked.Load() < patchQueries {
		s.asked.Add(int32(min(len(s.pending), patchQueries)))
	}
	if s.asked.Load() >= leastQueries && s.k <= max(2, s.rows.Len()/4) {
		a := s.arrange()
		for _, pass := range [...]func(*search, context.Context, *arrangement) error{(*search).byBalls, (*search).byPatches, (*search).byProduct, (*search).byTiles} {
			if len(s.pending) == 0 {
				break
			}
			if err := pass(s, ctx, a); err != nil {
				return err
			}
		}
	}
	return s.byRanking(ctx)
}

// arrange returns an arrangement that is valid for this call's k.
func (s *search) arrange() *arrangement {
	return s.arranged.get(func(a *arrangement) bool { return s.k <= a.maxK }, func() *arrangement {
		order, maxK := arrange(s.rows, s.k)
		return &arrangement{order: order, maxK: maxK}
	})
}

// suitsProduct reports whether the product's faster scan of the rows outweighs the cost of quantising each query.
func (ix *index) suitsProduct() bool {
	return simd.Vector && ix.metric == kernel.Euclidean && ix.rows.Features >= 12 && ix.rows.Len() >= 2*tileRows && len(ix.rows.Values) >= 1<<13
}

func (s *search) byProduct(ctx context.Context, a *arrangement) error {
	if s.gaps || !s.suitsProduct() || a.product.Load() == nil && len(s.pending) < simd.ScoreQueries/2 {
		return nil
	}
	a.product.get(nil, func() *product { return newProduct(s.rows, a.order, centreOf(s.rows)) })
	return s.inGroups(ctx, a, &s.kept.product, productGroup, simd.ScoreQueries, (*search).newProductPass)
}

func (s *search) newProductPass(a *arrangement, _ int) firstPass {
	p := a.product.Load().newPass()
	return func(ctx context.Context, queries []float32, lists []shortlist) {
		p.scanAll(ctx, queries, lists)
		if s.margins != nil {
			p.setMargins(lists)
		}
	}
}

func (s *search) byTiles(ctx context.Context, a *arrangement) error {
	if a.tiles.Load() == nil && a.product.Load() != nil && len(s.pending) < leastQueries {
		return nil
	}
	a.tiles.get(nil, func() *tiles { return new(newTiles(s.rows, a.order)) })
	return s.inGroups(ctx, a, &s.kept.tiles, 32, 4, (*search).newTilePass)
}

func (s *search) newTilePass(a *arrangement, _ int) firstPass {
	t := a.tiles.Load()
	distances, bounds := t.newDistances(), directBounds{a.order, newRounding(s.rows.Features)}
	return func(ctx context.Context, queries []float32, lists []shortlist) {
		t.scan(ctx, queries, metricOf(s.metric, s.gaps), distances, func(q, first int, distances []float32) {
			lists[q].addRun(distances, first, &bounds)
		})
		if s.margins != nil {
			bounds.setMargins(lists)
		}
	}
}

// directBounds is the scoreBounds of a pass that sums distances directly from the differences.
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
	_ parallel.Pad
	*search
	over     *arrangement
	pass     firstPass
	lists    []shortlist
	gathered []float32
	ranking  ranking
	_        parallel.Pad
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
func (s *search) inGroups(ctx context.Context, a *arrangement, kept **worker, largest, step int, newPass func(s *search, a *arrangement, group int) firstPass) (err error) {
	const listEntries, few = 1 << 22, 4 // the first bounds a group's memory
	count, cost := len(s.pending), len(s.rows.Values)/8+64
	if count <= max(few, step) || parallel.Small(count, cost) {
		size := min(largest, count)
		if !(*kept).serves(a, size) {
			*kept = s.newWorker(a, newPass(s, a, size), size)
		}
		for first := 0; first < count; first += size {
			(*kept).answerGroup(ctx, s.pending[first:min(count, first+size)])
		}
		err = ctx.Err()
	} else {
		size := ceilDiv(min(largest, ceilDiv(count, 2*runtime.GOMAXPROCS(0)), listEntries/s.longestList()+1), step) * step
		err = parallel.With(ctx, ceilDiv(count, size), limits.Product(size, cost), func() *worker { return s.newWorker(a, newPass(s, a, size), size) },
			func(w *worker, g int) { w.answerGroup(ctx, s.pending[g*size:min(count, (g+1)*size)]) })
	}
	s.pending = slices.DeleteFunc(s.pending, func(q int32) bool { return q == answered })
	return err
}

// answered replaces a query's number in the pending list.
const answered = -1

func (w *worker) answerGroup(ctx context.Context, group []int32) {
	lists := w.lists[:len(group)]
	w.ranking.gaps = w.gaps
	for i, q := range group {
		lists[i].reset()
		if w.margins != nil {
			lists[i].likely = int(w.found[q].Row)
		}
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
			if w.margins != nil {
				w.margins[q] = list.margin
			}
		case list.decided():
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

// gather returns a group's queries contiguously, and copies them only if they are not consecutive.
func (w *worker) gather(group []int32) []float32 {
	if first := w.query(group[0]); int(group[len(group)-1]-group[0]) == len(group)-1 && slices.IsSorted(group) {
		return first[:len(group)*len(first)]
	}
	w.gathered = w.gathered[:0]
	for _, q := range group {
		w.gathered = append(w.gathered, w.query(q)...)
	}
	return w.gathered
}

func (s *search) byRanking(ctx context.Context) error {
	if !parallel.Small(len(s.pending), len(s.rows.Values)) {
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
	r.begin(w.query(w.pending[i]))
	for place := range order.count(w.rows) {
		r.add(order.row(place))
	}
	r.finish(w.answer(w.pending[i]))
}
