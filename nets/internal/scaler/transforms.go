package scaler

import (
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets/transform"
)

// transformCost is that of one logarithm, for package parallel.
const transformCost = 40

// transformed is a feature that has a transform.
type transformed struct {
	transform.Transform
	feature int
	precise int // its place in the scaling's Precise, or −1
	// constant is nil unless the feature is one. It is the value after the transform.
	constant *float64
}

// listTransformed leaves out the features whose transform is none.
func (s *Scaling) listTransformed() (list []transformed) {
	for j, t := range s.Transforms {
		if t.Function == transform.None {
			continue
		}
		f := transformed{Transform: t, feature: j, precise: -1}
		if value, constant := s.Constants[j]; constant {
			f.constant = new(t.Apply(value))
		} else if k, precise := slices.BinarySearch(s.Precise, j); precise {
			f.precise = k
		}
		list = append(list, f)
	}
	return list
}

// transform puts the transformed values of row i in a copy of it, and moves what float32 rounds off them into the offsets.
// A gap or a bad value stays what it is, and a value outside the domain becomes an infinity.
func (r *reader) transform(i int, row []float32, offsets []float64) {
	given := r.x.row(i)
	for k := range r.scaling.transformed {
		f := &r.scaling.transformed[k]
		j, v := f.feature, float64(given[f.feature])
		switch {
		case !Finite(given[j]):
			continue
		case f.Refuses(v):
			row[j] = infinity
			continue
		case f.constant != nil:
			v = *f.constant
		case f.precise >= 0 && len(r.remainders) > 0 && r.remainders[f.precise] != nil:
			v = f.Apply(v + r.remainders[f.precise][i])
		default:
			v = f.Apply(v)
		}
		row[j] = float32(v)
		offsets[j] = r.scaling.Offset[j] - (v - float64(row[j]))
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

// OutsideDomain is the error for a value that a transform refuses. The row is counted from 0.
func OutsideDomain[T float32 | float64](row int, column string, v T, t transform.Transform) error {
	instead := "asinh takes any number"
	if v == 0 {
		instead = "log1p takes 0 too, and " + instead
	}
	return invalid.Errorf("row %d, %s is %v: the transform %s needs values above %g; %s", row+1, column, v, t, t.Bound(), instead)
}

// refusal is the error for a feature of row i that lies outside its domain, or nil.
func (s *Scaling) refusal(x *Matrix, i, feature int) error {
	t, v := transform.At(s.Transforms, feature), x.row(i)[feature]
	if !t.Refuses(float64(v)) {
		return nil
	}
	return OutsideDomain(i, fmt.Sprint("feature ", feature+1), v, t)
}
