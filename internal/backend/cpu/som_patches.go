package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/parallel"
	"github.com/vkann/vkann/internal/simd"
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
	for patch := range p.count() {
		units := p.unitsOf(patch)
		slices.Sort(units)
		tile, box := p.tiles.from(patch*tileRows), p.boxes[patch/simd.BoundLanes*2*simd.BoundLanes*s.Features+patch%simd.BoundLanes:]
		for lane, unit := range units {
			for j, w := 0, s.weights.from(int(unit)); j < s.Features; j++ {
				tile[j*tileRows+lane] = w[j*tileRows]
			}
		}
		for j := range s.Features {
			values := tile[j*tileRows:][:len(units)]
			box[2*j*simd.BoundLanes], box[(2*j+1)*simd.BoundLanes] = slices.Min(values), slices.Max(values)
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
	group := func(room []float32, g int) (visits int) {
		from, to := g*patchGroup, min(len(best)/places, (g+1)*patchGroup)
		return p.searchGroup(room, patterns[from*p.stride:to*p.stride], best[from*places:to*places], places)
	}
	if group(newBounds(), 0) > patchGroup*p.count()/2 {
		return false, nil
	}
	return true, parallel.With(ctx, ceilDiv(len(best)/places, patchGroup)-1, patchGroup*len(p.tiles.values)/32, newBounds,
		func(room []float32, g int) { group(room, g+1) })
}

// searchGroup takes each pattern to its nearest box first, which leaves few others in reach.
func (p *patches) searchGroup(room, patterns []float32, best []candidate, places int) (visits int) {
	sums, allBounds := room[:tileRows], room[tileRows:]
	count, pitch := len(best)/places, p.paddedCount()
	visit := func(q, patch int) {
		p.measure.ofOne(sums, p.row(patterns, q)[:p.Features], p.tiles.from(patch*tileRows))
		units := p.unitsOf(patch)
		enterPatch(best[q*places:][:places], units, sums[:len(units)])
		visits++
	}
	for q := range count {
		bounds := allBounds[q*pitch:][:pitch]
		p.measure.ofBoxes(bounds, p.row(patterns, q)[:p.Features], p.boxes)
		home := placeOf(simd.Least(bounds[:p.count()]), bounds[:p.count()]) % p.count() // the first, if all overflow
		visit(q, home)
		bounds[home] = float32(math.NaN()) // within no reach
	}
	for patch := range p.count() {
		for q := range count {
			if allBounds[q*pitch+patch] <= best[(q+1)*places-1].sum {
				visit(q, patch)
			}
		}
	}
	return visits
}

// enterPatch puts units into a list of the best one or two, in any order of patches.
func enterPatch(best []candidate, units []int32, sums []float32) {
	last := &best[len(best)-1]
	for range best {
		least := simd.Least(sums)
		if least > last.sum || least == math.MaxFloat32 {
			return
		}
		i := placeOf(least, sums)
		found := candidate{least, units[i]}
		if !found.before(*last) {
			return
		}
		if *last, sums[i] = found, math.MaxFloat32; found.before(best[0]) {
			best[0], *last = *last, best[0]
		}
	}
}
