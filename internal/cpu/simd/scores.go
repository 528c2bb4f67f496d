package simd

import "math"

// The sizes that Scores works in.
const (
	ScoreQueries = 6  // taken at once
	ScoreLanes   = 16 // rows in a panel, which holds their first pair of features, then their second, and so on
)

// ScoreRoutine is Scores or NarrowScores.
type ScoreRoutine = func(out []float32, pitch int, queries []int32, queryScales *[ScoreQueries]float32, panels []int32, rowScales, halfNorms []float32, start int32)

// NarrowScores is Scores for a multiple of ScoreLanes rows, and so never in AVX-512.
var NarrowScores = scores

// scores estimates |w|²/2 − x·w for ScoreQueries queries and a multiple of TileRows rows. It sets
//
//	out[q·pitch + row] = halfNorms[row] − queryScales[q]·rowScales[row]·(start + x·w)
//
// Each int32 of the queries and the panels is a pair of int16 features. The queries are interleaved as a panel's rows are.
// The length of out is the number of rows.
func scores(out []float32, pitch int, queries []int32, queryScales *[ScoreQueries]float32, panels []int32, rowScales, halfNorms []float32, start int32) {
	pairs := len(queries) / ScoreQueries
	for first := 0; first < len(out); first += ScoreLanes {
		panel := panels[first*pairs:]
		for q, queryScale := range queryScales {
			var sums [ScoreLanes]int32
			for pair := range pairs {
				x := queries[pair*ScoreQueries+q]
				for lane, w := range (*[ScoreLanes]int32)(panel[pair*ScoreLanes:]) {
					sums[lane] += int32(int16(x))*int32(int16(w)) + (x>>16)*(w>>16)
				}
			}
			to := out[q*pitch+first : q*pitch+first+ScoreLanes]
			for lane, sum := range sums {
				to[lane] = halfNorms[first+lane] - queryScale*(rowScales[first+lane]*float32(start+sum))
			}
		}
	}
}

// wideSquaredDistance is Σ(x − w)² in float64. The length is a multiple of 4.
func wideSquaredDistance(x, w []float32) (sum float64) {
	for i, v := range x {
		d := float64(v) - float64(w[i])
		sum += d * d
	}
	return sum
}

// roundScaled rounds (x − centre)·gain, which is within an int16, to whole numbers, and leaves each in the low 16 bits of out.
// It returns the sum of the squares of what that last rounding missed.
func roundScaled(out []int32, x, centre []float32, gain float32) (sum float32) {
	const shift = 0x1.8p23
	for i := range out {
		scaled := float32((x[i] - centre[i]) * gain)
		shifted := scaled + shift
		missed := scaled - (shifted - shift)
		out[i], sum = int32(math.Float32bits(shifted)), sum+missed*missed
	}
	return sum
}

// addWide adds float32s to float64s. The length is a multiple of 4.
func addWide(sum []float64, x []float32) {
	for i := range sum {
		sum[i] += float64(x[i])
	}
}

// weightedSum sets total to Σ factors[i]·rows[i]. The rows are as long as total, whose length is a multiple of 4.
// There is at least one factor.
func weightedSum(total, factors, rows []float64) {
	clear(total)
	for i, factor := range factors {
		for j, v := range rows[i*len(total):][:len(total)] {
			total[j] += factor * v
		}
	}
}
