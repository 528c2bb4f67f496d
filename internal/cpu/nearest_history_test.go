package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
)

var marginValues = map[string]func(r *rand.Rand, row, feature int) float32{
	"blobs":       func(r *rand.Rand, row, j int) float32 { return float32(row%37*(j+1)%11) + float32(r.NormFloat64()) },
	"ties":        func(r *rand.Rand, _, _ int) float32 { return float32(r.IntN(3)) },
	"far apart":   func(r *rand.Rand, row, _ int) float32 { return float32(row%3)*1e4 + r.Float32() },
	"underflowed": func(r *rand.Rand, _, _ int) float32 { return r.Float32() * 0x1p-72 },
}

// forMarginCases takes the direct pass and the product, each with one run of rows and with several. The last shape has bands.
func forMarginCases(t *testing.T, test func(t *testing.T, values string, patterns kernel.Rows, open func() *som)) {
	for name, value := range marginValues {
		for _, shape := range [][2]int{{1, 3}, {7, 3}, {300, 33}, {70, 600}, {440, 300}} {
			units, features := shape[0], shape[1]
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				patterns, stride := drawRows(rand.New(rand.NewPCG(1, 2)), 1200, features, value), kernel.Stride(features)
				config := kernel.SOMConfig{Lattice: lattice.Lattice{Width: units, Height: 1}, Features: features, Box: true}
				test(t, name, patterns, func() *som { return expect.Must(backend{}.NewSOM(config, patterns.Values[:units*stride])).(*som) })
			})
		}
	}
}

// trueMargin is infinite for a single row.
func trueMargin(x []float32, rows kernel.Rows, winner int32) float64 {
	others := math.Inf(1)
	for row := range rows.Len() {
		if row != int(winner) {
			others = min(others, wideSquaredDistance(x, rows.Row(row)))
		}
	}
	return math.Sqrt(others) - math.Sqrt(wideSquaredDistance(x, rows.Row(int(winner))))
}

func TestMarginsAreCloseLowerBounds(t *testing.T) {
	forMarginCases(t, func(t *testing.T, values string, patterns kernel.Rows, open func() *som) {
		s := open()
		s.Revisit(patterns.Len(), math.MaxInt64)
		s.buildIndex()
		h := s.epoch.history
		for _, count := range []int{patterns.Len(), tileRows - 1} { // the second search is too small for the winner pass, and knows the likely winners
			clear(h.margins)
			expect.Must(0, s.index.updateWinners(t.Context(), patterns.Values[:count*patterns.Stride], h.part(0, count), s.epoch.losses))
			for q, margin := range h.margins[:count] {
				exact := trueMargin(patterns.Row(q), s.rows, h.winners[q])
				// The first queries lie on rows, where the root magnifies the error of a square.
				if float64(margin) > exact || values == "blobs" && q >= s.Units() && float64(margin) < min(exact, 1e9)-0.5 {
					t.Fatalf("query %d has a margin of %g, and truly of %g", q, margin, exact)
				}
			}
		}
	})
}

func TestMarginsChangeNoStep(t *testing.T) {
	forMarginCases(t, func(t *testing.T, _ string, patterns kernel.Rows, open func() *som) {
		together, singly, step := open(), open(), 0
		expect.Must(0, together.Batch(t.Context(), kernel.OnHost(patterns.Values), make([]float64, 8), func() error {
			err := singly.Batch(t.Context(), kernel.OnHost(patterns.Values), []float64{0}, func() error { return nil })
			if step++; !slices.Equal(together.rows.Values, singly.rows.Values) {
				t.Fatalf("the centres differ after step %d", step)
			}
			return err
		}))
	})
}

// A stream's blocks may be cut in any way, and the bound on memory may leave room for the rounded rows of none or only some.
func TestAStreamsHistoryChangesNoStep(t *testing.T) {
	forMarginCases(t, func(t *testing.T, _ string, patterns kernel.Rows, open func() *som) {
		steps := func(s *som) []float32 {
			for range 5 {
				sums := make([]float64, s.Units()*s.cell())
				for block := range slices.Chunk(patterns.Values, 500*patterns.Stride) {
					expect.Must(0, s.AddSums(t.Context(), block, sums))
				}
				expect.Must(0, s.Update(t.Context(), sums, 0))
			}
			return s.rows.Values
		}
		want := steps(open())
		for _, bytes := range []int64{1, historyBytes * int64(patterns.Len()), 50_000, math.MaxInt64} {
			s := open()
			s.Revisit(patterns.Len(), bytes)
			expect.Equal(t, s.epoch.history.margins != nil, bytes > 1)
			expect.Equal(t, steps(s), want)
		}
	})
}

func TestMarginsShrinkByTheWinnersMoveAndTheLargestOther(t *testing.T) {
	rows := func(a, b, c float32) kernel.Rows {
		return kernel.Rows{Values: []float32{a, b, c}, Features: 1, Stride: 1}
	}
	h := history{winners: []int32{0, 1, 2, 2}, margins: []float32{7, 5, 6, 4}}
	expect.Equal(t, expire(h.margins, h.winners, marginLosses(movesOf(rows(0, 10, 20), rows(4, 8, 21))), make([]int32, 4)), []int32{1, 3})
	expect.Within(t, 1e-5, h.margins, 1, -1, 1, -1)
}
