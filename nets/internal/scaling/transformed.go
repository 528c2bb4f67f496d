package scaling

import (
	"context"
	"math"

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
	const partValues, leastPartRows, partsAtOnce, logarithmCost = 1 << 15, 256, 256, 40
	own := make([]Summary, len(features))
	err := rows.Scan(ctx, func(x nets.Matrix) error {
		size := max(leastPartRows, partValues/x.Cols)
		for first := 0; first < x.Rows; first += size * partsAtOnce {
			count := min(partsAtOnce, (x.Rows-first-1)/size+1)
			parts := make([]Summary, count*len(features))
			if err := parallel.For(ctx, len(parts), logarithmCost*size, func(from, to int) {
				for i := from; i < to; i++ {
					start := first + i/len(features)*size
					parts[i] = summariseRange(x, start, min(x.Rows, start+size), features[i%len(features)], s)
				}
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

// summariseRange gives the mean and the deviation of a transformed feature in rows [start, end).
func summariseRange(x nets.Matrix, start, end, feature int, s *nets.Scaling) Summary {
	var remainders []float64
	if isPrecise(s, feature) {
		remainders = x.Remainders[feature]
	}
	t, origin, sum, squares, count := s.Transforms[feature], math.NaN(), 0.0, 0.0, 0
	for i := start; i < end; i++ {
		narrow := x.Values[i*x.Cols+feature]
		if !scaler.Finite(narrow) {
			continue
		}
		v := float64(narrow)
		if remainders != nil {
			v += remainders[i]
		}
		v = t.Apply(v)
		if count == 0 { // sums about a point inside the data do not cancel
			origin = v
		}
		sum, squares, count = sum+(v-origin), squares+float64((v-origin)*(v-origin)), count+1
	}
	if count == 0 {
		return Summary{}
	}
	return newSummary(origin, 0, 0, 0, sum, squares, count)
}
