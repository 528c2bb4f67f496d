package linkage

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets/internal/model"
)

// MostAveraged bounds the points of [Average], whose distances then take 1 GiB.
const MostAveraged = 1 << 14

// distances has one for each pair of clusters: row a has those from the clusters before a.
type distances [][]float64

func (d distances) of(a, b int) *float64 { return &d[max(a, b)][min(a, b)] }

// Average merges the two clusters whose points have the least mean Euclidean distance. It follows a chain of nearest neighbours
// until two prefer each other, which takes time in proportion to the square of the points. Ties fall as they do in SciPy.
func Average(ctx context.Context, points model.Patterns) (tree Tree, _ error) {
	apart, err := pairwise(ctx, points)
	if err != nil {
		return nil, err
	}
	live, sizes := seeded.Sequence(points.Rows), slices.Repeat([]float64{1}, points.Rows)
	for chain := []int{}; len(live) > 1 && ctx.Err() == nil; {
		if len(chain) == 0 {
			chain = append(chain, live[0])
		}
		last, previous := chain[len(chain)-1], -1
		if len(chain) > 1 {
			previous = chain[len(chain)-2]
		}
		if next := apart.nearest(last, previous, live); next != previous {
			chain = append(chain, next)
			continue
		}
		gone, kept := min(last, previous), max(last, previous)
		chain, tree = chain[:len(chain)-2], append(tree, merge{gone, kept, *apart.of(gone, kept)})
		live = slices.DeleteFunc(live, func(a int) bool { return a == gone })
		for _, a := range live {
			if a != kept { // the conversions forbid fusing, which only some processors do
				*apart.of(a, kept) = (float64(sizes[gone]**apart.of(a, gone)) + float64(sizes[kept]**apart.of(a, kept))) / (sizes[gone] + sizes[kept])
			}
		}
		sizes[kept] += sizes[gone]
	}
	return tree.sorted(), ctx.Err()
}

// nearest finds the live cluster that is nearest to a. The preferred one, if it is not −1, wins a tie, and otherwise the first.
func (d distances) nearest(a, preferred int, live []int) int {
	best, least := preferred, math.Inf(1)
	if preferred >= 0 {
		least = *d.of(a, preferred)
	}
	for _, b := range live {
		if b != a && *d.of(a, b) < least {
			best, least = b, *d.of(a, b)
		}
	}
	return best
}

func pairwise(ctx context.Context, points model.Patterns) (distances, error) {
	d := make(distances, points.Rows)
	return d, parallel.For(ctx, points.Rows, points.Rows*points.Features, func(from, to int) {
		for a := from; a < to; a++ {
			d[a] = make([]float64, a)
			for b := range d[a] {
				d[a][b] = math.Sqrt(model.SquaredDistance(points.Row(a), points.Row(b)))
			}
		}
	})
}
