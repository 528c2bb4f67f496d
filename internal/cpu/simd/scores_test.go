package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func drawn[T float32 | float64](random *rand.Rand, count int) []T {
	return filled(count, func() T { return T(random.IntN(17) - 8) })
}

// The queries' scales are powers of two, so fusing changes nothing, and the twins agree to the bit. The sums wrap around.
func checkScores(t *testing.T, twin, inGo ScoreRoutine, smallBytes bool) {
	random := rand.New(rand.NewPCG(1, 2))
	wordsOf := func(count int) []int32 { return filled(count, func() int32 { return int32(random.Uint32()) }) }
	for n := range 70 {
		const pitch = 200
		rows, words := n%12*ScoreLanes, 1+n
		terms := &QueryTerms{Starts: [6]int32(wordsOf(6)), Scales: [6]float32{1, -2, 0.5, 0x1p-20, 0x1p-30, -0x1p-28}, HalfNorms: [6]float32(drawn[float32](random, 6))}
		queries, panels := wordsOf(ScoreQueries*words), wordsOf(rows*words)
		if smallBytes {
			queries = append(queries, wordsOf(ScoreQueries*((words+SmallByteRun-1)/SmallByteRun))...)
			for i := range panels {
				panels[i] &= 0x7f7f7f7f
			}
		}
		rowScales, halfNorms, got := drawn[float32](random, rows), drawn[float32](random, rows), drawn[float32](random, ScoreQueries*pitch)
		want := slices.Clone(got)
		var gotHits, wantHits ScoreHits
		terms.Limits = [6]float32(drawn[float32](random, 6))
		twin(got[:rows], pitch, queries, terms, panels, rowScales, halfNorms, &gotHits)
		inGo(want[:rows], pitch, queries, terms, panels, rowScales, halfNorms, &wantHits)
		if !slices.Equal(got, want) || gotHits != wantHits {
			t.Fatalf("%d rows of %d words: got %v, want %v", rows, words, got, want)
		}
	}
}

func TestScoresEqualTheirTwin(t *testing.T) { onEachSet(t, testScoresEqualTheirTwin) }

func testScoresEqualTheirTwin(t *testing.T) {
	checkScores(t, Scores, scores, false)
	checkScores(t, func(out []float32, pitch int, queries []int32, terms *QueryTerms, panels []int32, rowScales, halfNorms []float32, hits *ScoreHits) {
		Scores(make([]float32, ScoreQueries*pitch)[:len(out)], pitch, queries, terms, panels, rowScales, halfNorms, hits)
		ScoresAlone(out, pitch, queries, terms, panels, rowScales, halfNorms, new(ScoreHits))
	}, scores, false)
	if FastBytes {
		checkScores(t, ByteScores, byteScores, false)
	}
	if FastSmallBytes {
		checkScores(t, SmallByteScores, smallByteScores, true)
	}
}

func TestFloat64RoutinesEqualTheirTwins(t *testing.T) {
	onEachSet(t, testFloat64RoutinesEqualTheirTwins)
}

func testFloat64RoutinesEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 0; n < 100; n += 4 {
		x, w := drawn[float32](random, n+1), drawn[float32](random, n+1)
		x[0] = 1 << 20 // past what float32 can square and add
		if got, want := WideSquaredDistance(x[:n], w), wideSquaredDistance(x[:n], w); got != want {
			t.Errorf("length %d: the distance is %v, want %v", n, got, want)
		}
		factors, rows, got := drawn[float64](random, 1+n%7), drawn[float64](random, 7*n), drawn[float64](random, n+1)
		want := slices.Clone(got)
		WeightedSum(got[:n], factors, rows)
		weightedSum(want[:n], factors, rows)
		if !slices.Equal(got, want) {
			t.Errorf("length %d: the sum is %v, want %v", n, got, want)
		}
		groups, members := []int32{2, 0, 2, 5}, drawn[float32](random, 4*n)
		got, want = slices.Clone(rows), slices.Clone(rows)
		AddRows(groups, members, n, got, n+n/8)
		addRows(groups, members, n, want, n+n/8)
		AddMoments(x[:n], rows, got[n:], got[3*n:])
		addMoments(x[:n], rows, want[n:], want[3*n:])
		if !slices.Equal(got, want) {
			t.Errorf("length %d: after adding rows and moments, the sums are %v, want %v", n, got, want)
		}
	}
}

func TestRoundScaledEqualsItsTwin(t *testing.T) { onEachSet(t, testRoundScaledEqualsItsTwin) }

func testRoundScaledEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 40 {
		x, centre, got, want := drawn[float32](random, n), drawn[float32](random, n), make([]int32, n+1), make([]int32, n+1)
		if a, b := RoundScaled(got[:n], x, centre, 1999.25), roundScaled(want[:n], x, centre, 1999.25); a != b || !slices.Equal(got, want) {
			t.Errorf("length %d: got %v and %v, want %v and %v", n, got, a, want, b)
		}
		if a, b := Farthest(x, centre), farthest(x, centre); a != b {
			t.Errorf("length %d: the farthest is %v, want %v", n, a, b)
		}
	}
	out := make([]int32, 2)
	if missed := RoundScaled(out, []float32{3, -1}, []float32{2, 2}, 10.25); int16(out[0]) != 10 || int16(out[1]) != -31 || missed != 0.125 {
		t.Error(out, missed)
	}
}
