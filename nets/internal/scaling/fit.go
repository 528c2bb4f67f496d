package scaling

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/transform"
)

// NeedsRemainders reports whether a feature would lose digits without them, in these rows or in others like them.
func NeedsRemainders(x nets.Matrix, feature int) bool {
	x, feature = withoutGaps(x, feature)
	if x.Rows == 0 {
		return false
	}
	least, greatest := x.Values[feature], x.Values[feature]
	for i := range x.Rows {
		least, greatest = min(least, x.Row(i)[feature]), max(greatest, x.Row(i)[feature])
	}
	return needsRemainders(least, greatest, summarisePrecisely(x, feature))
}

// Rows are those that a scale is fitted to, for a scale that needs more of them than their [Totals].
type Rows interface {
	// Scan gives all of this rank's rows, in the host's memory.
	Scan(ctx context.Context, use func(nets.Matrix) error) error
	Ranks() ranks.Group
}

// Describe sets a schema's means, bounds and precise features, for a model with that method of scaling. It returns the summary of each feature that they come from.
func (t Totals) Describe(method nets.ScaleMethod, schema *nets.Schema) ([]Summary, error) {
	summaries, features := slices.Clone(t.Features), len(t.Features)
	if j := slices.IndexFunc(summaries, func(f Summary) bool { return f.Rows == 0 }); j >= 0 {
		return nil, invalid.Errorf("feature %d has no values", j+1)
	}
	schema.Means, schema.Least, schema.Greatest, schema.Precise = make([]float32, features), make([]float64, features), make([]float64, features), nil
	precise := t.needRemainders()
	if len(precise) > 0 && method != nets.None && method != nets.Unit { // those two take no offset away
		schema.Precise = map[int]float64{}
		for _, j := range precise {
			f := t.Precise[j].Summary
			summaries[j], schema.Precise[j] = f, f.Base-float64(float32(f.Base+f.Mean))+f.Mean
		}
	}
	for j, f := range summaries {
		schema.Means[j], schema.Least[j], schema.Greatest[j] = float32(f.Base+f.Mean), f.Base+f.Least, f.Base+f.Greatest
		if f.Greatest-f.Least >= 1 && schema.Least[j] == schema.Greatest[j] { // whole numbers that float64 cannot tell apart
			schema.Greatest[j] = math.Nextafter(schema.Greatest[j], math.Inf(1))
		}
	}
	return summaries, nil
}

// Fit fits a checked scale to rows that t describes and that lie in the domains of the schema's transforms. It leaves the features of
// categories as they are, and fills in the schema as [Totals.Describe] does. It reads the rows only for a robust scale, or a standard one after a transform.
func (t Totals) Fit(ctx context.Context, rows Rows, scale nets.Scale, schema *nets.Schema) (nets.Scaling, error) {
	summaries, err := t.Describe(scale.Method, schema)
	if err != nil {
		return nets.Scaling{}, err
	}
	s := *Identity(len(summaries))
	s.Scale, s.Transforms, s.Precise = scale, schema.Transforms, slices.Sorted(maps.Keys(schema.Precise))
	var numeric []int
	for _, source := range schema.Sources() {
		if source.Categories == nil {
			numeric = append(numeric, source.First)
		}
	}
	fit := fitToSummaries
	if scale.Method == nets.Robust {
		fit = fitToQuartiles
	}
	if err := fit(ctx, rows, &s, summaries, numeric); err != nil {
		return s, err
	}
	for _, j := range numeric {
		if scale.Method == nets.Range && s.Span[j] == 0 {
			return s, invalid.Errorf("range %v:%v: its ends are one number in float32, which is all that feature %d has", scale.Low, scale.High, j+1)
		}
		if s.Span[j] == 0 || scale.Method != nets.Range && schema.IsConstant(j) { // a span of rounding errors would magnify them
			s.Span[j] = 1
		}
	}
	return s, nil
}

func isPrecise(s *nets.Scaling, feature int) bool {
	_, precise := slices.BinarySearch(s.Precise, feature)
	return precise
}

// fitToQuartiles sets the offsets and spans of some features under a robust scale.
func fitToQuartiles(ctx context.Context, rows Rows, s *nets.Scaling, summaries []Summary, features []int) error {
	searches := make([]quartileSearch, len(features))
	for i, j := range features {
		searches[i] = newQuartileSearch(j, summaries[j], isPrecise(s, j))
	}
	if err := findQuartiles(ctx, rows, searches); err != nil {
		return err
	}
	for i, j := range features {
		s.Offset[j], s.Span[j] = searches[i].fit(transform.At(s.Transforms, j))
	}
	return nil
}

// fitToSummaries does so under the other scales.
func fitToSummaries(ctx context.Context, rows Rows, s *nets.Scaling, summaries []Summary, features []int) error {
	var transformed []int
	for _, j := range features {
		if t := transform.At(s.Transforms, j); t.Function != transform.None {
			transformed = append(transformed, j)
			s.Offset[j], s.Span[j] = summaries[j].transformedBounds(t).fit(s.Scale, true)
		} else {
			s.Offset[j], s.Span[j] = summaries[j].fit(s.Scale, isPrecise(s, j))
		}
	}
	if transformed == nil || s.Method != nets.Standard {
		return nil
	}
	moments, err := summariseTransformed(ctx, rows, s, transformed)
	for i := 0; err == nil && i < len(transformed); i++ {
		s.Offset[transformed[i]], s.Span[transformed[i]] = moments[i].fit(s.Scale, true)
	}
	return err
}

// fit takes precise for a feature whose values reach the formula with more digits than float32 has.
func (f Summary) fit(scale nets.Scale, precise bool) (offset, span float64) {
	switch {
	case scale.Method == nets.MinMax:
		offset = f.Base + f.Least
		if offset-f.Base > f.Least { // a whole number with more digits than float64 holds
			offset = math.Nextafter(offset, math.Inf(-1))
		}
		return offset, f.Greatest - (offset - f.Base)
	case scale.Method == nets.Standard:
		return f.Base + f.Mean, f.Deviation
	case scale.Method == nets.Shift && precise:
		return f.Base + f.Least, 1
	case scale.Method == nets.Range && precise:
		return scale.Low, scale.High - scale.Low
	case scale.Method == nets.Range: // rounded as the data is, so that a value at either end is inside
		offset = float64(float32(scale.Low))
		return offset, float64(float32(scale.High)) - offset
	}
	return 0, 1
}
