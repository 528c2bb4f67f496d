package cpu

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/parallel"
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

	asked    atomic.Int32    // counts the first queries, to tell when building a first pass pays
	centre   lazy[[]float32] // about which the products round
	arranged lazy[arrangement]
}

// arrangement holds the first passes, each built when it is first needed, and the order in which they store the rows.
type arrangement struct {
	order         rowOrder
	maxK          int // the largest k for which order has every possible neighbour
	bytes, int16s lazy[product]
	banded        lazy[product] // in the order of a history's bands
	broadcastRows lazy[broadcastRows]
	winnerSavings atomic.Int64 // of the winner pass so far, in queries
	tiles         lazy[tiles]
	tree          lazy[tree]
	balls         lazy[balls]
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

// listed returns a copy that is not nil.
func (o rowOrder) listed(rows kernel.Rows) rowOrder {
	list := make(rowOrder, o.count(rows))
	for place := range list {
		list[place] = o.row(place)
	}
	return list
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
	queries kernel.Rows
	k       int
	// The answers go to found or, in a search for one winner without its distance, to winners.
	found   []kernel.Neighbor
	winners []int32
	gaps    bool    // the queries may have missing values
	history history // of these queries, if they are k-means' rows; it then has the winners
	serial  bool    // the caller keeps the other cores busy
	pending []int32 // the queries that have no answer yet
	// kept holds a worker for each pass from one small call to the next, so that such calls allocate nothing.
	kept struct {
		balls, tree, bands, bytes, int16s, tiles, ranking *worker
		winner                                            *winnerPass
	}
	_ parallel.Pad
}

func (s *search) Nearest(ctx context.Context, queries kernel.Input[float32], k int, found []kernel.Neighbor) error {
	defer s.clock.Computing()()
	return s.findNeighbors(ctx, queries.Values, k, found)
}

func (s *search) findNeighbors(ctx context.Context, queries []float32, k int, found []kernel.Neighbor) error {
	s.k, s.found, s.winners, s.history = k, found, nil, history{}
	s.listAll(len(found) / k)
	return s.run(ctx, queries)
}

// findWinners gives each query's nearest row, without its distance.
func (s *search) findWinners(ctx context.Context, queries []float32, winners []int32) error {
	s.k, s.found, s.winners, s.history = 1, nil, winners, history{}
	s.listAll(len(winners))
	return s.run(ctx, queries)
}

// updateWinners is findWinners for queries with a history. losses has what the margins of each row's queries have lost since.
func (s *search) updateWinners(ctx context.Context, queries []float32, h history, losses []float32) error {
	s.k, s.found, s.winners, s.history = 1, nil, h.winners, h
	s.pending = expire(h.margins, h.winners, losses, parallel.Scratch(s.pending, len(h.winners)))
	return s.run(ctx, queries)
}

func (s *search) listAll(queries int) {
	s.pending = parallel.Scratch(s.pending, queries)
	for q := range s.pending {
		s.pending[q] = int32(q)
	}
}

// leastQueries is the number of queries from which building a first pass saves time. No pass waits for more than mostCountedQueries.
const leastQueries, mostCountedQueries = 8, 1 << 15

// run answers the pending queries. Each first pass that suits them answers those that it can.
func (s *search) run(ctx context.Context, queries []float32) error {
	s.queries = kernel.Rows{Values: queries, Features: s.rows.Features, Stride: kernel.Stride(s.rows.Features)}
	if s.asked.Load() < mostCountedQueries {
		s.asked.Add(int32(min(len(s.pending), mostCountedQueries)))
	}
	if s.asked.Load() >= leastQueries && s.k <= max(2, s.rows.Len()/4) {
		a := s.arrange()
		for _, pass := range [...]func(*search, context.Context, *arrangement) error{
			(*search).byBalls, (*search).byTree, (*search).byBands, (*search).byBytes, (*search).byWinnerPass, (*search).byInt16s, (*search).byTiles,
		} {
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

// sampleOfPending copies up to n of the pending queries' numbers, evenly spaced, for the trial of a pass.
func (s *search) sampleOfPending(n int) []int32 {
	sample := make([]int32, min(n, len(s.pending)))
	for i := range sample {
		sample[i] = s.pending[parallel.Cut(len(s.pending), i, len(sample))]
	}
	return sample
}

// sortPending orders the pending queries by a key of each, which is not negative.
func (s *search) sortPending(key func(query int32) int32) {
	pairs := make([]keyed, len(s.pending))
	for i, q := range s.pending {
		pairs[i] = keyed(key(q))<<32 | keyed(q)
	}
	slices.Sort(pairs)
	for i, pair := range pairs {
		s.pending[i] = pair.number()
	}
}

// answered replaces a query's number in the pending list.
const answered = -1

// dropAnswered has its own loop because slices.DeleteFunc makes k-means with few clusters about 3% slower.
func (s *search) dropAnswered() {
	kept := s.pending[:0]
	for _, q := range s.pending {
		if q != answered {
			kept = append(kept, q)
		}
	}
	s.pending = kept
}
