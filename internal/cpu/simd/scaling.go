package simd

import "math"

// These work in float64 without fusing, so that every processor gives the same bits. The length is a
// multiple of 4. They report whether all results are in range, and otherwise leave nothing of use.

// toGrid rounds (x − offset)·step·gain to a whole number from 0 to grid.
func toGrid(out []int32, x []float32, offsets, steps []float64, gain, grid float64) bool {
	for j := range out {
		t := float64((float64(x[j])-offsets[j])*steps[j]*gain) + 0.5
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
		t := (float64(x[j]) - offsets[j]) / spans[j] * gain
		out[j] = float32(t)
		if !(math.Abs(t) <= bound) {
			return false
		}
	}
	return true
}
