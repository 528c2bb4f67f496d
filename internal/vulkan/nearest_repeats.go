package vulkan

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// repeatingIndex is for rows that often repeat. The exact ranking would read every copy of a query's nearest row, though a row that
// has k copies before it can never be a neighbour. So it searches an index without those.
type repeatingIndex struct {
	all  *index
	rows kernel.Rows

	thinned   *index // nil if it would leave out too few rows
	numbers   []int32
	maxCopies int // of each row in thinned
}

// repeatShare is the least share of the rows that is worth leaving out.
const repeatShare = 1.0 / 32

// oftenRepeat judges by a sample. Few rows are searched quickly in any case.
func oftenRepeat(rows kernel.Rows) bool {
	const sampled = 1 << 9
	if rows.Len() <= 4*sampled {
		return false
	}
	sample := kernel.Rows{Features: rows.Features, Stride: rows.Features}
	for i := range sampled {
		_, fraction := math.Modf(float64(i) * math.Phi) // steps of the golden ratio follow no period of the rows
		row := int(fraction * float64(rows.Len()))
		sample.Values = append(sample.Values, rows.Row(row)...)
	}
	return len(kernel.FindCopies(sample).Sizes) <= sampled*(1-repeatShare)
}

func (r *repeatingIndex) Nearest(ctx context.Context, queries kernel.Input[float32], k int, found []kernel.Neighbor) error {
	if k > r.maxCopies {
		if err := r.thin(k); err != nil {
			return err
		}
	}
	if r.thinned == nil {
		return r.all.Nearest(ctx, queries, k, found)
	}
	if err := r.thinned.Nearest(ctx, queries, k, found); err != nil {
		return err
	}
	for i, n := range found {
		found[i].Row = r.numbers[n.Row]
	}
	return nil
}

// thin keeps the first k copies of each row.
func (r *repeatingIndex) thin(k int) (err error) {
	r.dropThinned()
	copies := kernel.FindCopies(r.rows)
	seen, kept := make([]int, len(copies.Sizes)), kernel.Rows{Features: r.rows.Features, Stride: r.rows.Features}
	for row, group := range copies.Groups {
		seen[group]++
		if seen[group] <= k {
			r.numbers = append(r.numbers, int32(row))
		}
	}
	if float64(len(r.numbers)) > float64(r.rows.Len())*(1-repeatShare) {
		r.numbers, r.maxCopies = nil, r.rows.Len()
		return nil
	}
	for _, row := range r.numbers {
		kept.Values = append(kept.Values, r.rows.Row(int(row))...)
	}
	ix, s := r.all.newIndex(kept)
	ix.metric = r.all.metric
	r.thinned, err = finishSetup(s, ix)
	if err == nil {
		r.maxCopies = k
	}
	return err
}

func (r *repeatingIndex) dropThinned() {
	if r.thinned != nil {
		r.thinned.Close()
	}
	r.thinned, r.numbers, r.maxCopies = nil, nil, 0
}

func (r *repeatingIndex) Close() {
	r.dropThinned()
	r.all.Close()
}
