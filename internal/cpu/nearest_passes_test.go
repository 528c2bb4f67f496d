package cpu

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

func drawRows(r *rand.Rand, count, features int, value func(r *rand.Rand, row, feature int) float32) kernel.Rows {
	stride := kernel.Stride(features)
	rows := kernel.Rows{Values: make([]float32, count*stride), Features: features, Stride: stride}
	for row := range count {
		for j := range features {
			rows.Row(row)[j] = value(r, row, j)
		}
	}
	return rows
}

// hardToRound has the vectors that come nearest to each bound of the integers' sums.
var hardToRound = map[string]func(r *rand.Rand, row, feature int) float32{
	"normal":     func(r *rand.Rand, _, _ int) float32 { return float32(r.NormFloat64()) },
	"parallel":   func(_ *rand.Rand, row, _ int) float32 { return float32(row%7 - 3) },
	"one half":   func(_ *rand.Rand, row, j int) float32 { return float32(row%5-2) * float32(j/2%2) },
	"rounded up": func(_ *rand.Rand, row, j int) float32 { return float32(row%3-1) * []float32{63, 19.51}[min(j, 1)] },
	"one feature": func(r *rand.Rand, row, j int) float32 {
		return r.Float32() * []float32{1e6 * float32(row%3-1), 1}[min(j, 1)]
	},
	"tiny":     func(_ *rand.Rand, row, _ int) float32 { return float32(row%7-3) * 1e-27 },
	"any size": func(r *rand.Rand, row, _ int) float32 { return float32(math.Ldexp(r.NormFloat64(), row*7%140-100)) },
}

// A type that this processor has no routine for runs in plain Go.
func TestEveryScoreBoundsTheTrueOne(t *testing.T) {
	for name, value := range hardToRound {
		for _, features := range []int{13, 128, 131, 400} {
			for _, to := range []integerType{int16s, int8s, int7s} {
				t.Run(fmt.Sprint(name, features, to), func(t *testing.T) {
					r := rand.New(rand.NewPCG(1, 2))
					checkScoreBounds(t, drawRows(r, 40, features, value), drawRows(r, simd.ScoreQueries, features, value), to)
				})
			}
		}
	}
}

func checkScoreBounds(t *testing.T, rows, queries kernel.Rows, to integerType) {
	s := &search{index: &index{rows: rows}, queries: queries}
	s.listAll(queries.Len())
	z, lists := s.quantizer(to), newShortlists(queries.Len(), 1, rows.Len())
	p := s.newProductPass(newProduct(rows, nil, z))
	panel := &p.fillPanels(s.pending, lists)[0]
	p.score(panel, nil, 0, rows.Len())
	for q, query := range panel.queries {
		p.bounds.width = 2 * float32(panel.slacks[q]) * query.scale
		for row, score := range p.scores[q*p.runRows:][:rows.Len()] {
			least, most := query.leastSquare(score), query.mostSquare(p.bounds.of(row, score))
			if square := wideSquaredDistance(queries.Row(q), rows.Row(row)); square < least || square > most {
				t.Fatalf("query %d is %g from row %d, squared, and its bounds are %g and %g", q, square, row, least, most)
			}
		}
	}
}

func TestEachPassAnswersAsRankingAllRowsDoes(t *testing.T) {
	for name, c := range map[string]struct {
		pass              func(*search, context.Context, *arrangement) error
		rows, features, k int
		needed            bool
	}{
		"tree":            {(*search).byTree, 9000, 3, 7, true},
		"bytes":           {(*search).byBytes, 3000, 140, 3, simd.FastBytes || simd.FastSmallBytes},
		"winner":          {(*search).byWinnerPass, 29, 7, 1, simd.Vector},
		"winner, product": {(*search).byWinnerPass, 301, 33, 1, simd.Vector},
	} {
		t.Run(name, func(t *testing.T) {
			const count = 600
			r := rand.New(rand.NewPCG(1, 2))
			rows, queries := drawRows(r, c.rows, c.features, hardToRound["normal"]), drawRows(r, count, c.features, hardToRound["normal"])
			begin := func() *search {
				s := &search{index: &index{rows: rows}, queries: queries, k: c.k, found: make([]kernel.Neighbor, count*c.k)}
				s.listAll(count)
				s.asked.Store(count)
				return s
			}
			s, ranked := begin(), begin()
			expect.Must(0, c.pass(s, t.Context(), s.arrange()))
			if c.needed && len(s.pending) > count/20 {
				t.Errorf("it leaves %d of %d queries", len(s.pending), count)
			}
			expect.Must(0, s.byRanking(t.Context()))
			expect.Must(0, ranked.byRanking(t.Context()))
			expect.Equal(t, slices.Equal(s.found, ranked.found), true)
		})
	}
}
