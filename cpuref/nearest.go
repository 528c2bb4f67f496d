package cpuref

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
)

// index holds the rows of a k-NN or a Parzen model.
type index [][]float64

func newIndex(rows kernel.Rows) (ix index) {
	for i := range rows.Len() {
		ix = append(ix, widen(rows.Row(i)))
	}
	return ix
}

// search is an index with its metric.
type search struct {
	index
	metric kernel.Metric
}

func (backend) NewIndex(rows kernel.Rows, metric kernel.Metric) (kernel.Index, error) {
	return search{newIndex(rows), metric}, nil
}

func (ix index) each(ctx context.Context, queries []float32, use func(query int, x []float64)) error {
	features := len(ix[0])
	for q := 0; q < len(queries)/kernel.Stride(features) && ctx.Err() == nil; q++ {
		use(q, widen(queries[q*kernel.Stride(features):][:features]))
	}
	return ctx.Err()
}

func (s search) Nearest(ctx context.Context, queries kernel.Input[float32], k int, found []kernel.Neighbor) error {
	return s.each(ctx, queries.Values, func(q int, x []float64) { copy(found[q*k:], s.nearest(s.metric, x, k)) })
}

func (index) Close() {}

// nearest sorts the rows by float64 distances where those differ by more than their rounding, and else by exact ones.
func (ix index) nearest(metric kernel.Metric, x []float64, k int) (found []kernel.Neighbor) {
	const rounding = 1 + 1e-9 // of a sum of 2²⁰ terms
	type entry struct {
		row      int
		distance float64
		exact    *big.Float
	}
	exact := func(e *entry) *big.Float {
		if e.exact == nil {
			e.exact = exactSum(metric, x, ix[e.row])
		}
		return e.exact
	}
	order := func(a, b *entry) int {
		if metric == kernel.Cosine || a.distance > b.distance*rounding || b.distance > a.distance*rounding {
			return cmp.Or(cmp.Compare(a.distance, b.distance), a.row-b.row)
		}
		return cmp.Or(exact(a).Cmp(exact(b)), a.row-b.row)
	}
	var best []*entry
	limit := math.Inf(1)
	for row, w := range ix {
		if d := distance(metric, x, w); d <= limit {
			best = append(best, &entry{row: row, distance: d})
		}
		if len(best) == 2*k || row == len(ix)-1 {
			slices.SortFunc(best, order)
			best, limit = best[:k], best[k-1].distance*rounding
		}
	}
	for _, e := range best {
		found = append(found, kernel.Neighbor{Distance: float32(e.distance), Row: int32(e.row)})
	}
	return found
}

func distance(metric kernel.Metric, x, w []float64) float64 {
	switch metric {
	case kernel.Manhattan:
		return floats.Distance(x, w, 1)
	case kernel.Cosine:
		if lengths := math.Sqrt(floats.Dot(x, x) * floats.Dot(w, w)); lengths > 0 {
			return max(0, 1-floats.Dot(x, w)/lengths)
		}
		return 1
	}
	return math.Sqrt(squaredDistance(x, w))
}

func squaredDistance(x, w []float64) (squares float64) {
	for i := range x {
		squares += (x[i] - w[i]) * (x[i] - w[i])
	}
	return squares
}

// exactSum is Σ|x − w| or Σ(x − w)², with no rounding.
func exactSum(metric kernel.Metric, x, w []float64) *big.Float {
	const bits = 4400 // enough for the squares of the largest and the least float64
	sum, term, a, b := new(big.Float).SetPrec(bits), new(big.Float).SetPrec(bits), new(big.Float), new(big.Float)
	for i := range x {
		if x[i] == w[i] {
			continue
		}
		term.Sub(a.SetFloat64(x[i]), b.SetFloat64(w[i]))
		if metric == kernel.Euclidean {
			term.Mul(term, term)
		}
		sum.Add(sum, term.Abs(term))
	}
	return sum
}
