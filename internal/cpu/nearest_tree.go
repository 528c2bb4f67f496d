package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
)

// A map's tiles are squares of its lattice, with this side.
const mapTileSide = 8

// treeGroup is the number of queries that a worker takes at once, and that a tree is tried on.
const treeGroup = 64

// queriesForTree is the number of queries from which building a tree is likely to save time. The wider the rows, the less likely
// it is to be kept. A map's units need no sorting, and lie near a surface whatever their width.
func (ix *index) queriesForTree() int32 {
	switch features := ix.rows.Features; {
	case ix.mapOrder != nil, features <= 4:
		return 512
	case features <= 16:
		return 2048
	}
	return mostCountedQueries
}

func (s *search) suitsTree() bool {
	return !s.gaps && s.rows.Features <= mostTreeFeatures && s.rows.Len() >= 8*tileRows && s.asked.Load() >= s.queriesForTree()
}

// byTree is a first pass that descends a tree, and skips each box that is further away than the query's shortlist's limit.
func (s *search) byTree(ctx context.Context, a *arrangement) error {
	const cachedValues = 1 << 17
	if !s.suitsTree() {
		return nil
	}
	t := a.tree.get(nil, func() *tree { return s.tryTree(ctx, a) })
	if t.levels == nil {
		return nil
	}
	if len(t.values) > cachedValues && len(s.pending) > treeGroup { // one query then finds in the cache what the one before it read
		sortSpatially(s.queries, s.pending)
	}
	return s.inGroups(ctx, a, &s.kept.tree, treeGroup, 1, func(s *search, a *arrangement) firstPass { return s.newTreePass(a.tree.Load()).run })
}

// tryTree builds the tree and tries it on a few queries. It returns an empty one if a scan would be faster.
func (s *search) tryTree(ctx context.Context, a *arrangement) *tree {
	var order rowOrder
	if s.mapOrder != nil {
		order = s.mapOrder(mapTileSide)
	} else {
		order = a.order.listed(s.rows)
		sortSpatially(s.rows, order)
	}
	t := newTree(s.rows, order)
	trial, tried := s.newTreePass(t), s.sampleOfPending(treeGroup)
	w, allowed := s.newWorker(a, trial.run, 1), len(tried)*s.scanCycles(t.count)/visitCycles(t.features)
	for i := 0; i < len(tried) && trial.visits <= allowed; i++ {
		w.answerGroup(ctx, tried[i:i+1])
	}
	if trial.visits > allowed {
		return new(tree)
	}
	return t
}

// scanCycles estimates what one query takes in the pass that would scan the rows.
func (s *search) scanCycles(rows int) int {
	const shortlistCycles = 150
	operations := 2*s.rows.Features + 2
	if s.suitsProduct() {
		operations = s.rows.Features/2 + 4
	}
	if s.suitsWinnerPass() {
		return max(0, ceilDiv(rows, tileRows)*vectorCycles(operations+3)-shortlistCycles)
	}
	return ceilDiv(rows, tileRows) * vectorCycles(operations)
}

type treePass struct {
	_ parallel.Pad
	descent
	search    *search
	bounds    rounding
	ofTile    func(out, x, tile []float32, bound float32) uint64
	list      *shortlist
	lastLimit float32 // at which the query before ended
	distances [tileRows]float32
	_         parallel.Pad
}

func (s *search) newTreePass(t *tree) *treePass {
	measure := metricOf(s.metric, false)
	p := &treePass{search: s, bounds: newRounding(t.features), ofTile: measure.ofTile}
	p.descent = descent{ofBoxes: measure.ofBoxes, visitTile: p.offer, tree: t}
	return p
}

func (p *treePass) run(ctx context.Context, group []int32, lists []shortlist) {
	for i := 0; i < len(group) && ctx.Err() == nil; i++ {
		p.list, p.limit = &lists[i], &lists[i].limit
		p.list.order = p.tree.order
		p.descend(p.tree, p.search.queries.Row(int(group[i])))
		p.lastLimit = p.list.limit
	}
}

// offer gives the shortlist a tile's rows.
func (p *treePass) offer(first int) {
	near := p.ofTile(p.distances[:], p.x, p.tree.from(first), p.list.limit)
	if near == 0 {
		return
	}
	distances := p.distances[:min(tileRows, p.tree.count-first)]
	if p.list.limit == noLimit && len(p.list.bounds) > 2 && p.lastLimit < noLimit {
		// In their own order, half of a first tile's rows would enter the list. The last query's limit helps to take the nearest first.
		for share := float32(0.5); share <= 4 && p.list.limit == noLimit; share *= 1.6 {
			p.list.addHits(distances, []uint64{simd.BitsBelow(p.distances[:], share*p.lastLimit)}, first, &p.bounds)
		}
		near = simd.BitsBelow(p.distances[:], p.list.limit)
	}
	p.list.addHits(distances, []uint64{near}, first, &p.bounds)
}
