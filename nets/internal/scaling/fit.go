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

func summarise(ctx context.Context, x nets.Matrix) ([]summary, error) {
	least, greatest := slices.Clone(x.Row(0)), slices.Clone(x.Row(0))
	sums, squares := make([]float64, x.Cols), make([]float64, x.Cols)
	origin := x.Row(0) // sums about a point inside the data do not cancel
	for i := range x.Rows {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for j, v := range x.Row(i) {
			if !Finite(v) {
				return nil, NotFinite(i, j, v)
			}
			least[j], greatest[j] = min(least[j], v), max(greatest[j], v)
			d := float64(v) - float64(origin[j])
			sums[j] += d
			squares[j] += float64(d * d) // the conversion forbids fusing, which only some processors do
		}
	}
	all := make([]summary, x.Cols)
	for j := range all {
		all[j] = newSummary(0, float64(least[j]), float64(greatest[j]), float64(origin[j]), sums[j], squares[j], x.Rows)
	}
	return all, nil
}

// summarisePrecisely adds a feature's remainders.
func summarisePrecisely(x nets.Matrix, feature int) summary {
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
	remainders := x.Remainders[feature]
	least, greatest, rounded := x.Values[feature], x.Values[feature], false
	for i, remainder := range remainders {
		v := x.Row(i)[feature]
		least, greatest, rounded = min(least, v), max(greatest, v), rounded || remainder != 0
	}
	varies := least < greatest || slices.Min(remainders) < slices.Max(remainders)
	return precision.LargeOffset(least, greatest) && (rounded && varies || max(least, -greatest) >= precision.WholeLimit)
}

// Fit fits a checked scale to one or more rows. It sets the schema's means, bounds and precise features.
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
