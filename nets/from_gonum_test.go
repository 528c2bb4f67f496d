package nets_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
)

func TestEveryLayoutOfAMatrixIsCopied(t *testing.T) {
	wide := mat.NewDense(3, 4, []float64{0, 1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0})
	columns := mat.NewDense(2, 3, []float64{1, 3, 5, 2, 4, 6})
	want := nets.Matrix{Rows: 3, Cols: 2, Values: []float32{1, 2, 3, 4, 5, 6}}
	for _, m := range []mat.Matrix{wide.Slice(0, 3, 1, 3), columns.T(), want} {
		expect.Equal(t, nets.FromGonum(m), want)
	}
}

func TestAModelsPreciseFeaturesKeepTheirDigitsInAnyRows(t *testing.T) {
	spread := mat.NewDense(2, 1, []float64{1.7e9 + 0.25, -3})
	expect.Equal(t, nets.FromGonum(spread).At(0, 0), 1.7e9)
	expect.Equal(t, nets.Schema{Precise: map[int]float64{0: 0}}.FromGonum(spread).At(0, 0), 1.7e9+0.25)
}
