package scaling

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/transform"
)

// transformedBounds describes a feature after its transform, but for the mean and the deviation. A transform rises, so the extremes stay the extremes.
func (f Summary) transformedBounds(t transform.Transform) Summary {
	return Summary{Rows: f.Rows, Least: t.Apply(f.Base + f.Least), Greatest: t.Apply(f.Base + f.Greatest)}
}

// summariseTransformed describes some features after their transforms, in one pass on all cores. The rows are not copied.
// Its parts are cut by size alone and merged in order, so the result does not depend on the number of cores.
func summariseTransformed(ctx context.Context, rows Rows, s *nets.Scaling, features []int) ([]Summary, error) {
	const partValues, leastPartRows, partsAtOnce, logarithmCost = 1 << 15, 256, 256, 30
	own := make([]Summary, len(features))
	err := rows.Scan(ctx, func(x nets.Matrix) error {
		size := max(leastPartRows, partValues/x.Cols)
		for first := 0; first < x.Rows; first += size * partsAtOnce {
			count := min(partsAtOnce, (x.Rows-first-1)/size+1)
			parts := make([]Summary, count*len(features))
			newColumn := func() []float64 { return make([]float64, 0, min(size, x.Rows)) }
			if err := parallel.With(ctx, len(parts), logarithmCost*size, newColumn, func(column []float64, i int) {
				start, j := first+i/len(features)*size, features[i%len(features)]
				parts[i] = momentsAfter(s.Transforms[j], appendColumn(column, x, start, min(x.Rows, start+size), j, s))
			}); err != nil {
				return err
			}
			mergeInto(own, parts)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	shares, err := ranks.Concat(rows.Ranks(), own)
	all := make([]Summary, len(features))
	mergeInto(all, shares)
	return all, err
}

// mergeInto takes parts that each have a summary for every feature.
func mergeInto(summaries, parts []Summary) {
	for i, part := range parts {
		summaries[i%len(summaries)] = summaries[i%len(summaries)].Merge(part)
	}
}

// appendColumn appends the values that a feature has in rows [start, end), with the remainders that the scaling reads.
func appendColumn(values []float64, x nets.Matrix, start, end, feature int, s *nets.Scaling) []float64 {
	var remainders []float64
	if isPrecise(s, feature) {
		remainders = x.Remainders[feature]
	}
	for i := start; i < end; i++ {
		switch v := x.Values[i*x.Cols+feature]; {
		case !scaler.Finite(v):
		case remainders != nil:
			values = append(values, float64(v)+remainders[i])
		default:
			values = append(values, float64(v))
		}
	}
	return values
}

// momentsAfter gives the mean and the deviation of values after a transform.
func momentsAfter(t transform.Transform, values []float64) Summary {
	if len(values) == 0 {
		return Summary{}
	}
	origin, sum, squares := t.Apply(values[0]), 0.0, 0.0 // sums about a point inside the data do not cancel
	for _, v := range values {
		d := t.Apply(v) - origin
		sum, squares = sum+d, squares+float64(d*d)
	}
	return newSummary(origin, 0, 0, 0, sum, squares, len(values))
}
