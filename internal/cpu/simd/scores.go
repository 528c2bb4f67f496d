package simd

import "math"

// The sizes that Scores works in.
const (
	ScoreQueries  = 6    // taken at once
	ScoreLanes    = 16   // rows in a panel, which holds their first word of features, then their second, and so on
	MostScoreRows = 1024 // in one call
)

// QueryTerms has what each query brings to its scores, besides its features.
type QueryTerms = struct {
	Starts                    [ScoreQueries]int32
	Scales, HalfNorms, Limits [ScoreQueries]float32
}

// ScoreHits has a bit for each query and row, which is set if their score is under the query's limit. Bits past the last row stay as
// they were.
type ScoreHits = [ScoreQueries][MostScoreRows / 64]uint64

// ScoreRoutine is Scores or ByteScores.
type ScoreRoutine = func(out []float32, pitch int, queries []int32, terms *QueryTerms, panels []int32, rowScales, halfNorms []float32, hits *ScoreHits)

// scores estimates half a squared distance from an integer product, for ScoreQueries queries and a multiple of ScoreLanes rows. It sets
//
//	out[q·pitch + row] = terms.HalfNorms[q] + halfNorms[row] − terms.Scales[q]·rowScales[row]·(terms.Starts[q] + x·w)
//
// Each word of the queries and the panels is a pair of int16 features. The queries are interleaved as a panel's rows are.
// The length of out is the number of rows.
func scores(out []float32, pitch int, queries []int32, terms *QueryTerms, panels []int32, rowScales, halfNorms []float32, hits *ScoreHits) {
	scoreWords(out, pitch, queries, terms, panels, rowScales, halfNorms, hits, func(x, w int32) int32 {
		return int32(int16(x))*int32(int16(w)) + (x>>16)*(w>>16)
	})
}

// byteScores is scores for words of four int8 features. Those of the panels have ByteOffset added, and count with it.
func byteScores(out []float32, pitch int, queries []int32, terms *QueryTerms, panels []int32, rowScales, halfNorms []float32, hits *ScoreHits) {
	scoreWords(out, pitch, queries, terms, panels, rowScales, halfNorms, hits, func(x, w int32) (sum int32) {
		for shift := 0; shift < 32; shift += 8 {
			sum += int32(int8(x>>shift)) * (int32(int8(w>>shift-ByteOffset)) + ByteOffset)
		}
		return sum
	})
}

func scoreWords(out []float32, pitch int, queries []int32, terms *QueryTerms, panels []int32, rowScales, halfNorms []float32, hits *ScoreHits, product func(x, w int32) int32) {
	words := len(queries) / ScoreQueries
	for q, start := range terms.Starts {
		to := out[q*pitch : q*pitch+len(out)]
		for row := range to {
			sum, w := start, panels[row/ScoreLanes*ScoreLanes*words+row%ScoreLanes:]
			for word := range words {
				sum += product(queries[word*ScoreQueries+q], w[word*ScoreLanes])
			}
			to[row] = terms.HalfNorms[q] + halfNorms[row] - terms.Scales[q]*(rowScales[row]*float32(sum))
			hits[q][row/64] &^= 1 << (row % 64)
			if to[row] < terms.Limits[q] {
				hits[q][row/64] |= 1 << (row % 64)
			}
		}
	}
}

// prefetch starts to bring x into the cache, and does not wait for it.
func prefetch([]float32) {}

// farthest is the greatest |x − centre| of any feature.
func farthest(x, centre []float32) (most float32) {
	for j, v := range x {
		most = max(most, abs(v-centre[j]))
	}
	return most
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
