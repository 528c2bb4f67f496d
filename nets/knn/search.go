package knn

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// election is a vote of k rows for each query, and the result that it fills.
type election struct {
	k      int
	result Result
}

// search takes a batch of queries through a classifier. It first finds one row more than may vote. Where that row may tie with the
// last voter, the query is searched again, ever more widely, until the tie ends. It belongs to one call at a time.
type search struct {
	*Classifier
	elections []election
	// keep, if set, is given each ballot in place of the result.
	keep func(query, ballot)

	firstRow int    // in the results
	zero     []bool // for each query, among directions
	round    round
	open     []bool // for each of the round's queries, whether it needs another
	pending  []int

	found    []kernel.Neighbor
	gathered []float32
	forks    map[fork]kernel.Index
	worker   worker
}

// round is one search of an index, for width rows.
type round struct {
	index   *index
	width   int
	queries []float32 // nil while only the device has them
	numbers []int     // the queries' places in the batch, or nil if it has no others
}

// fork names a copy of a kernel. Each keeps scratch space for one width, so that small calls allocate nothing.
type fork struct {
	index *index
	round int
}

// worker is one goroutine's scratch space for counting votes.
type worker struct {
	_ parallel.Pad
	teller
	voters []voter
	_      parallel.Pad
}

type batch = model.Batch[kernel.Index, float32, search]

// run lists a batch's neighbours if the result has room for them, and holds the elections. K is the most rows that any of those takes.
func (s *search) run(ctx context.Context, b *batch, k int, result *Result) error {
	s.firstRow, s.round = b.First, round{index: &s.all, width: k}
	if len(s.elections) > 0 {
		s.round.width = min(k+1, s.all.size)
	}
	if b.Patterns.Scaled == nil {
		s.round.queries = b.Patterns.Values
	}
	s.findDirections(b)
	s.found = parallel.Scratch(s.found, b.Rows*s.round.width)
	if err := b.Kernel.Nearest(ctx, b.Patterns.Input, s.round.width, s.found); err != nil {
		return err
	}
	if result.Neighbors != nil {
		s.list(b.Rows, k, result.Neighbors[k*b.First:], result.NeighborDistances[k*b.First:])
	}
	if len(s.elections) == 0 {
		return nil
	}
	s.pending = s.pending[:0]
	if err := s.countAll(ctx, b.Rows); err != nil {
		return err
	}
	return s.widen(ctx, b, k)
}

// findDirections normalises the queries, and marks the zero ones. Those need no search, so a stored row takes their place in it.
func (s *search) findDirections(b *batch) {
	if !s.space.directions {
		return
	}
	s.zero = parallel.Scratch(s.zero, b.Rows)
	for q := range s.zero {
		x := b.Patterns.Pattern(q)[:s.space.features]
		s.zero[q] = model.IsZero(x)
		if s.zero[q] {
			copy(x, s.rows.Row(0))
		} else if s.space.normalises {
			normalise(x)
		}
	}
}

func (s *search) isZero(query int) bool { return s.space.directions && s.zero[query] }

// list copies the first k rows that were found for each query.
func (s *search) list(queries, k int, rows []int32, distances []float32) {
	for q := range queries {
		for rank, n := range s.found[q*s.round.width:][:k] {
			if s.isZero(q) {
				n = kernel.Neighbor{Row: int32(rank), Distance: s.space.rightAngle()}
			}
			if s.space.directions {
				n.Distance = float32(s.space.inMetric(float64(n.Distance)))
			}
			rows[q*k+rank], distances[q*k+rank] = n.Row, n.Distance
		}
	}
}

