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

// ScoreRoutine is Scores, ScoresAlone, ByteScores or SmallByteScores.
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

// SmallByteRun is the number of words that SmallByteScores sums in 16 bits.
const SmallByteRun = 32

// smallByteScores is scores for words of four bytes: signed ones in the queries, and those of the panels from 0 to 127. In each run of
// words, the first two bytes of every word have one sum and the last two have another. Both are int16s that wrap around, and they start
// at the two halves of an extra word, which comes before each of a query's runs.
func smallByteScores(out []float32, pitch int, queries []int32, terms *QueryTerms, panels []int32, rowScales, halfNorms []float32, hits *ScoreHits) {
	steps := len(queries) / ScoreQueries
	words := steps - (steps+SmallByteRun)/(SmallByteRun+1)
	scoreRows(out, pitch, terms, panels, words, rowScales, halfNorms, hits, func(q int, row []int32) (sum int32) {
		for first, step := 0, 0; first < words; first += SmallByteRun {
			start := queries[step*ScoreQueries+q]
			halves := [2]int16{int16(start), int16(start >> 16)}
			step++
			for word := first; word < min(words, first+SmallByteRun); word, step = word+1, step+1 {
				for i := range 4 {
					halves[i/2] += int16(int8(queries[step*ScoreQueries+q]>>(8*i))) * int16(uint8(row[word*ScoreLanes]>>(8*i)))
				}
			}
			sum += int32(halves[0]) + int32(halves[1])
		}
		return sum
	})
}

func scoreWords(out []float32, pitch int, queries []int32, terms *QueryTerms, panels []int32, rowScales, halfNorms []float32, hits *ScoreHits, product func(x, w int32) int32) {
	words := len(queries) / ScoreQueries
	scoreRows(out, pitch, terms, panels, words, rowScales, halfNorms, hits, func(q int, row []int32) (sum int32) {
		for word := range words {
			sum += product(queries[word*ScoreQueries+q], row[word*ScoreLanes])
		}
		return sum
	})
}

// scoreRows gives product the panels from a row's first word on.
func scoreRows(out []float32, pitch int, terms *QueryTerms, panels []int32, words int, rowScales, halfNorms []float32, hits *ScoreHits, product func(q int, row []int32) int32) {
	for q, start := range terms.Starts {
		to := out[q*pitch : q*pitch+len(out)]
		for row := range to {
			sum := start + product(q, panels[row/ScoreLanes*ScoreLanes*words+row%ScoreLanes:])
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
