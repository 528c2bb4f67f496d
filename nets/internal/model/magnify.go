package model

import (
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// Magnification returns a power of two by which to multiply rows that lie so close together that float32 would lose
// their squared distances. It is 1 for ordinary rows, and if a length that matters besides theirs is ordinary.
// The first set has no gaps.
func Magnification(length float64, sets ...Patterns) float64 {
	const ordinary, largestAfter = 0x1p-20, 0x1p40
	first, largest := sets[0].Row(0)[:sets[0].Features], 0.0
	for _, p := range sets {
		for i := 0; i < p.Rows && length < ordinary; i++ {
			for j, v := range p.Row(i)[:len(first)] {
				if v != kernel.Gap {
					length, largest = max(length, math.Abs(float64(v)-float64(first[j]))), max(largest, math.Abs(float64(v)))
				}
			}
		}
	}
	if length >= ordinary || length == 0 {
		return 1
	}
	return math.Ldexp(1, max(0, math.Ilogb(min(1/length, largestAfter/largest))))
}

// Times returns the values multiplied by a gain. It copies them unless that is 1.
func Times(values []float32, gain float64) []float32 {
	if gain == 1 {
		return values
	}
	products := make([]float32, len(values))
	for i, v := range values {
		products[i] = v
		if v != kernel.Gap {
			products[i] = float32(float64(v) * gain)
		}
	}
	return products
}
