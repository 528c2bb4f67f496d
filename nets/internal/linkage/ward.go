package linkage

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// merging is the clusters so far, each under the number of its first point.
type merging struct {
	centroids model.Patterns
	sizes     []float64
	live      []int
	best      []merge // each one's cheapest merge; b is −1 where it must be found again
}

// Ward merges the two clusters that add least to the sum of squared distances from the centroids, which is |a − b|²·nₐn_b/(nₐ + n_b).
// A merge never brings a cluster nearer to a third than both its parts were. So all pairs that
// prefer each other can merge at once, and only those that preferred one of them need another search.
func Ward(ctx context.Context, backend kernel.Backend, points model.Patterns, weights []float64) (tree Tree, _ error) {
	points.Values = slices.Clone(model.Times(points.Values, model.Magnification(0, points)))
	m := merging{points, slices.Clone(weights), seeded.Sequence(points.Rows), slices.Repeat([]merge{{b: -1}}, points.Rows)}
	for len(m.live) > 1 {
		if err := m.search(ctx, backend); err != nil {
			return nil, err
		}
		tree = append(tree, m.mergePairs()...)
	}
	return tree.sorted(), nil
}

// search finds the cheapest merges among each cluster's nearest, and looks further while one beyond could be cheaper.
func (m *merging) search(ctx context.Context, backend kernel.Backend) error {
	const firstNeighbors, growth, batchNeighbors = 12, 6, 1 << 22
	index, err := backend.NewIndex(m.centroids.Select(m.live).KernelRows(), kernel.Euclidean)
	if err != nil {
		return err
	}
	defer index.Close()
	smallest := math.Inf(1)
	for _, a := range m.live {
		smallest = min(smallest, m.sizes[a])
	}
	pending := slices.Clone(m.live)
	for k := min(firstNeighbors, len(m.live)); ; k = min(growth*k, len(m.live)) {
		if pending = slices.DeleteFunc(pending, func(a int) bool { return m.best[a].b >= 0 }); len(pending) == 0 {
			return nil
		}
		for batch := range slices.Chunk(pending, max(1, batchNeighbors/k)) {
			found := make([]kernel.Neighbor, len(batch)*k)
			if err := index.Nearest(ctx, kernel.OnHost(m.centroids.Select(batch).Values), k, found); err != nil {
				return err
			}
			if err := parallel.For(ctx, len(batch), k+4*m.centroids.Features, func(from, to int) {
				for i := from; i < to; i++ {
					m.best[batch[i]] = m.cheapest(batch[i], found[i*k:][:k], smallest)
				}
			}); err != nil {
				return err
			}
		}
	}
}

// cheapest gives b as −1 if a cluster of the smallest size, just beyond the neighbours, would cost less.
func (m *merging) cheapest(a int, neighbors []kernel.Neighbor, smallest float64) merge {
	const rounding = 1e-3 // of a reported distance's square
	bound := func(n kernel.Neighbor, size float64) float64 {
		return (1 - rounding) * float64(n.Distance) * float64(n.Distance) * pairWeight(m.sizes[a], size)
	}
	best := merge{a, -1, math.Inf(1)}
	for _, n := range neighbors {
		b := m.live[n.Row]
		if b == a || bound(n, m.sizes[b]) >= best.cost {
			continue
		}
		if cost := m.cost(a, b); cost < best.cost || cost == best.cost && b < best.b {
			best.b, best.cost = b, cost
		}
	}
	if len(neighbors) < len(m.live) && bound(neighbors[len(neighbors)-1], smallest) < best.cost {
		best.b = -1
	}
	return best
}

func pairWeight(a, b float64) float64 { return a * b / (a + b) }

func (m *merging) cost(a, b int) float64 {
	return model.SquaredDistance(m.centroids.Row(a), m.centroids.Row(b)) * pairWeight(m.sizes[a], m.sizes[b])
}

// mergePairs also takes any merge that costs the least of all, so that neither ties nor rounding can stall it.
func (m *merging) mergePairs() (merges []merge) {
	least, changed := math.Inf(1), make([]bool, len(m.best))
	for _, a := range m.live {
		least = min(least, m.best[a].cost)
	}
	for _, a := range m.live {
		pair := m.best[a]
		if changed[a] || changed[pair.b] || m.best[pair.b].b != a && pair.cost > least {
			continue
		}
		first, second := min(a, pair.b), max(a, pair.b)
		share, centroid := m.sizes[second]/(m.sizes[a]+m.sizes[pair.b]), m.centroids.Row(first)
		for j, v := range m.centroids.Row(second) {
			centroid[j] = float32(float64(centroid[j]) + share*(float64(v)-float64(centroid[j])))
		}
		m.sizes[first], m.sizes[second] = m.sizes[first]+m.sizes[second], 0
		changed[first], changed[second], merges = true, true, append(merges, pair)
	}
	m.live = slices.DeleteFunc(m.live, func(a int) bool { return m.sizes[a] == 0 })
	for _, a := range m.live {
		if changed[a] || changed[m.best[a].b] {
			m.best[a].b = -1
		}
	}
	return merges
}
