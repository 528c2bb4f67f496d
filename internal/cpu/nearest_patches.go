package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// patchGroup is the number of queries that share a patch while it is in the cache.
const patchGroup = 64

// A map's patches are squares of tileRows units, if it has no more than so many features.
const patchSide, mostBoxedFeatures = 8, 64

// patchQueries is how many repay sorting rows into patches.
const patchQueries = 32 * patchGroup

// patches is a first pass over tiles of rows that are alike, as a map's neighbours or a k-d tree's leaves are. They lie in a small box, and a
// query that is further from the box than its list's limit needs none of them. Rounding cannot put a box further than a row in it.
type patches struct {
	tiles
	directBounds
	measure metric
	boxes   []float32 // nil if they rule out too few rows
}

func newPatches(rows kernel.Rows, order rowOrder, measure metric) *patches {
	p := &patches{tiles: newTiles(rows, order), directBounds: directBounds{order, newRounding(rows.Features)}, measure: measure}
	for lane := p.count; lane < p.padded(); lane++ { // so that the spare lanes do not widen the last box
		p.set(lane, rows.Row(int(order[len(order)-1])))
	}
	p.boxes = make([]float32, 2*p.paddedBoxes()*p.features)
	negated := make([]float32, tileRows)
	for patch := range p.boxCount() {
		tile, box := p.from(patch*tileRows), p.boxes[patch/simd.BoundLanes*2*simd.BoundLanes*p.features+patch%simd.BoundLanes:]
		for j := range p.features {
			values := negated[:copy(negated, tile[j*tileRows:])]
			box[2*j*simd.BoundLanes] = simd.Least(values)
			simd.Affine(values, -1, 0)
			box[(2*j+1)*simd.BoundLanes] = -simd.Least(values)
		}
	}
	return p
}

func (p *patches) boxCount() int    { return p.padded() / tileRows }
func (p *patches) paddedBoxes() int { return ceilDiv(p.boxCount(), simd.BoundLanes) * simd.BoundLanes }

// suitsPatches reports whether boxes may be tight, and the queries enough to repay cutting up the rows.
// A map lies along a plane however wide it is, and its lattice has done the sorting.
func (ix *index) suitsPatches() bool {
	mostFeatures, leastAsked := 16, patchQueries
	if ix.mapOrder != nil {
		mostFeatures, leastAsked = mostBoxedFeatures, 8*patchGroup
	}
	return ix.rows.Features <= mostFeatures && int(ix.asked.Load()) >= leastAsked && ix.rows.Len() >= 8*tileRows
}

func (s *search) byPatches(ctx context.Context, a *arrangement) error {
	if s.gaps || !s.suitsPatches() || s.k > tileRows || a.patches.get(nil, func() *patches { return s.tryPatches(ctx, a) }).boxes == nil {
		return nil
	}
	return s.inGroups(ctx, a, &s.kept.patches, patchGroup, 1, func(_ *search, a *arrangement, group int) firstPass {
		return a.patches.Load().newPass(group).run
	})
}

// tryPatches gives empty ones if the first queries show that too few can be passed over.
func (s *search) tryPatches(ctx context.Context, a *arrangement) *patches {
	var order rowOrder
	if s.mapOrder != nil {
		order = s.mapOrder(patchSide)
	} else {
		order = kdOrder(s.rows, a.order)
	}
	p := newPatches(s.rows, order, metricOf(s.metric, false))
	trial, tried, speedup := p.newPass(patchGroup), slices.Clone(s.pending[:min(len(s.pending), patchGroup)]), 2
	if s.suitsProduct() {
		speedup = 4
	}
	s.newWorker(a, trial.run, patchGroup).answerGroup(ctx, tried)
	if speedup*trial.visits > len(tried)*p.boxCount() {
		return new(patches)
	}
	return p
}

type patchPass struct {
	_ parallel.Pad
	*patches
	distances, boxDistances []float32
	visits                  int
	_                       parallel.Pad
}

func (p *patches) newPass(group int) *patchPass {
	return &patchPass{patches: p, distances: make([]float32, tileRows), boxDistances: parallel.Scratch[float32](nil, group*p.paddedBoxes())}
}

// homeOf is the nearest box or ball, which a query visits first. Any will do, where a float32 cannot count them.
func homeOf(scores []float32) int {
	_, _, place := simd.LeastTwo(scores, simd.LaneNumbers)
	return min(len(scores)-1, int(place))
}

// run takes each query to its nearest box first, which leaves few others in reach.
func (p *patchPass) run(_ context.Context, queries []float32, lists []shortlist) {
	boxes, pitch, stride, features, ofTile := p.boxCount(), p.paddedBoxes(), kernel.Stride(p.features), p.features, p.measure.ofTile
	var limits [patchGroup]float32
	var homes [patchGroup]int
	visit := func(patch int, near ...uint8) {
		tile := p.values[patch*tileRows*features:]
		for _, narrow := range near {
			q := int(narrow)
			if least, lane := ofTile(p.distances, queries[q*stride:][:features], tile); least < limits[q] {
				p.enter(&lists[q], patch*tileRows, lane)
				limits[q] = max(0, lists[q].limit)
			}
		}
		p.visits += len(near)
	}
	for q := range lists {
		distances := p.boxDistances[q*pitch:][:pitch]
		p.measure.ofBoxes(distances, queries[q*stride:][:features], p.boxes)
		homes[q] = homeOf(distances[:boxes])
	}
	for q := range lists { // apart, so that the queries' long chains above overlap
		limits[q], p.boxDistances[q*pitch+homes[q]] = noLimit, infinity
		visit(homes[q], uint8(q))
	}
	var near [patchGroup]uint8
	for patch := range boxes {
		n := 0
		for q, limit := range limits[:len(lists)] { // without a branch, which could not be predicted
			near[n%patchGroup] = uint8(q)
			if math.Float32bits(p.boxDistances[q*pitch+patch]) < math.Float32bits(limit) {
				n++
			}
		}
		visit(patch, near[:n]...)
	}
}

// enter takes a patch's distances, of which the lane has the least.
func (p *patchPass) enter(list *shortlist, first, lane int) {
	distances := p.distances[:min(tileRows, p.count-first)]
	list.take(distances, first, lane, &p.directBounds)
	list.addRun(distances, first, &p.directBounds)
}
