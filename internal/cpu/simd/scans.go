package simd

import "math"

func least(x []float32) float32 {
	found := float32(math.MaxFloat32)
	for _, v := range x {
		if v < found {
			found = v
		}
	}
	return found
}

// LaneNumbers is LeastTwo's second argument, from which the vector versions work out the index.
var LaneNumbers = &[16]float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// leastTwo returns the least value, the least of the others, and the first index that has the least. No value that it
// returns is above MaxFloat32. Unlike least and firstBelow together, it has no branch that depends on the values.
func leastTwo(x []float32, _ *[16]float32) (first, next, index float32) {
	first, next = math.MaxFloat32, math.MaxFloat32
	for i, v := range x {
		if v < first {
			first, next, index = v, first, float32(i)
		} else if v < next {
			next = v
		}
	}
	return first, next, index
}

// leastTwoOfColumns does as leastTwo does for each column of scores, whose rows are pitch apart and are numbered from first. It goes on
// from the values that least, next and places have, which must come from lower numbers. The length is a multiple of 32.
func leastTwoOfColumns(least, next, places, scores []float32, pitch, rows int, first float32) {
	for row := range rows {
		for i, v := range scores[row*pitch:][:len(least)] {
			if v < least[i] {
				least[i], next[i], places[i] = v, least[i], first+float32(row)
			} else if v < next[i] {
				next[i] = v
			}
		}
	}
}

// bitsBelow has a bit for each value that is under the bound. The length is 32 or 64.
func bitsBelow(x []float32, bound float32) (bits uint64) {
	for i, v := range x {
		if v < bound {
			bits |= 1 << i
		}
	}
	return bits
}

// firstBelow returns the index of the first value under bound, or len(x).
func firstBelow(x []float32, bound float32) int {
	for i, v := range x {
		if v < bound {
			return i
		}
	}
	return len(x)
}

// sumDecays is Σ exp(−rate·(x − from)), where no x is below from.
func sumDecays(x []float32, from, rate float32) (sum float32) {
	for _, v := range x {
		sum += decayOf((from - v) * rate)
	}
	return sum
}

// rootGaps replaces each of far with farGain·√(far − floor) − nearGain·√(near + floor). The first root is 0 where it is not real.
func rootGaps(far, near []float32, floor, farGain, nearGain float32) {
	for i, v := range far {
		far[i] = float32(farGain*float32(math.Sqrt(float64(max(0, v-floor))))) - float32(nearGain*float32(math.Sqrt(float64(near[i]+floor))))
	}
}
