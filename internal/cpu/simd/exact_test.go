package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
)

// These routines give the same bits on every processor, and so do Fuzzy ART's models.

func filled[T any](count int, draw func() T) []T {
	values := make([]T, count)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func TestFirstResonantIsExactAtTheLeastSpan(t *testing.T) {
	onEachSet(t, testFirstResonantIsExactAtTheLeastSpan)
}

func testFirstResonantIsExactAtTheLeastSpan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for features := 4; features <= 64; features += 4 {
		corner := func() int32 { return random.Int32N(math.MaxInt32 / int32(features)) }
		x, groups := filled(features, corner), filled(9*2*BoxLanes*features, corner)
		// Each turn lowers the bound to a span that passed, or just under it, until none does.
		for maxSpan, turn := int32(math.MaxInt32), 0; ; turn++ {
			var got, want [BoxLanes]int32
			gotSkipped, gotLanes := FirstResonant(&got, x, groups, maxSpan)
			skipped, lanes := firstResonant(&want, x, groups, maxSpan)
			if gotSkipped != skipped || gotLanes != lanes || lanes != 0 && got != want {
				t.Fatalf("%d features, within %d: got %d, %#x, %v; want %d, %#x, %v", features, maxSpan, gotSkipped, gotLanes, got, skipped, lanes, want)
			}
			if lanes == 0 {
				break
			}
			maxSpan = slices.Min(want[:]) - int32(turn%2)
		}
	}
}

func TestNearGroupsIsExactAtEveryBound(t *testing.T) { onEachSet(t, testNearGroupsIsExactAtEveryBound) }

func testNearGroupsIsExactAtEveryBound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	corner := func() byte { return byte(random.Uint32()) }
	for _, features := range []int{8, 24, 800} { // the last one's spans pass 16 bits
		const count = 64
		x, groups := filled(features, corner), filled(count*2*BoxLanes*features, corner)
		got := func(bound int) uint64 { return NearGroups(x, groups, count, int32(bound)) }
		for group := range count {
			first := sort.Search(256*features, func(bound int) bool { return got(bound)>>group&1 == 1 })
			alone := groups[group*2*BoxLanes*features:]
			if nearGroups(x, alone, 1, int32(first)) != 1 || nearGroups(x, alone, 1, int32(first-1)) != 0 {
				t.Fatalf("%d features: group %d is first near at %d, and its twin's is not", features, group, first)
			}
		}
	}
}

func TestScalingIsExact(t *testing.T) { onEachSet(t, testScalingIsExact) }

func testScalingIsExact(t *testing.T) {
	const count, grid = 4000, 1 << 30
	random := rand.New(rand.NewPCG(1, 2))
	x, offsets := filled(count, random.Float32), filled(count, func() float64 { return -random.Float64() })
	factors := filled(count, func() float64 { return 0.5 + random.Float64()/2 })
	gotInts, wantInts := make([]int32, count), make([]int32, count)
	gotFloats, wantFloats := make([]float32, count), make([]float32, count)
	if !ToGrid(gotInts, x, offsets, factors, grid/2.1, grid) || !toGrid(wantInts, x, offsets, factors, grid/2.1, grid) || !slices.Equal(gotInts, wantInts) {
		t.Error("ToGrid differs from its twin")
	}
	if !Scale(gotFloats, x, offsets, factors, 0.9, 4) || !scale(wantFloats, x, offsets, factors, 0.9, 4) || !slices.Equal(gotFloats, wantFloats) {
		t.Error("Scale differs from its twin")
	}
	for lane := range 12 {
		for _, outside := range []float32{-99, 99, float32(math.NaN())} {
			spoilt := slices.Clone(x[:12])
			spoilt[lane] = outside
			if ToGrid(gotInts[:12], spoilt, offsets, factors, grid/2.1, grid) || Scale(gotFloats[:12], spoilt, offsets, factors, 0.9, 4) {
				t.Errorf("%v at %d passes as in range", outside, lane)
			}
		}
	}
}

// A sum across lanes is taken in 8 on every processor.
func TestSumDecaysHasTheSameBitsInEachSet(t *testing.T) {
	x, want := filled(300, rand.New(rand.NewPCG(1, 2)).Float32), []float32(nil)
	onEachSet(t, func(t *testing.T) {
		var got []float32
		for n := range x {
			got = append(got, SumDecays(x[:n], 0, 3))
		}
		if want != nil && !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		want = got
	})
}
