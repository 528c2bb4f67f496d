package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
)

// patchGroup is the number of patterns that share a patch while it is in the cache.
const patchGroup = 64

// patches is a map cut into tiles of neighbours. On an organised map their weights lie in a small box, and a pattern
// that is further from the box than from a unit already seen needs none of them. Rounding cannot put a box
// further than a unit in it, so the result is that of a full search.
type patches struct {
	*som
	units []int32 // in the order of tiles, and rising within each
	tiles tiles
	boxes []float32
}

func (s *som) newPatches() *patches {
	const band = 8 // rows; the walk turns at the end of each
	p := &patches{som: s, units: make([]int32, 0, s.Units()), tiles: s.weights}
	for top := 0; top < s.Height; top += band {
		for x := range s.Width {
			if top/band%2 == 1 {
				x = s.Width - 1 - x
			}
			for y := top; y < min(s.Height, top+band); y++ {
				p.units = append(p.units, int32(y*s.Width+x))
			}
		}
	}
	p.tiles.values, p.boxes = make([]float32, len(s.weights.values)), make([]float32, 2*p.paddedCount()*s.Features)
	negated := make([]float32, tileRows)
	for patch := range p.count() {
		units := p.unitsOf(patch)
		slices.Sort(units)
		tile, box := p.tiles.from(patch*tileRows), p.boxes[patch/simd.BoundLanes*2*simd.BoundLanes*s.Features+patch%simd.BoundLanes:]
		for lane := range tileRows { // the last unit fills any lanes that are over
			for j, w := 0, s.weights.from(int(units[min(lane, len(units)-1)])); j < s.Features; j++ {
				tile[j*tileRows+lane] = w[j*tileRows]
			}
		}
		for j := range s.Features {
			values := negated[:copy(negated, tile[j*tileRows:])]
			box[2*j*simd.BoundLanes] = simd.Least(values)
			simd.Affine(values, -1, 0)
			box[(2*j+1)*simd.BoundLanes] = -simd.Least(values)
		}
	}
	return p
}

func (p *patches) count() int       { return ceilDiv(len(p.units), tileRows) }
func (p *patches) paddedCount() int { return ceilDiv(p.count(), simd.BoundLanes) * simd.BoundLanes }

func (p *patches) unitsOf(patch int) []int32 {
	return p.units[patch*tileRows : min(len(p.units), (patch+1)*tileRows)]
}

// search fills best, unless the first patterns show that too few patches can be passed over.
func (p *patches) search(ctx context.Context, patterns []float32, best []candidate, places int) (done bool, _ error) {
	newBounds := func() []float32 { return make([]float32, patchGroup*p.paddedCount()+tileRows) }
	group := func(scratch []float32, g int) (visits int) {
		from, to := g*patchGroup, min(len(best)/places, (g+1)*patchGroup)
		return p.searchGroup(scratch, patterns[from*p.stride:to*p.stride], best[from*places:to*places], places)
	}
	if group(newBounds(), 0) > patchGroup*p.count()/2 {
		return false, nil
	}
	return true, parallel.With(ctx, ceilDiv(len(best)/places, patchGroup)-1, patchGroup*len(p.tiles.values)/32, newBounds,
		func(scratch []float32, g int) { group(scratch, g+1) })
}

// searchGroup takes each pattern to its nearest box first, which leaves few others in reach.
func (p *patches) searchGroup(scratch, patterns []float32, best []candidate, places int) (visits int) {
	sums, allBounds := scratch[:tileRows], scratch[tileRows:]
	count, boxes, pitch := len(best)/places, p.count(), p.paddedCount()
	stride, features, ofTile := p.stride, p.Features, p.measure.ofTile
	var reach [patchGroup]float32 // each pattern's last place
	visit := func(patch int, queries ...uint8) {
		tile, units := p.tiles.values[patch*tileRows*features:], p.unitsOf(patch)
		for _, narrow := range queries {
			q := int(narrow)
			if least, lane := ofTile(sums, patterns[q*stride:][:features], tile); least <= reach[q] {
				reach[q] = enterPatch(best[q*places:][:places], units, sums[:len(units)], lane)
			}
		}
		visits += len(queries)
	}
	for q := range count {
		bounds := allBounds[q*pitch:][:pitch]
		p.measure.ofBoxes(bounds, patterns[q*stride:][:features], p.boxes)
		home := placeOf(simd.Least(bounds[:boxes]), bounds[:boxes])
		reach[q], bounds[home] = noCandidate.sum, float32(math.Inf(1))
		visit(home, uint8(q))
	}
	var near [patchGroup]uint8
	for patch := range boxes {
		n := 0
		for q, r := range reach[:count] { // without a branch, which could not be predicted
			near[n%patchGroup] = uint8(q)
			if math.Float32bits(allBounds[q*pitch+patch]) <= math.Float32bits(r) {
				n++
			}
		}
		visit(patch, near[:n]...)
	}
	return visits
}

// enterPatch puts units into a list of the best one or two, in any order of patches, and returns
// the last place's sum. The lane is that of the first of the least sums.
func enterPatch(best []candidate, units []int32, sums []float32, lane int) float32 {
	last := &best[len(best)-1]
	for place := range best {
		if place > 0 {
			sums[lane] = math.MaxFloat32
			lane = placeOf(simd.Least(sums), sums)
		}
		found := candidate{sums[lane], units[lane]}
		if !found.before(*last) {
			break
		}
		*last = found
		if found.before(best[0]) {
			best[0], *last = *last, best[0]
		}
	}
	return last.sum
}
