// Package scaling fits the map from a user's units to a net's.
package scaling

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
)

// Identity leaves so many features as they are.
func Identity(features int) *nets.Scaling {
	return &nets.Scaling{Scale: nets.Scale{Method: nets.None}, Offset: make([]float64, features), Span: slices.Repeat([]float64{1}, features)}
}

// Check reports whether a scale can be fitted.
func Check(scale nets.Scale) error {
	switch scale.Method {
	case nets.MinMax, nets.Standard, nets.Unit, nets.None:
		return nil
	case nets.Range:
		if low, high := float32(scale.Low), float32(scale.High); low < high && Finite(low) && Finite(high) {
			return nil
		}
		return invalid.Errorf("range %g:%g: the low end must be below the high end, and both finite", scale.Low, scale.High)
	}
	return invalid.Errorf("scale %q: want minmax, standard, unit or none", scale.Method)
}

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float32) bool { return v >= -math.MaxFloat32 && v <= math.MaxFloat32 }

// NotFinite is the error for such a value at a row and feature, counted from 0.
func NotFinite(row, feature int, v float32) error {
	return invalid.Errorf("row %d, feature %d is %v: values must be finite", row+1, feature+1, v)
}

// Fit fits a checked scale to one or more rows, and returns their means too.
func Fit(ctx context.Context, scale nets.Scale, x nets.Matrix) (nets.Scaling, []float32, error) {
	least, greatest := slices.Clone(x.Row(0)), slices.Clone(x.Row(0))
	sums, squares := make([]float64, x.Cols), make([]float64, x.Cols)
	origin := x.Row(0) // sums about a point inside the data do not cancel
	for i := range x.Rows {
		if i%1024 == 0 && ctx.Err() != nil {
			return nets.Scaling{}, nil, ctx.Err()
		}
		for j, v := range x.Row(i) {
			if !Finite(v) {
				return nets.Scaling{}, nil, NotFinite(i, j, v)
			}
			least[j], greatest[j] = min(least[j], v), max(greatest[j], v)
			d := float64(v) - float64(origin[j])
			sums[j] += d
			squares[j] += float64(d * d) // the conversion forbids fusing, which only some processors do
		}
	}

	s := nets.Scaling{Scale: scale, Offset: make([]float64, x.Cols), Span: make([]float64, x.Cols)}
	means, n := make([]float32, x.Cols), float64(x.Rows)
	for j := range means {
		shift := sums[j] / n
		mean := float64(origin[j]) + shift
		means[j] = float32(mean)
		switch scale.Method {
		case nets.MinMax:
			s.Offset[j], s.Span[j] = float64(least[j]), float64(greatest[j])-float64(least[j])
		case nets.Standard:
			s.Offset[j], s.Span[j] = mean, math.Sqrt(max(0, squares[j]/n-float64(shift*shift)))
		case nets.Range: // rounded as the data is, so that a value at either end is inside
			s.Offset[j] = float64(float32(scale.Low))
			s.Span[j] = float64(float32(scale.High)) - s.Offset[j]
		}
		if s.Span[j] == 0 {
			s.Span[j] = 1
		}
	}
	return s, means, nil
}

// Unscale maps a scaled value of a feature back. Unit scaling cannot be undone, and stays.
func Unscale(s *nets.Scaling, feature int, v float64) float64 {
	return s.Offset[feature] + v*s.Span[feature]
}

// Fold changes a layer that takes scaled rows into one that takes them unscaled, but for the gain.
func Fold(s *nets.Scaling, weights nets.Matrix, biases []float32) {
	for j, bias := range biases {
		sum := float64(bias)
		for i := range weights.Rows {
			w := float64(weights.Row(i)[j]) / s.Span[i]
			weights.Row(i)[j], sum = float32(w), sum-w*s.Offset[i]
		}
		biases[j] = float32(sum)
	}
}
