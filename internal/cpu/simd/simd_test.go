package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// twins calls a routine in plain Go, or as it was chosen for this processor.
type twins func(plain bool, n int, s [][]float32)

func pick[F any](plain bool, inGo, chosen F) F {
	if plain {
		return inGo
	}
	return chosen
}

const scratch = 10_000

// pool is drawn once, since drawing is slow under an emulator. One value in nine is 0.
var pool = sync.OnceValue(func() []float32 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float32, 20*scratch)
	for i := range values {
		values[i] = float32(random.IntN(2001)-1000) / 256 * float32(min(1, random.IntN(9)))
	}
	return values
})

// compare runs both on the same random slices at every length, and so sees a write past the end too.
func compare(t *testing.T, name string, lengths int, run twins) {
	t.Run(name, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for n := range lengths {
			var got, want [][]float32
			for range 4 {
				values := pool()[random.IntN(len(pool())-scratch):][:scratch]
				got, want = append(got, slices.Clone(values)), append(want, slices.Clone(values))
			}
			run(false, n, got)
			run(true, n, want)
			for s := range want {
				for i := range want[s] {
					if got[s][i] != want[s][i] && !scalar.EqualWithinAbsOrRel(float64(got[s][i]), float64(want[s][i]), 2e-6, 2e-6) {
						t.Fatalf("length %d: slice %d has %v at %d, want %v", n, s, got[s][i], i, want[s][i])
					}
				}
			}
		}
	})
}

func spell(to []float32, bits uint64) {
	for i := range 64 {
		to[i] = float32(bits >> i & 1)
	}
}

func magnitudes(x []float32, gain float32) []float32 {
	for i, v := range x {
		x[i] = gain * abs(v)
	}
	return x
}

func TestEachRoutineEqualsItsTwin(t *testing.T) { onEachSet(t, testEachRoutineEqualsItsTwin) }

