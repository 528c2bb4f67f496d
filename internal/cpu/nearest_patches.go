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

// A map with at most mostBoxedFeatures is cut into patches of patchSide × patchSide units, which is one tile.
const patchSide, mostBoxedFeatures = 8, 64

// patchQueries is the number of queries from which sorting the rows into patches saves time.
const patchQueries = 32 * patchGroup

// patches is a first pass that skips whole tiles. A patch is a tile of similar rows, such as neighbours on a map or a leaf of a k-d
// tree, so its bounding box is small. A query skips the patch if the box is further away than its shortlist's limit. That is safe in
// float32, because rounding is monotonic and cannot make the box seem further away than a row inside it.
type patches struct {
	tiles
	directBounds
	measure metric
	boxes   []float32 // nil if the boxes rule out too few rows to be used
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

// suitsPatches reports whether the boxes are likely to be tight, and there have been enough queries to pay for building them. A map
// qualifies sooner and with more features, because its units lie near a two-dimensional surface and are already sorted.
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

// tryPatches builds the patches and tries them on the first queries. It returns empty patches if they skip too few rows.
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

// indexOfLeast returns the index of the nearest box or ball, which a query visits first. LeastTwo gives the index as a float32, which is
// inexact past 2²⁴, but a wrong start only costs time.
func indexOfLeast(scores []float32) int {
	_, _, place := simd.LeastTwo(scores, simd.LaneNumbers)
	return min(len(scores)-1, int(place))
}

// run visits each query's nearest box first, which lowers its limit enough to rule out most of the others.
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
		homes[q] = indexOfLeast(distances[:boxes])
	}
	for q := range lists { // a loop of its own, so that the processor can overlap the iterations above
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

// enter offers a patch's distances to a shortlist, beginning with the least, which is in the given lane.
func (p *patchPass) enter(list *shortlist, first, lane int) {
	distances := p.distances[:min(tileRows, p.count-first)]
	list.take(distances, first, lane, &p.directBounds)
	list.addRun(distances, first, &p.directBounds)
}
