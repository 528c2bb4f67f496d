package scaling

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
)

// summary describes a feature. Its places are counted from base, which is 0 unless the feature is precise.
type summary struct {
	base                  float64
	least, greatest, mean float64
	deviation             float64
}

func newSummary(base, least, greatest, origin, sum, squares float64, rows int) summary {
	shift := sum / float64(rows)
	return summary{base, least, greatest, origin + shift, math.Sqrt(max(0, squares/float64(rows)-float64(shift*shift)))}
}

// IsGap reports whether one of x's values is missing.
func IsGap(x nets.Matrix, v float32) bool { return x.Gaps && math.IsNaN(float64(v)) }

// FirstPresent finds the first row that has a feature, or returns the number of rows.
func FirstPresent(x nets.Matrix, feature int) (row int) {
	for row < x.Rows && IsGap(x, x.Row(row)[feature]) {
		row++
	}
	return row
}

// withoutGaps returns the rows that have a feature with remainders, and its column among them.
func withoutGaps(x nets.Matrix, feature int) (_ nets.Matrix, column int) {
	if !x.Gaps {
		return x, feature
	}
	var values []float32
	var remainders []float64
	for i, remainder := range x.Remainders[feature] {
		if v := x.Row(i)[feature]; !IsGap(x, v) {
			values, remainders = append(values, v), append(remainders, remainder)
		}
	}
	return nets.Matrix{Rows: len(values), Cols: 1, Values: values, Remainders: map[int][]float64{0: remainders}}, 0
}

func summarise(ctx context.Context, x nets.Matrix) ([]summary, error) {
	if Stays(x) != nil {
		return summariseOnDevice(ctx, x)
	}
	origin := make([]float32, x.Cols) // sums about a point inside the data do not cancel
	for j := range origin {
		row := FirstPresent(x, j)
		if row == x.Rows {
			return nil, invalid.Errorf("feature %d has no values", j+1)
		}
		origin[j] = x.Row(row)[j]
	}
	least, greatest := slices.Clone(origin), slices.Clone(origin)
	sums, squares, gaps := make([]float64, x.Cols), make([]float64, x.Cols), make([]int, x.Cols)
	for i := range x.Rows {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for j, v := range x.Row(i) {
			if !Finite(v) {
				if !IsGap(x, v) {
					return nil, NotFinite(i, j, v)
				}
				gaps[j]++
				continue
			}
			least[j], greatest[j] = min(least[j], v), max(greatest[j], v)
			d := float64(v) - float64(origin[j])
			sums[j] += d
			squares[j] += float64(d * d) // the conversion forbids fusing, which only some processors do
		}
	}
	all := make([]summary, x.Cols)
	for j := range all {
		all[j] = newSummary(0, float64(least[j]), float64(greatest[j]), float64(origin[j]), sums[j], squares[j], x.Rows-gaps[j])
	}
	return all, nil
}

// summarisePrecisely adds a feature's remainders.
func summarisePrecisely(x nets.Matrix, feature int) summary {
	x, feature = withoutGaps(x, feature)
	base, remainders := float64(x.Values[feature]), x.Remainders[feature]
	origin := remainders[0]
	least, greatest, sum, squares := origin, origin, 0.0, 0.0
	for i, remainder := range remainders {
		v := float64(x.Row(i)[feature]) - base + remainder
		least, greatest = min(least, v), max(greatest, v)
		sum, squares = sum+(v-origin), squares+float64((v-origin)*(v-origin))
	}
	return newSummary(base, least, greatest, origin, sum, squares, x.Rows)
}

// NeedsRemainders reports whether a feature would lose digits without them, in these rows or in others like them.
func NeedsRemainders(x nets.Matrix, feature int) bool {
	x, feature = withoutGaps(x, feature)
	if x.Rows == 0 {
		return false
	}
	remainders := x.Remainders[feature]
	least, greatest, rounded := x.Values[feature], x.Values[feature], false
	for i, remainder := range remainders {
		v := x.Row(i)[feature]
		least, greatest, rounded = min(least, v), max(greatest, v), rounded || remainder != 0
	}
	varies := least < greatest || slices.Min(remainders) < slices.Max(remainders)
	return precision.LargeOffset(least, greatest) && (rounded && varies || max(least, -greatest) >= precision.WholeLimit)
}

// Fit fits a checked scale to one or more rows, and leaves the features of categories as they are.
// It sets the schema's means, bounds and precise features.
func Fit(ctx context.Context, scale nets.Scale, x nets.Matrix, schema *nets.Schema) (nets.Scaling, error) {
	summaries, err := summarise(ctx, x)
	if err != nil {
		return nets.Scaling{}, err
	}
	s := nets.Scaling{Scale: scale, Offset: make([]float64, x.Cols), Span: make([]float64, x.Cols)}
	schema.Means, schema.Least, schema.Greatest, schema.Precise = make([]float32, x.Cols), make([]float64, x.Cols), make([]float64, x.Cols), nil
	for _, j := range slices.Sorted(maps.Keys(x.Remainders)) {
		if scale.Method != nets.None && scale.Method != nets.Unit && NeedsRemainders(x, j) { // those two take no offset away
			summaries[j], s.Precise = summarisePrecisely(x, j), append(s.Precise, j)
		}
	}
	for j, f := range summaries {
		schema.Means[j], schema.Least[j], schema.Greatest[j] = float32(f.base+f.mean), f.base+f.least, f.base+f.greatest
		_, precise := slices.BinarySearch(s.Precise, j)
		s.Offset[j], s.Span[j] = f.fit(scale, precise)
		if scale.Method == nets.Range && s.Span[j] == 0 {
			return s, invalid.Errorf("range %v:%v: its ends are one number in float32, which is all that feature %d has", scale.Low, scale.High, j+1)
		}
		if s.Span[j] == 0 {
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
		schema.Precise[j] = summaries[j].base - float64(schema.Means[j]) + summaries[j].mean
	}
	return s, nil
}

func (f summary) fit(scale nets.Scale, precise bool) (offset, span float64) {
	switch {
	case scale.Method == nets.MinMax:
		offset = f.base + f.least
		if offset-f.base > f.least { // a whole number with more digits than float64 holds
			offset = math.Nextafter(offset, math.Inf(-1))
		}
		return offset, f.greatest - (offset - f.base)
	case scale.Method == nets.Standard:
		return f.base + f.mean, f.deviation
	case scale.Method == nets.Range && precise:
		return scale.Low, scale.High - scale.Low
	case scale.Method == nets.Range: // rounded as the data is, so that a value at either end is inside
		offset = float64(float32(scale.Low))
		return offset, float64(float32(scale.High)) - offset
	}
	return 0, 1
}