func testEachRoutineEqualsItsTwin(t *testing.T) {
	noise := make([]byte, scratch)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, run := range map[string]twins{
		"decay": func(p bool, n int, s [][]float32) { pick(p, decay, Decay)(magnitudes(s[0][:n], -30)) },
		"relu":  func(p bool, n int, s [][]float32) { pick(p, relu, ReLU)(s[0][:n]) },
		"sigmoid": func(p bool, n int, s [][]float32) {
			s[0][0], s[0][1] = 1e30, -1e30
			pick(p, sigmoid, Sigmoid)(s[0][:n])
		},
		"tanh":         func(p bool, n int, s [][]float32) { pick(p, tanh, Tanh)(s[0][:n]) },
		"reluSlope":    func(p bool, n int, s [][]float32) { pick(p, reluSlope, ReLUSlope)(s[0][:n], s[1]) },
		"sigmoidSlope": func(p bool, n int, s [][]float32) { pick(p, sigmoidSlope, SigmoidSlope)(s[0][:n], s[1]) },
		"tanhSlope":    func(p bool, n int, s [][]float32) { pick(p, tanhSlope, TanhSlope)(s[0][:n], s[1]) },
		"add":          func(p bool, n int, s [][]float32) { pick(p, add, Add)(s[0][:n], s[1]) },
		"addProduct":   func(p bool, n int, s [][]float32) { pick(p, addProduct, AddProduct)(s[0][:n], s[1], s[2]) },
		"descend":      func(p bool, n int, s [][]float32) { pick(p, descend, Descend)(s[0][:n], s[1], 0.3) },
		"momentum":     func(p bool, n int, s [][]float32) { pick(p, momentum, Momentum)(s[0][:n], s[1], s[2], 0.3, 0.9) },
		"adam": func(p bool, n int, s [][]float32) {
			pick(p, adam, Adam)(s[0][:n], s[1], s[2], magnitudes(s[3], 1), 0.3)
		},
		"rprop": func(p bool, n int, s [][]float32) { pick(p, rprop, RPROP)(s[0][:n], s[1], s[2], magnitudes(s[3], 14)) },
		"panel": func(p bool, n int, s [][]float32) {
			pick(p, panel, Panel)(s[0], 20, s[1], n%2*17, s[2], 3, 50, s[3], 19, n%20, 1+n%7)
		},
		"squaredDistances": func(p bool, n int, s [][]float32) {
			pick(p, squaredDistances, SquaredDistances)(s[0][:n%3*TileRows], s[1][:1+n], s[2])
		},
		"distances with gaps": func(p bool, n int, s [][]float32) {
			s[1][n/2], s[1][n/3] = math.MaxFloat32, math.MaxFloat32
			pick(p, squaredDistancesWithGaps, SquaredDistancesWithGaps)(s[0][:n%3*TileRows], s[1][:1+n], s[2])
			pick(p, absoluteDistancesWithGaps, AbsoluteDistancesWithGaps)(s[3][:n%3*TileRows], s[1][:1+n], s[2])
		},
		"rootGaps": func(p bool, n int, s [][]float32) {
			pick(p, rootGaps, RootGaps)(s[0][:n], magnitudes(s[1], 1), 0.25, 0.9, 1.1)
		},
		"least": func(p bool, n int, s [][]float32) { s[1][0] = pick(p, least, Least)(s[0][:n]) },
		"leastTwo": func(p bool, n int, s [][]float32) {
			s[1][0], s[1][1], s[1][2] = pick(p, leastTwo, LeastTwo)(s[0][:n], LaneNumbers)
			s[1][3], s[1][4], s[1][5] = pick(p, leastTwo, LeastTwo)(magnitudes(s[2][:n], 1), LaneNumbers) // zeros tie
		},
		"firstBelow": func(p bool, n int, s [][]float32) {
			s[1][0] = float32(pick(p, firstBelow, FirstBelow)(s[0][:n], float32(n%2*7)-3.6))
		},
		"bitsBelow": func(p bool, n int, s [][]float32) { spell(s[1], pick(p, bitsBelow, BitsBelow)(s[0][:32+n%2*32], 0)) },
		"sumDecays": func(p bool, n int, s [][]float32) { s[1][0] = pick(p, sumDecays, SumDecays)(s[0][:n], -4, 0.5) },
		"spread":    func(p bool, n int, s [][]float32) { pick(p, spread, Spread)(s[0], s[1][:1+n]) },
		"laneDots": func(p bool, n int, s [][]float32) {
			pick(p, laneDots, LaneDots)(s[0][:n%4*TileRows], s[1][:n%5*TileRows], s[2], n%3, 7)
		},
		"laneOuter": func(p bool, n int, s [][]float32) {
			pick(p, laneOuter, LaneOuter)(s[0], s[1][:n%4*TileRows], s[2][:n%5*TileRows])
		},
		"laneSoftmax": func(p bool, n int, s [][]float32) {
			pick(p, laneSoftmax, LaneSoftmax)(s[0][:(1+n)*TileRows], s[1], n/2, 0.5)
		},
		"squaredError": func(p bool, n int, s [][]float32) { pick(p, squaredError, SquaredError)(s[0][:n], s[1], 1, 0.5, 0.1) },
		"accumulate":   func(p bool, n int, s [][]float32) { pick(p, accumulate, Accumulate)(s[0][:n], s[1], s[2], s[3]) },
		"affine":       func(p bool, n int, s [][]float32) { pick(p, affine, Affine)(s[0][:n], 3, -1) },
		"band":         func(p bool, n int, s [][]float32) { pick(p, band, Band)(s[0][:n], noise, int32(n%3*8)) },
		"slide and moments": func(p bool, n int, s [][]float32) {
			sums, squares := make([]int32, n+6), make([]int32, n+6)
			for row := range 7 {
				pick(p, slide, Slide)(sums, squares, noise[400*row:], make([]byte, 400), int32(n%3*8))
			}
			pick(p, slide, Slide)(sums, squares, noise[400*7:], noise, int32(n%3*8))
			pick(p, moments, Moments)(s[0][:n], s[1], sums, squares)
		},
		"absoluteDistances": func(p bool, n int, s [][]float32) {
			pick(p, absoluteDistances, AbsoluteDistances)(s[0][:n%3*TileRows], s[1][:1+n], s[2])
		},
		"pull": func(p bool, n int, s [][]float32) { pick(p, pull, Pull)(s[0], s[1][:1+n], s[2]) },
		"firstResonant": func(p bool, n int, s [][]float32) {
			var spans [BoxLanes]int32
			values := make([]int32, scratch)
			for i := range values {
				values[i] = int32(256 * s[1][i])
			}
			x := values[:4+n%3*4]
			skipped, lanes := pick(p, firstResonant, FirstResonant)(&spans, x, values[99:][:n%7*2*BoxLanes*len(x)], int32(7*n*len(x)))
			s[0][BoxLanes], s[0][BoxLanes+1] = float32(skipped), float32(lanes)
			for i := 0; lanes != 0 && i < BoxLanes; i++ {
				s[0][i] = float32(spans[i])
			}
		},
		"toGrid and scale": func(p bool, n int, s [][]float32) {
			offsets, factors, grid := slices.Repeat([]float64{-3.7, -4, -4.1}, 25), slices.Repeat([]float64{30.1, 7}, 38), make([]int32, n&^3)
			s[1][70] = float32(math.NaN())
			if pick(p, toGrid, ToGrid)(grid, s[1], offsets, factors, 0.9, 210) {
				for i, v := range grid {
					s[0][i] = float32(v) + 0.5
				}
			}
			if !pick(p, scale, Scale)(s[2][:n&^3], s[1], offsets, factors, 0.9, 1) {
				clear(s[2])
			}
			s[1][70] = 0
		},
		"distances of four": func(p bool, n int, s [][]float32) {
			pick(p, squaredDistancesOfFour, SquaredDistancesOfFour)(s[0][:n%3*TileRows], 140, s[1][:1+n], 80, s[2])
			pick(p, absoluteDistancesOfFour, AbsoluteDistancesOfFour)(s[3][:n%3*TileRows], 140, s[1][:1+n], 80, s[2])
		},
		"distances of a tile": func(p bool, n int, s [][]float32) {
			spell(s[0][TileRows+1:], pick(p, squaredDistancesOfTile, SquaredDistancesOfTile)(s[0], s[1][:1+n], s[2], 9*float32(1+n)))
			spell(s[3][TileRows+1:], pick(p, absoluteDistancesOfTile, AbsoluteDistancesOfTile)(s[3], s[1][:1+n], s[2], 2.5*float32(1+n)))
		},
		"distances of boxes": func(p bool, n int, s [][]float32) {
			spell(s[0][TileRows+1:], pick(p, squaredDistancesOfBoxes, SquaredDistancesOfBoxes)(s[0], s[1][:1+n], s[2], 7*float32(1+n)))
			spell(s[3][TileRows+1:], pick(p, absoluteDistancesOfBoxes, AbsoluteDistancesOfBoxes)(s[3], s[1][:1+n], s[2], 2*float32(1+n)))
		},
		"fourPanels": func(p bool, n int, s [][]float32) {
			pick(p, fourPanels, FourPanels)(s[0], 20, 500, s[1], n%2*17, 600, s[2], 3, 50, s[3], 19, 700, n%20, 1+n%7)
		},
		"leastTwoOfColumns": func(p bool, n int, s [][]float32) {
			least, next, places := s[0][:n%4*32], s[1], s[2]
			for i := range least {
				least[i], next[i], places[i] = min(least[i], next[i]), max(least[i], next[i]), float32(i%7)
			}
			pick(p, leastTwoOfColumns, LeastTwoOfColumns)(least, next, places, s[3], 101, 1+n, 7)
		},
		"nearGroups": func(p bool, n int, s [][]float32) {
			near := pick(p, nearGroups, NearGroups)(noise[n:][:8+n%2*8], noise[99:], 1+n%17, int32((1+n%2)*(300+3*n)))
			s[0][0] = float32(near)
		},
		"topBytes": func(p bool, n int, s [][]float32) {
			out, x := make([]byte, n+1), make([]int32, n)
			for i := range x {
				x[i] = int32(noise[i])<<(n%24) | int32(noise[n+i])>>max(0, 8-n%24)
			}
			pick(p, topBytes, TopBytes)(out[:n&^7], x, int32(n%24))
			for i, top := range out {
				s[0][i] = float32(top)
			}
		},
		"levels": func(p bool, n int, s [][]float32) {
			out := make([]byte, n+1)
			pick(p, levels, Levels)(out[:n&^7], magnitudes(s[1], 0.25))
			for i, level := range out {
				s[0][i] = float32(level)
			}
		},
	} {
		compare(t, name, 75, run)
	}
}

func TestDecayIsGoodToItsLastDigits(t *testing.T) { onEachSet(t, testDecayIsGoodToItsLastDigits) }

func testDecayIsGoodToItsLastDigits(t *testing.T) {
	x := make([]float32, 87_000)
	for i := range x {
		x[i] = -float32(i) / 1000
	}
	got := slices.Clone(x)
	Decay(got)
	for i, v := range x {
		if want := math.Exp(float64(v)); math.Abs(float64(got[i])/want-1) > 4e-7 {
			t.Fatalf("exp(%v) is %v, want %v", v, got[i], want)
		}
	}
}
