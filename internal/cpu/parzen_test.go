package cpu

import (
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
