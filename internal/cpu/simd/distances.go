package simd

import (
	"math"
	"slices"
)

// TileRows is the number of rows in a tile, which holds their first feature, then their second, and so on.
const TileRows = 64

// squaredDistances compares x with the rows of whole tiles.
func squaredDistances(out, x, tiles []float32) {
	for ; len(out) >= TileRows; out = out[TileRows:] {
		var sums [TileRows]float32
		for _, v := range x {
			for lane, w := range (*[TileRows]float32)(tiles) {
				sums[lane] += (v - w) * (v - w)
			}
			tiles = tiles[TileRows:]
		}
		copy(out, sums[:])
	}
}

func absoluteDistances(out, x, tiles []float32) {
	clear(out)
	for i := range len(out) / TileRows * len(x) {
		sums, v := cell(out, i/len(x)), x[i%len(x)]
		for lane, w := range cell(tiles, i) {
			sums[lane] += abs(v - w)
		}
	}
}

// squaredDistancesWithGaps passes over the features in which x is MaxFloat32.
func squaredDistancesWithGaps(out, x, tiles []float32) {
	eachPresent(out, x, tiles, func(difference float32) float32 { return difference * difference })
}

func absoluteDistancesWithGaps(out, x, tiles []float32) { eachPresent(out, x, tiles, abs) }

func eachPresent(out, x, tiles []float32, term func(difference float32) float32) {
	clear(out)
	for i := range len(out) / TileRows * len(x) {
		sums, v := cell(out, i/len(x)), x[i%len(x)]
		for lane := 0; v < math.MaxFloat32 && lane < TileRows; lane++ {
			sums[lane] += term(v - tiles[i*TileRows+lane])
		}
	}
}

// squaredDistancesOfFour does the same for x and the three queries after it. Their results are pitch apart.
func squaredDistancesOfFour(out []float32, pitch int, x []float32, stride int, tiles []float32) {
	for q := range 4 {
		squaredDistances(out[q*pitch:q*pitch+len(out)], x[q*stride:q*stride+len(x)], tiles)
	}
}

func absoluteDistancesOfFour(out []float32, pitch int, x []float32, stride int, tiles []float32) {
	for q := range 4 {
		absoluteDistances(out[q*pitch:q*pitch+len(out)], x[q*stride:q*stride+len(x)], tiles)
	}
}

// squaredDistancesOfTile takes one tile, and also returns the least distance and the first lane that has it.
func squaredDistancesOfTile(out, x, tile []float32) (float32, int) {
	squaredDistances(out, x, tile)
	return least(out), slices.Index(out, least(out))
}

func absoluteDistancesOfTile(out, x, tile []float32) (float32, int) {
	absoluteDistances(out, x, tile)
	return least(out), slices.Index(out, least(out))
}

// BoundLanes is the number of boxes in a group, which for each feature has their low corners and then their high ones.
const BoundLanes = 32

// squaredDistancesOfBoxes compares x with the nearest point of each box, in whole groups.
func squaredDistancesOfBoxes(out, x, boxes []float32) {
	clear(out)
	eachGap(out, x, boxes, func(sum *float32, gap float32) { *sum += gap * gap })
}

func absoluteDistancesOfBoxes(out, x, boxes []float32) {
	clear(out)
	eachGap(out, x, boxes, func(sum *float32, gap float32) { *sum += abs(gap) })
}

func eachGap(out, x, boxes []float32, add func(sum *float32, gap float32)) {
	for ; len(out) >= BoundLanes; out = out[BoundLanes:] {
		for _, v := range x {
			for lane := range BoundLanes {
				add(&out[lane], v-min(max(v, boxes[lane]), boxes[BoundLanes+lane]))
			}
			boxes = boxes[2*BoundLanes:]
		}
	}
}

// pull moves each row of one tile its share of the way to x.
func pull(tile, x, shares []float32) {
	for j, v := range x {
		w := cell(tile, j)
		for lane, share := range shares[:len(w)] {
			w[lane] += share * (v - w[lane])
		}
	}
}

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
var LaneNumbers = &[8]float32{0, 1, 2, 3, 4, 5, 6, 7}

// leastTwo returns the least value, the least of the others, and the first index that has the least. No value that it
// returns is above MaxFloat32. Unlike least and firstBelow together, it has no branch that depends on the values.
func leastTwo(x []float32, _ *[8]float32) (first, next, index float32) {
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
