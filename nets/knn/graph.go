package knn

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Graph lists some of the model's rows for each query, nearest first. Those of query q are [Starts[q], Starts[q+1]).
type Graph struct {
	Starts    []int64
	Rows      []int32
	Distances []float32
}

// Within finds all of the model's rows that are no further from each row of x than a radius, by the model's metric and in scaled space.
// It refuses to list more than most pairs.
func (c *Classifier) Within(ctx context.Context, x nets.Matrix, radius float64, most int) (Graph, error) {
	const firstWidth, growth, mostFound = 32, 4, 1 << 22
	if !(radius >= 0) {
		return Graph{}, invalid.Errorf("radius %g: want a number from 0 up", radius)
	}
	if err := model.CheckMatrix(x, c.stored.Features); err != nil {
		return Graph{}, err
	}
	rows, distances, pairs := make([][]int32, x.Rows), make([][]float32, x.Rows), 0
	// Each round searches more widely for the queries whose last neighbour was still within the radius.
	for pending, width := seeded.Sequence(x.Rows), firstWidth; len(pending) > 0; width = limits.Product(width, growth) {
		k, searched := min(width, c.rows.Rows), pending
		pending = nil
		for queries := range slices.Chunk(searched, max(1, mostFound/k)) {
			found, far, err := c.Neighbors(ctx, x.Select(queries), k)
			if err != nil {
				return Graph{}, err
			}
			for i, q := range queries {
				count := slices.IndexFunc(far[i*k:][:k], func(distance float32) bool { return distance > float32(radius) })
				if count < 0 && k < c.rows.Rows {
					pending = append(pending, q)
					continue
				} else if count < 0 {
					count = k
				}
				rows[q], distances[q], pairs = slices.Clone(found[i*k:][:count]), slices.Clone(far[i*k:][:count]), pairs+count
			}
			if len(pending) > (most-pairs)/k || pairs > most {
				return Graph{}, invalid.Errorf("over %d pairs of rows lie within the radius %g: give a smaller one, or fewer rows", most, radius)
			}
		}
	}
	g := Graph{make([]int64, x.Rows+1), make([]int32, 0, pairs), make([]float32, 0, pairs)}
	for q := range rows {
		g.Rows, g.Distances = append(g.Rows, rows[q]...), append(g.Distances, distances[q]...)
		g.Starts[q+1] = int64(len(g.Rows))
	}
	return g, nil
}

// Nearest is [Classifier.Neighbors], as a graph.
func (c *Classifier) Nearest(ctx context.Context, x nets.Matrix, k int) (g Graph, err error) {
	g.Rows, g.Distances, err = c.Neighbors(ctx, x, k)
	if err != nil {
		return Graph{}, err
	}
	g.Starts = make([]int64, len(g.Rows)/k+1)
	for q := range g.Starts {
		g.Starts[q] = int64(q) * int64(k)
	}
	return g, nil
}

// DropOwnRows is for the neighbours of the model's own rows, in their order. It takes each query out of its own list or, where
// copies of it have crowded it out, the last of those. A graph of the nearest k + 1 then has the nearest k others.
func (g *Graph) DropOwnRows() {
	kept, start := 0, 0
	for q := range len(g.Starts) - 1 {
		end := int(g.Starts[q+1])
		own := start + slices.Index(g.Rows[start:end], int32(q))
		if own < start {
			own = end - 1
		}
		for i := start; i < end; i++ {
			if i != own {
				g.Rows[kept], g.Distances[kept] = g.Rows[i], g.Distances[i]
				kept++
			}
		}
		g.Starts[q+1], start = int64(kept), end
	}
	g.Rows, g.Distances = g.Rows[:kept], g.Distances[:kept]
}
