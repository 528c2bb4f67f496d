package scaling

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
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

// Fit fits a checked scale to the rows that t describes, and leaves the features of categories as they are.
// It sets the schema's means, bounds and precise features.
func (t Totals) Fit(scale nets.Scale, schema *nets.Schema) (nets.Scaling, error) {
	summaries, features := slices.Clone(t.Features), len(t.Features)
	if j := slices.IndexFunc(summaries, func(f Summary) bool { return f.Rows == 0 }); j >= 0 {
		return nets.Scaling{}, invalid.Errorf("feature %d has no values", j+1)
	}
	s := nets.Scaling{Scale: scale, Offset: make([]float64, features), Span: make([]float64, features)}
	schema.Means, schema.Least, schema.Greatest, schema.Precise = make([]float32, features), make([]float64, features), make([]float64, features), nil
	for _, j := range t.needRemainders() {
		if scale.Method != nets.None && scale.Method != nets.Unit { // those two take no offset away
			summaries[j], s.Precise = t.Precise[j].Summary, append(s.Precise, j)
		}
	}
	for j, f := range summaries {
		schema.Means[j], schema.Least[j], schema.Greatest[j] = float32(f.Base+f.Mean), f.Base+f.Least, f.Base+f.Greatest
		if f.Greatest-f.Least >= 1 && schema.Least[j] == schema.Greatest[j] { // whole numbers that float64 cannot tell apart
			schema.Greatest[j] = math.Nextafter(schema.Greatest[j], math.Inf(1))
		}
		_, precise := slices.BinarySearch(s.Precise, j)
		s.Offset[j], s.Span[j] = f.fit(scale, precise)
		if scale.Method == nets.Range && s.Span[j] == 0 {
			return s, invalid.Errorf("range %v:%v: its ends are one number in float32, which is all that feature %d has", scale.Low, scale.High, j+1)
		}
		if s.Span[j] == 0 || scale.Method != nets.Range && schema.IsConstant(j) { // a span of rounding errors would magnify them
			s.Span[j] = 1
		}
	}
	for _, c := range schema.Categorical {
		for j := c.First; j < c.First+c.Len(); j++ {
			s.Offset[j], s.Span[j] = 0, 1
		}
	}
	if s.Precise != nil {
		schema.Precise = map[int]float64{}
	}
	for _, j := range s.Precise {
		schema.Precise[j] = summaries[j].Base - float64(schema.Means[j]) + summaries[j].Mean
	}
	return s, nil
}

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
	case scale.Method == nets.Range && precise:
		return scale.Low, scale.High - scale.Low
	case scale.Method == nets.Range: // rounded as the data is, so that a value at either end is inside
		offset = float64(float32(scale.Low))
		return offset, float64(float32(scale.High)) - offset
	}
	return 0, 1
}
