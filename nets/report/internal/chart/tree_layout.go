package chart

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/vkann/vkann/nets/som"
)

// MaxTreeUnits bounds a tree, whose layout weighs every pair of units.
const MaxTreeUnits = 2500

// Tree is a map's spanning tree, laid out on a plane.
type Tree struct {
	branches []som.Branch
	// places has each unit's, in lengths of a short branch.
	places []complex128
}

// link leads to a unit's neighbour in the tree.
type link struct {
	to     int
	length float64
}

// NewTree puts units about as far apart as they are along the tree, which is Kamada and Kawai's aim. A branch is drawn at
// least one length long, so that a population's units do not cover each other, and up to three, so that the gaps between populations leave room.
func NewTree(ctx context.Context, branches []som.Branch) (*Tree, error) {
	const longest = 3
	t, links := &Tree{branches, make([]complex128, len(branches)+1)}, make([][]link, len(branches)+1)
	greatest := math.SmallestNonzeroFloat64
	for _, b := range branches {
		greatest = max(greatest, b.Length)
	}
	for _, b := range branches {
		length := 1 + (longest-1)*b.Length/greatest
		links[b.From], links[b.To] = append(links[b.From], link{b.To, length}), append(links[b.To], link{b.From, length})
	}
	distances := make([][]float32, len(links))
	centre := 0
	for unit := range links {
		distances[unit] = make([]float32, len(links))
		walk(links, unit, -1, func(from int, l link) { distances[unit][l.to] = distances[unit][from] + float32(l.length) })
		if slices.Max(distances[unit]) < slices.Max(distances[centre]) {
			centre = unit
		}
	}
	t.fanOut(links, centre)
	err := t.relax(ctx, distances)
	t.turnFlat()
	return t, err
}

// walk visits each link that leads away from a unit, before those beyond it.
func walk(links [][]link, unit, cameFrom int, visit func(from int, l link)) {
	for _, l := range links[unit] {
		if l.to != cameFrom {
			visit(unit, l)
			walk(links, l.to, unit, visit)
		}
	}
}

// fanOut gives each subtree a wedge in proportion to its leaves. No branches cross in that start, and few come to.
func (t *Tree) fanOut(links [][]link, root int) {
	type step struct {
		from int
		link
	}
	var steps []step
	walk(links, root, -1, func(from int, l link) { steps = append(steps, step{from, l}) })
	leaves, angles := make([]float64, len(links)), make([]float64, len(links)) // where each unit's next wedge starts
	for _, s := range slices.Backward(steps) {
		leaves[s.to] = max(1, leaves[s.to])
		leaves[s.from] += leaves[s.to]
	}
	for _, s := range steps {
		wedge := 2 * math.Pi * leaves[s.to] / leaves[root]
		t.places[s.to] = t.places[s.from] + cmplx.Rect(s.length, angles[s.from]+wedge/2)
		angles[s.to], angles[s.from] = angles[s.from], angles[s.from]+wedge
	}
}

// relax lowers the stress Σ (|pᵢ − pⱼ| − dᵢⱼ)²/dᵢⱼ² by majorization: each unit in turn goes to the weighted mean of where the others would have it.
func (t *Tree) relax(ctx context.Context, distances [][]float32) error {
	const mostRounds, mostPairs = 300, 2e8
	for range min(mostRounds, mostPairs/(len(t.places)*len(t.places))) {
		for i, own := range t.places {
			var x, y, weights float64
			for j, other := range t.places {
				away, wanted := own-other, float64(distances[i][j])
				if apart := math.Sqrt(real(away)*real(away) + imag(away)*imag(away)); apart > 0 {
					weight, stretch := 1/(wanted*wanted), wanted/apart
					x, y, weights = x+weight*(real(other)+stretch*real(away)), y+weight*(imag(other)+stretch*imag(away)), weights+weight
				}
			}
			if weights > 0 {
				t.places[i] = complex(x/weights, y/weights)
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// turnFlat lays the tree's main axis across the page.
func (t *Tree) turnFlat() {
	var mean, squares complex128
	for _, p := range t.places {
		mean += p / complex(float64(len(t.places)), 0)
	}
	for _, p := range t.places {
		squares += (p - mean) * (p - mean)
	}
	for i, p := range t.places {
		t.places[i] = (p - mean) * cmplx.Rect(1, -cmplx.Phase(squares)/2)
	}
}
