// Package linkage merges points into a tree of clusters, by Ward's method or by average linkage.
package linkage

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/seeded"
)

// Tree lists all merges, the cheapest first.
type Tree []merge

// merge joins the clusters that hold two points.
type merge struct {
	a, b int
	cost float64
}

func (t Tree) sorted() Tree {
	slices.SortStableFunc(t, func(x, y merge) int { return cmp.Compare(x.cost, y.cost) })
	return t
}

// Untied gives the most clusters, up to count, that can be had without parting merges of the same cost. SciPy's maxclust cuts there.
func (t Tree) Untied(count int) int {
	for count > 1 && count <= len(t) && t[len(t)-count].cost == t[len(t)-count+1].cost {
		count--
	}
	return count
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
