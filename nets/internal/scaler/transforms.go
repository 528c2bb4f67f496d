package scaler

import (
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets/transform"
)

// transformCost is that of one logarithm, for package parallel.
const transformCost = 30

// transformed is a feature that has a transform.
type transformed struct {
	transform.Transform
	feature int
	precise int // its place in the scaling's Precise, or −1
	bound   float64
	// A constant's value takes the place of any other in the domain.
	constant   float64
	isConstant bool
}

// listTransformed leaves out the features whose transform is none.
func (s *Scaling) listTransformed() (list []transformed) {
	for j, t := range s.Transforms {
		if t.Function == transform.None {
			continue
		}
		f := transformed{Transform: t, feature: j, precise: -1, bound: t.Bound()}
		f.constant, f.isConstant = s.Constants[j]
		if k, precise := slices.BinarySearch(s.Precise, j); precise {
			f.precise = k
		}
		list = append(list, f)
	}
	return list
}

// transform puts the transformed values of row i in a copy of it, and moves what float32 rounds off them into the offsets.
// A gap or a bad value stays what it is, and a value outside the domain becomes an infinity.
//
// It has three loops because a conversion from float32 waits for the last value in its register. In one loop, that
// would be the logarithm before, and the processor could not work on several at once.
func (r *reader) transform(i int, row []float32, offsets []float64) {
	given, features := r.given(i), r.scaling.transformed
	r.wide = parallel.Scratch(r.wide, len(features))
	values := r.wide
	for k := range features {
		f := &features[k]
		switch v := float64(given[f.feature]); {
		case !(v > f.bound && v <= math.MaxFloat32):
			values[k] = math.NaN()
		case f.isConstant:
			values[k] = f.constant
		case f.precise >= 0 && len(r.remainders) > 0 && r.remainders[f.precise] != nil:
			values[k] = v + r.remainders[f.precise][i]
		default:
			values[k] = v
		}
	}
	for k, v := range values {
		values[k] = features[k].Apply(v)
	}
	for k, v := range values {
		j := features[k].feature
		if !math.IsNaN(v) {
			row[j] = float32(v)
			offsets[j] = r.scaling.Offset[j] - (v - float64(row[j]))
		} else if Finite(given[j]) {
			row[j] = infinity
		}
	}
}

// FindRefused gives the first value of x that lies outside its feature's domain. The row is −1 if there is none.
func FindRefused(transforms []transform.Transform, x Matrix) (row, feature int) {
	var bounded []int
	for j, t := range transforms {
		if t.Refuses(t.Bound()) {
			bounded = append(bounded, j)
		}
	}
	for i := 0; bounded != nil && i < len(x.Values)/x.Cols; i++ {
		for _, j := range bounded {
			if transforms[j].Refuses(float64(x.Values[i*x.Cols+j])) {
				return i, j
			}
		}
	}
	return -1, 0
}

// OutsideDomain is the error for a value that a transform refuses.
func OutsideDomain[T float32 | float64](place string, v T, t transform.Transform) error {
	instead := "asinh takes any number"
	if v == 0 {
		instead = "log1p takes 0 too, and " + instead
	}
	return invalid.Errorf("%s is %v: the transform %s needs values above %g; %s", place, v, t, t.Bound(), instead)
}

// refusal is the error for a feature of row i that lies outside its domain, or nil.
func (r *reader) refusal(i, feature int) error {
	t, v := transform.At(r.scaling.Transforms, feature), r.given(i)[feature]
	if !t.Refuses(float64(v)) {
		return nil
	}
	return OutsideDomain(fmt.Sprintf("row %d, feature %d", i+1, feature+1), v, t)
}
