// Package ward clusters weighted points by Ward's method: it merges the two clusters that add least to the sum of
// squared distances from the centroids, which is |a − b|²·nₐn_b/(nₐ + n_b).
package ward

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/silhouette"
)

// Tree lists all merges, the cheapest first.
type Tree []merge

// merge joins the clusters that hold two points.
type merge struct {
	a, b int
	cost float64
}

// merging is the clusters so far, each under the number of its first point.
type merging struct {
	centroids model.Patterns
	sizes     []float64
	live      []int
	best      []merge // each one's cheapest merge; b is −1 where it must be found again
}

// Merge builds the tree. A merge never brings a cluster nearer to a third than both its parts were. So all pairs that
// prefer each other can merge at once, and only those that preferred one of them need another search.
func Merge(ctx context.Context, backend kernel.Backend, points model.Patterns, weights []float64) (tree Tree, _ error) {
	points.Values = slices.Clone(model.Times(points.Values, model.Magnification(0, points)))
	m := merging{points, slices.Clone(weights), seeded.Sequence(points.Rows), slices.Repeat([]merge{{b: -1}}, points.Rows)}
	for len(m.live) > 1 {
		if err := m.search(ctx, backend); err != nil {
			return nil, err
		}
		tree = append(tree, m.mergePairs()...)
	}
	slices.SortStableFunc(tree, func(x, y merge) int { return cmp.Compare(x.cost, y.cost) })
	return tree, nil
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

// cost is the same from either side, and on every device.
func (m *merging) cost(a, b int) (cost float64) {
	other := m.centroids.Row(b)
	for j, v := range m.centroids.Row(a) {
		d := float64(v) - float64(other[j])
		cost += d * d
	}
	return cost * pairWeight(m.sizes[a], m.sizes[b])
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

// Cut divides the tree into the given number of clusters, and returns the cluster of each point.
func (t Tree) Cut(count int) []int32 {
	parents := seeded.Sequence(len(t) + 1)
	root := func(point int) int {
		for parents[point] != point {
			parents[point] = parents[parents[point]]
			point = parents[point]
		}
		return point
	}
	for _, m := range t[:len(parents)-count] {
		parents[root(m.a)] = root(m.b)
	}
	clusters := make([]int32, len(parents))
	for point := range clusters {
		clusters[point] = int32(root(point))
	}
	return Renumber(clusters)
}

// Renumber numbers clusters from 0, in the order in which they first come.
func Renumber(clusters []int32) []int32 {
	numbers, renumbered := map[int32]int32{}, make([]int32, len(clusters))
	for i, cluster := range clusters {
		if _, seen := numbers[cluster]; !seen {
			numbers[cluster] = int32(len(numbers))
		}
		renumbered[i] = numbers[cluster]
	}
	return renumbered
}

// BestCut returns the number of clusters, from 2 to most, that gives some rows the highest mean silhouette.
// Each row is in the cluster of its leaf, which is one of the tree's points.
func (t Tree) BestCut(ctx context.Context, backend kernel.Backend, rows model.Patterns, leaves []int, most int) (int, error) {
	scores, err := t.silhouettes(ctx, backend, rows, leaves, min(most, len(t)+1))
	if err != nil || len(scores) == 0 {
		return 1, err
	}
	return 2 + floats.MaxIdx(scores), nil
}

// silhouettes scores 2 clusters, then 3, and so on. Each is a union of the finest ones, so the distances are summed once.
func (t Tree) silhouettes(ctx context.Context, backend kernel.Backend, rows model.Patterns, leaves []int, most int) (scores []float64, _ error) {
	finest, groups := t.Cut(most), make([]int32, len(leaves))
	for i, leaf := range leaves {
		groups[i] = finest[leaf]
	}
	distances, err := silhouette.Measure(ctx, backend, rows, groups, most)
	if err != nil {
		return nil, err
	}
	for count := 2; count <= most; count++ {
		within := make([]int32, most)
		for point, cluster := range t.Cut(count) {
			within[finest[point]] = cluster
		}
		scores = append(scores, distances.Mean(within))
	}
	return scores, nil
}
