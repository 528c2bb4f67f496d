// Package gaps skips the rows that have missing values, fills those in, or keeps them as gaps.
package gaps

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Resolver deals with the missing values of each batch, as dataset.Missing describes. With none of Skip, Keep and Fill, the readers let none through.
type Resolver struct {
	Skip, Keep, Fill bool
	// Means are a model's, to fill with. Without them, a gap is left for the caller to fill once all rows are known.
	Means *Means
	// KeepUnlabelled keeps the rows without a label or a target. It is for masks, which may well leave some pixels unlabelled.
	KeepUnlabelled bool

	SkippedRows, FilledValues int
}

// Resolve skips, fills or keeps the missing values of a batch, and then takes the absent rows out of it.
func (r *Resolver) Resolve(b *batch.Batch) {
	for i := 0; i < b.Rows && (r.Skip || r.Keep || r.Fill); i++ {
		switch row := b.Row(i); {
		case b.IsAbsent(i):
		case r.skips(b, i):
			b.MarkAbsent(i)
			r.SkippedRows++
		case r.Means != nil:
			r.FilledValues += scaling.Fill(&b.Matrix, i, r.Means.Values, r.Means.Remainders)
		case r.Keep && markGaps(row):
			b.Gaps = true
		}
	}
	b.DropAbsent()
}

func (r *Resolver) skips(b *batch.Batch, row int) bool {
	return !r.KeepUnlabelled && b.Unlabelled(row) || r.Skip && slices.ContainsFunc(b.Row(row), isGap) || r.Keep && !slices.ContainsFunc(b.Row(row), scaler.Finite)
}

// LeavesOut reports whether a row will be gone after Resolve.
func (r *Resolver) LeavesOut(b *batch.Batch, row int) bool {
	return b.IsAbsent(row) || (r.Skip || r.Keep || r.Fill) && r.skips(b, row)
}

func isGap(v float32) bool { return !scaler.Finite(v) }

// markGaps makes every infinity NaN, and reports whether any value is missing.
func markGaps(values []float32) (found bool) {
	for i, v := range values {
		if isGap(v) {
			values[i], found = float32(math.NaN()), true
		}
	}
	return found
}

// Summarise describes the features of resolved rows, which may still have gaps.
func (r *Resolver) Summarise(ctx context.Context, x nets.Matrix) (scaling.Totals, error) {
	if r.Fill {
		markGaps(x.Values)
	}
	x.Gaps = true
	return scaling.Summarise(ctx, x)
}

// Means has each feature's mean in training and, for a precise feature, what that mean lost in the rounding to float32.
// The mean of a categorical feature is NaN, since its gaps are filled when it is expanded.
type Means struct {
	Values     []float32
	Remainders map[int]float64
}

// TrainingMeans is called after the last training row. It refuses a feature without values, and returns nil unless gaps are to be filled.
func (r *Resolver) TrainingMeans(f *columns.Features, totals scaling.Totals, rows int) (*Means, error) {
	means, missing := &Means{Remainders: map[int]float64{}}, 0
	for j, feature := range totals.Features {
		if feature.Rows == 0 {
			return nil, f.ErrNoValues(j, map[bool]string{true: " to take a mean of"}[r.Fill])
		}
		mean := float32(feature.Mean)
		if precise, has := totals.Precise[j]; has {
			means.Remainders[j] = precise.Base - float64(mean) + precise.Mean
		}
		if f.IsCategorical(j) {
			mean = float32(math.NaN())
		}
		means.Values, missing = append(means.Values, mean), missing+rows-feature.Rows
	}
	if !r.Fill {
		return nil, nil
	}
	r.FilledValues += missing
	return means, nil
}

// Fill puts the means in all of x's gaps. Nil means fill nothing.
func (m *Means) Fill(x *nets.Matrix) {
	for i := 0; m != nil && i < x.Rows; i++ {
		scaling.Fill(x, i, m.Values, m.Remainders)
	}
}
