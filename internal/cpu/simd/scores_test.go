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
func checkScores(t *testing.T, twin ScoreRoutine, step int) {
	random := rand.New(rand.NewPCG(1, 2))
	pairsOf := func(count int) []int32 { return filled(count, func() int32 { return int32(random.Uint32()) }) }
	for n := range 24 {
		const pitch = 200
		rows, pairs := n%4*step, 1+n
		queries, panels, scales := pairsOf(ScoreQueries*pairs), pairsOf(rows*pairs), &[ScoreQueries]float32{1, -2, 0.5, 0x1p-20, 0x1p-30, -0x1p-28}
		rowScales, halfNorms, got := drawn[float32](random, rows), drawn[float32](random, rows), drawn[float32](random, ScoreQueries*pitch)
		want := slices.Clone(got)
		twin(got[:rows], pitch, queries, scales, panels, rowScales, halfNorms, 77)
		scores(want[:rows], pitch, queries, scales, panels, rowScales, halfNorms, 77)
		if !slices.Equal(got, want) {
			t.Fatalf("%d rows of %d pairs: got %v, want %v", rows, pairs, got, want)
		}
	}
}

func TestScoresEqualTheirTwin(t *testing.T) {
	checkScores(t, Scores, TileRows)
	checkScores(t, NarrowScores, ScoreLanes)
}

func TestFloat64RoutinesEqualTheirTwins(t *testing.T) {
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
		AddWide(got[:n], x)
		addWide(want[:n], x)
		if !slices.Equal(got, want) {
			t.Errorf("length %d: after adding, the sum is %v, want %v", n, got, want)
		}
	}
}

func TestRoundScaledEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 40 {
		x, centre, got, want := drawn[float32](random, n), drawn[float32](random, n), make([]int32, n+1), make([]int32, n+1)
		if a, b := RoundScaled(got[:n], x, centre, 1999.25), roundScaled(want[:n], x, centre, 1999.25); a != b || !slices.Equal(got, want) {
			t.Errorf("length %d: got %v and %v, want %v and %v", n, got, a, want, b)
		}
	}
	out := make([]int32, 2)
	if missed := RoundScaled(out, []float32{3, -1}, []float32{2, 2}, 10.25); int16(out[0]) != 10 || int16(out[1]) != -31 || missed != 0.125 {
		t.Error(out, missed)
	}
}
