package scaling

import (
	"context"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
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

// Summarise takes a checked matrix.
func Summarise(ctx context.Context, x nets.Matrix) (t Totals, err error) {
	if t.Features, err = summarise(ctx, x); err != nil {
		return t, err
	}
	t.Precise = map[int]PreciseSummary{}
	for j := range x.Remainders {
		t.Precise[j] = preciseSummary(x, j)
	}
	return t, nil
}

func preciseSummary(x nets.Matrix, feature int) PreciseSummary {
	x, feature = withoutGaps(x, feature)
	return PreciseSummary{summarisePrecisely(x, feature), slices.ContainsFunc(x.Remainders[feature], func(r float64) bool { return r != 0 })}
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
