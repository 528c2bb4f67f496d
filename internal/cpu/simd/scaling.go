package simd

import "math"

// ScaleValue is the scaling formula. Its twins are the vector versions of Scale, and glsl/matrix_scale.comp.
func ScaleValue(x, offset, span, gain float64) float64 { return (x - offset) / span * gain }

// GridValue is that formula for Fuzzy ART, where step is the grid's size over the span. Its whole part is
// the nearest point of the grid. The conversion forbids fusing, so that every processor rounds alike.
func GridValue(x, offset, step, gain float64) float64 { return float64((x-offset)*step*gain) + 0.5 }

// accumulate takes each x into its own bounds and sum. A NaN makes the sum NaN, and leaves the bounds undefined.
func accumulate(x, least, greatest, sums []float32) {
	for j, v := range x {
		least[j], greatest[j], sums[j] = min(least[j], v), max(greatest[j], v), sums[j]+v
	}
}

// The next two work in float64 without fusing, so that every processor gives the same bits. The length is a
// multiple of 4. They report whether all results are in range, and otherwise leave nothing of use.

// toGrid rounds (x − offset)·step·gain to a whole number from 0 to grid.
func toGrid(out []int32, x []float32, offsets, steps []float64, gain, grid float64) bool {
	for j := range out {
		t := GridValue(float64(x[j]), offsets[j], steps[j], gain)
		out[j] = int32(t)
		if !(t >= 0 && t < grid+1) {
			return false
		}
	}
	return true
}

// scale gives (x − offset)/span·gain, within ±bound.
func scale(out, x []float32, offsets, spans []float64, gain, bound float64) bool {
	for j := range out {
		t := ScaleValue(float64(x[j]), offsets[j], spans[j], gain)
		out[j] = float32(t)
		if !(math.Abs(t) <= bound) {
			return false
		}
	}
	return true
}
