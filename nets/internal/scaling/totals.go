package scaling

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Totals describes the features of rows that may have come in parts. The zero value has no rows.
type Totals struct {
	Features []Summary
	// Precise has those that came with remainders.
	Precise map[int]PreciseSummary
}

// PreciseSummary describes a feature with its remainders added. Rounded says that one of those was not 0.
type PreciseSummary struct {
	Summary
	Rounded bool
}

// SummariseOnDevice is [Summarise] for a matrix that the host cannot read.
func SummariseOnDevice(ctx context.Context, m kernel.Matrix, rows, cols int) (t Totals, _ error) {
	bad, err := m.FirstNotFinite(ctx)
	if err == nil && bad >= 0 {
		// On a grid only a value that is not finite is an error, so a check of its row fetches the value and reports it.
		identity := Identity(cols)
		row := scaler.Buffer[int32]{Scaler: scaler.OnGrid(scaler.Scaling{Offset: identity.Offset, Span: identity.Span}, cols, 1)}
		err = cmp.Or(row.FromDevice(ctx, m, rows, scaler.RowList([]int{bad / cols})), invalid.Errorf("row %d changed while it was being read", bad/cols+1))
	}
	if err != nil {
		return t, err
	}
	columns, err := m.Summarize(ctx)
	for _, c := range columns {
		t.Features = append(t.Features, newSummary(0, float64(c.Least), float64(c.Greatest), float64(c.Origin), c.Sum, c.Squares, rows))
	}
	return t, err
}

// Add takes in more rows.
func (t *Totals) Add(more Totals) {
	if t.Features == nil && more.Features != nil {
		t.Features, t.Precise = make([]Summary, len(more.Features)), map[int]PreciseSummary{}
	}
	for j, f := range more.Features {
		_, was := t.Precise[j]
		if _, is := more.Precise[j]; was || is {
			a, b := t.Best(j), more.Best(j)
			t.Precise[j] = PreciseSummary{a.Merge(b.Summary), a.Rounded || b.Rounded}
		}
		t.Features[j] = t.Features[j].Merge(f)
	}
}

// Best describes a feature with its remainders, if it has some.
func (t Totals) Best(feature int) PreciseSummary {
	if f, has := t.Precise[feature]; has {
		return f
	}
	return PreciseSummary{Summary: t.Features[feature]}
}

// needRemainders lists, in order, the features that would lose digits without them, in these rows or in others like them.
func (t Totals) needRemainders() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Precise)), func(j int) bool {
		return !needsRemainders(float32(t.Features[j].Least), float32(t.Features[j].Greatest), t.Precise[j])
	})
}

func needsRemainders(least, greatest float32, f PreciseSummary) bool {
	return precision.LargeOffset(least, greatest) && (f.Rounded && f.Least < f.Greatest || max(least, -greatest) >= precision.WholeLimit)
}

// Extremes returns two rows, with each feature's least and greatest value.
func (t Totals) Extremes() nets.Matrix {
	cols := len(t.Features)
	x := nets.Matrix{Rows: 2, Cols: cols, Values: make([]float32, 2*cols), Remainders: map[int][]float64{}, Gaps: true}
	for j, f := range t.Features {
		x.Row(0)[j], x.Row(1)[j] = float32(f.Least), float32(f.Greatest)
		if precise, has := t.Precise[j]; has {
			x.Remainders[j] = []float64{precise.Base - f.Least + precise.Least, precise.Base - f.Greatest + precise.Greatest}
		}
		if f.Rows == 0 {
			x.Row(0)[j], x.Row(1)[j] = float32(math.NaN()), float32(math.NaN())
		}
	}
	return x
}
