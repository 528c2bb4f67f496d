package gemm_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/gemm"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func ExampleMultiply() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	x := nets.Matrix{Rows: 2, Cols: 3, Values: []float32{1, 2, 3, 4, 5, 6}}
	w := nets.Matrix{Rows: 2, Cols: 3, Values: []float32{1, 0, 1, 0, -1, 0}}
	y, err := gemm.Multiply(context.Background(), device, x, w, gemm.Options{TransposeB: true, Bias: []float32{0, 3}, Activation: nets.ReLU})
	fmt.Println(y.Values, err)
	// Output: [4 1 10 0] <nil>
}

func TestABatchByHand(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		a, b := nettest.Table(1, 1, 2, 3, 4).Matrix, nettest.Table(2, 1, 0, 0, 1, 1, 1, 1, -1).Matrix
		options := gemm.Options{Batch: 2, TransposeA: true, Bias: []float32{10, 20}}
		expect.Equal(t, expect.Must(gemm.Multiply(t.Context(), device, a, b, options)), nettest.Table(2, 11, 22, 17, 19).Matrix)
		options.Bias = []float32{10, 20, 30, 40}
		expect.Equal(t, expect.Must(gemm.Multiply(t.Context(), device, a, b, options)).Values, []float32{11, 22, 37, 39})
	})
}

func TestShapesThatDoNotFitAreRefused(t *testing.T) {
	device, x := nettest.Open(t, "cpu"), nettest.Table(2, 1, 2, 3, 4, 5, 6).Matrix
	for want, options := range map[string]gemm.Options{
		"cannot multiply 3x2 by 3x2":     {},
		"a: 3 rows are not a batch of 2": {Batch: 2},
		"the bias has 2 values":          {TransposeB: true, Bias: []float32{1, 2}},
		`activation "step"`:              {TransposeB: true, Activation: "step"},
	} {
		_, err := gemm.Multiply(t.Context(), device, x, x, options)
		expect.Refused(t, err, want)
	}
	_, err := gemm.Multiply(t.Context(), device, x, nets.Matrix{Rows: 2, Cols: 2}, gemm.Options{})
	expect.Refused(t, err, "b: a matrix of 2 rows and 2 columns cannot have 0 values")
}
