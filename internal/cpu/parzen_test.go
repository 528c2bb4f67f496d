package cpu

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
)

func TestARegressionDoesNotDependOnWhereItsTargetsLie(t *testing.T) {
	const count = 37
	random, rows := rand.New(rand.NewPCG(1, 2)), kernel.Rows{Features: 1, Stride: 1}
	var targets []float32
	for range count {
		rows.Values, targets = append(rows.Values, random.Float32()), append(targets, random.Float32()-0.5)
	}
	var all [4][1]float32
	for shift := range all {
		moved := append(make([]float32, shift, shift+count), targets...)[shift:]
		p := expect.Must(New().NewParzenRegression(rows, [][]float32{moved}))
		expect.Must(0, p.Estimate(t.Context(), kernel.OnHost(make([]float32, kernel.Stride(1))), kernel.GaussianKernel{Rate: 1}, all[shift][:], make([]kernel.Density, 1)))
		expect.Equal(t, all[shift], all[0])
	}
}

// A second class lies to one side, so that some queries have a tiny share of it. The last queries are far from every row.
func TestAForestSkipsOnlyWhatFloat32CannotHold(t *testing.T) {
	const count, asked, rate = 20_000, 60, 5000
	r := rand.New(rand.NewPCG(1, 2))
	rows := drawRows(r, count, 2, func(r *rand.Rand, row, j int) float32 { return r.Float32() + float32((1-j)*(2*row/count)) })
	queries := drawRows(r, asked, 2, func(r *rand.Rand, row, _ int) float32 { return 0.85 + r.Float32()/7 + float32(5*(row/50)) })
	e := expect.Must(New().NewParzen(rows, []int{count / 2, count / 2})).(*estimate)
	shares, densities := make([]float32, 2*asked), make([]kernel.Density, asked)
	expect.Must(0, e.Estimate(t.Context(), kernel.OnHost(queries.Values), kernel.GaussianKernel{Rate: rate}, shares, densities))
	f := e.forestFor(rate)
	for q := range asked {
		e.begin(kernel.GaussianKernel{Rate: rate}, f, 1)
		visited, visit := make([]bool, count), e.visitTile
		e.walk.visitTile, e.walk.visits = func(first int) {
			for _, row := range f.order[e.walk.start:][first:min(first+tileRows, e.walk.tree.count)] {
				visited[row] = true
			}
			visit(first)
		}, 0
		e.sumForest(0, queries.Row(q))
		var all, skipped [2]float64
		for row := range count {
			term := math.Exp(-rate * (wideSquaredDistance(queries.Row(q), rows.Row(row)) - float64(densities[q].Nearest)))
			all[2*row/count] += term
			if !visited[row] {
				skipped[2*row/count] += term
			}
		}
		for class := range all {
			share := all[class] / (all[0] + all[1])
			if share > 1e-30 && (q < 50 && skipped[class] > skippedShare*all[class] || math.Abs(float64(shares[2*q+class])/share-1) > 1e-4) {
				t.Errorf("query %d, class %d: %g of the sum is skipped, and its share is %g for %g", q, class, skipped[class]/all[class], shares[2*q+class], share)
			}
		}
		if e.walk.visits > count/tileRows/4 {
			t.Errorf("query %d visits %d boxes and tiles", q, e.walk.visits)
		}
	}
}
