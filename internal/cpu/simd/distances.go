package simd

import (
	"math"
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

// squaredDistancesOfTile takes one tile, and also returns a bit for each row whose distance is under the bound.
func squaredDistancesOfTile(out, x, tile []float32, bound float32) uint64 {
	squaredDistances(out[:TileRows], x, tile)
	return bitsBelow(out[:TileRows], bound)
}

func absoluteDistancesOfTile(out, x, tile []float32, bound float32) uint64 {
	absoluteDistances(out[:TileRows], x, tile)
	return bitsBelow(out[:TileRows], bound)
}

// BoundLanes is the number of boxes in a group, which for each feature has their low corners and then their high ones.
const BoundLanes = 32

// squaredDistancesOfBoxes compares x with the nearest point of each box of a group. It returns a bit for each that is under the bound.
func squaredDistancesOfBoxes(out, x, boxes []float32, bound float32) uint64 {
	return sumGaps(out[:BoundLanes], x, boxes, bound, func(gap float32) float32 { return gap * gap })
}

func absoluteDistancesOfBoxes(out, x, boxes []float32, bound float32) uint64 {
	return sumGaps(out[:BoundLanes], x, boxes, bound, abs)
}

func sumGaps(out, x, boxes []float32, bound float32, term func(gap float32) float32) uint64 {
	clear(out)
	for _, v := range x {
		for lane := range out {
			out[lane] += term(v - min(max(v, boxes[lane]), boxes[BoundLanes+lane]))
		}
		boxes = boxes[2*BoundLanes:]
	}
	return bitsBelow(out, bound)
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