// widen searches for the pending queries until none is left. A tie that outlasts the first round may be one of many copies, so the
// later rounds search the distinct rows.
func (s *search) widen(ctx context.Context, b *batch, k int) (err error) {
	const mostFound, growth = 1 << 20, 8
	ix, width := s.distinct.ready.Load(), 2*k+8
	for number := 0; len(s.pending) > 0; number++ {
		switch {
		case ix == nil && number == 0:
			ix = &s.all
		case ix == &s.all && number == 1:
			ix, err = s.distinct.get(s.Classifier)
			if err != nil {
				return err
			}
		}
		if width > ix.size/4 {
			width = ix.size
		}
		searcher, waiting := s.fork(ix, number), s.pending
		s.pending = s.pending[:0] // it is filled no faster than waiting is read
		for numbers := range slices.Chunk(waiting, max(1, mostFound/width)) {
			if err := s.gather(ctx, b, numbers); err != nil {
				return err
			}
			s.round, s.found = round{ix, width, s.gathered, numbers}, parallel.Scratch(s.found, len(numbers)*width)
			if err := searcher.Nearest(ctx, kernel.OnHost(s.gathered), width, s.found); err != nil {
				return err
			}
			if err := s.countAll(ctx, len(numbers)); err != nil {
				return err
			}
		}
		width *= growth
	}
	return nil
}

// fork returns a kernel that this search may use. One that cannot be shared is the caller's for as long as its batch is.
func (s *search) fork(ix *index, round int) kernel.Index {
	shareable, is := ix.Index.(kernel.Shareable[kernel.Index])
	if !is {
		return ix.Index
	}
	if s.forks == nil {
		s.forks = map[fork]kernel.Index{}
	}
	key := fork{ix, round}
	if s.forks[key] == nil {
		s.forks[key] = shareable.Share()()
	}
	return s.forks[key]
}

// gather brings some of a batch's queries together, on the host.
func (s *search) gather(ctx context.Context, b *batch, numbers []int) error {
	chosen := b.Patterns.Select(numbers, b.Patterns.Stride, s.gathered)
	if chosen.Scaled == nil {
		s.gathered = chosen.Values
		return nil
	}
	s.gathered = parallel.Scratch(s.gathered, len(numbers)*b.Patterns.Stride)
	return chosen.Scaled.Matrix.ReadScaled(ctx, *chosen.Scaled, s.gathered)
}

// countAll holds the elections for the round's queries, and adds those that need another round to the pending ones.
func (s *search) countAll(ctx context.Context, queries int) (err error) {
	s.open = parallel.Scratch(s.open, queries)
	cost := 16*s.round.width + s.space.features + len(s.stored.Classes)
	if parallel.Small(queries, cost) {
		for i := range queries {
			s.count(&s.worker, i)
		}
	} else {
		err = parallel.With(ctx, queries, cost, func() *worker { return new(worker) }, s.count)
	}
	for i, open := range s.open {
		if open {
			s.pending = append(s.pending, s.round.number(i))
		}
	}
	return err
}

func (r *round) number(i int) int {
	if r.numbers == nil {
		return i
	}
	return r.numbers[i]
}

// count holds the elections for query i of the round.
func (s *search) count(w *worker, i int) {
	r, number := &s.round, s.round.number(i)
	q := query{zero: s.isZero(number)}
	if r.queries != nil {
		q.values = r.queries[i*kernel.Stride(s.rows.Features):][:s.space.features]
	}
	w.space, w.stored, w.byDistance = s.space, &s.stored, s.config.Weights == Distance
	w.voters = s.appendVoters(w.voters[:0], q, s.found[i*r.width:][:r.width])
	for e := range s.elections {
		b, done := s.space.cut(q, w.voters, s.elections[e].k, r.width == r.index.size)
		if done && s.keep != nil {
			s.keep(q, b)
		} else if done {
			done = w.count(q, b, &s.elections[e].result, s.firstRow+number)
		}
		s.open[i] = !done
		if !done {
			return
		}
	}
}

func (s *search) appendVoters(voters []voter, q query, found []kernel.Neighbor) []voter {
	if q.zero {
		return s.everyRow().appendVoters(voters, 0, &s.rows, s.space.rightAngle())
	}
	for _, n := range found {
		if g := s.round.index.groups; g != nil {
			voters = g.appendVoters(voters, n.Row, &s.rows, n.Distance)
		} else {
			voters = append(voters, voter{values: s.rows.Row(int(n.Row)), row: n.Row, rows: 1, distance: n.Distance})
		}
	}
	return voters
}
