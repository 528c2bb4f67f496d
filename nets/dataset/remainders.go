package dataset

import (
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// choosePrecise is for data without a model. A feature can have a large offset only if it has one in the first rows.
func (r *Reader) choosePrecise(firstRows []float32) {
	r.preciseChosen = true
	for j := 0; j < r.features && r.schema.Pattern != nets.Image; j++ {
		least, greatest, large := float32(math.MaxFloat32), float32(-math.MaxFloat32), true
		for i := j; i < len(firstRows) && large; i += r.features {
			if v := firstRows[i]; !isGap(v) {
				least, greatest = min(least, v), max(greatest, v)
				large = precision.LargeOffset(least, greatest)
			}
		}
		if large {
			r.precise = append(r.precise, j)
		}
	}
}

// dropNeedlessRemainders settles the choice, now that all rows are known.
func dropNeedlessRemainders(x *nets.Matrix) {
	maps.DeleteFunc(x.Remainders, func(feature int, _ []float64) bool { return !scaling.NeedsRemainders(*x, feature) })
	if len(x.Remainders) == 0 {
		x.Remainders = nil
	}
}

// concat joins one or more parts, of which only some may have remainders.
func concat(parts []nets.Matrix) (x nets.Matrix) {
	values := make([][]float32, len(parts))
	for i, part := range parts {
		values[i], x.Rows, x.Gaps = part.Values, x.Rows+part.Rows, x.Gaps || part.Gaps
	}
	x.Cols, x.Values = parts[0].Cols, slices.Concat(values...)
	first := 0
	for _, part := range parts {
		for feature, remainders := range part.Remainders {
			if x.Remainders == nil {
				x.Remainders = map[int][]float64{}
			}
			if x.Remainders[feature] == nil {
				x.Remainders[feature] = make([]float64, x.Rows)
			}
			copy(x.Remainders[feature][first:], remainders)
		}
		first += part.Rows
	}
	return x
}
