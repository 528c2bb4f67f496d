// Package scaling fits the map from a user's units to a net's.
package scaling

import (
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/transform"
)

// Identity is the scaling that leaves every feature as it is.
func Identity(features int) *nets.Scaling {
	return &nets.Scaling{Scale: nets.Scale{Method: nets.None}, Offset: make([]float64, features), Span: slices.Repeat([]float64{1}, features)}
}

// Check reports whether a scale can be fitted.
func Check(scale nets.Scale) error {
	switch scale.Method {
	case nets.MinMax, nets.Standard, nets.Robust, nets.Unit, nets.Shift, nets.None:
		return nil
	case nets.Range:
		if scale.Low < scale.High && scaler.Finite(float32(scale.Low)) && scaler.Finite(float32(scale.High)) {
			return nil
		}
		return invalid.Errorf("range %g:%g: the low end must be below the high end, and both finite", scale.Low, scale.High)
	}
	return invalid.Errorf("scale %q: want minmax, standard, robust, unit, shift or none", scale.Method)
}

// Fold changes a layer that takes scaled rows into one that takes them unscaled, but for the transforms and the gain.
// A large offset makes large terms that cancel, so with precise features the weights and biases get remainders. A constant becomes part of
// the biases, and its weights 0, unless each row has a gain of its own.
func Fold(s *nets.Scaling, weights *nets.Matrix, biases []float32) (biasRemainders []float64) {
	if s.Precise != nil {
		weights.Remainders = map[int][]float64{}
	}
	for j, bias := range biases {
		sum, remainders := float64(bias), make([]float64, weights.Rows)
		for i := range weights.Rows {
			w := float64(weights.Row(i)[j]) / s.Span[i]
			if value, constant := s.Constants[i]; constant && s.Method != nets.Unit {
				w, sum = 0, sum+w*(transform.At(s.Transforms, i).Apply(value)-s.Offset[i])
			}
			weights.Row(i)[j], remainders[i], sum = float32(w), precision.Remainder(w), sum-w*s.Offset[i]
		}
		biases[j] = float32(sum)
		if s.Precise != nil {
			weights.Remainders[j], biasRemainders = remainders, append(biasRemainders, precision.Remainder(sum))
		}
	}
	return biasRemainders
}

// Fill puts means in a row's gaps, marks them as filled, and counts them.
func Fill(x *nets.Matrix, row int, means []float32, meanRemainders map[int]float64) (filled int) {
	for j, v := range x.Row(row) {
		if scaler.Finite(v) {
			continue
		}
		x.Row(row)[j], filled = means[j], filled+1
		if x.Filled == nil {
			x.Filled = map[int][]bool{}
		}
		if x.Filled[j] == nil {
			x.Filled[j] = make([]bool, x.Rows)
		}
		x.Filled[j][row] = true
		if remainders := x.Remainders[j]; remainders != nil {
			remainders[row] = meanRemainders[j]
		}
	}
	return filled
}

// FillGaps puts a schema's means in all of a matrix's gaps, in place.
func FillGaps(x *nets.Matrix, schema nets.Schema) {
	for i := 0; x.Gaps && i < x.Rows; i++ {
		Fill(x, i, schema.Means, schema.Precise)
	}
	x.Gaps = false
}
