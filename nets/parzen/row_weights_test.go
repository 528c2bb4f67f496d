package parzen_test

import (
	"bytes"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/parzen"
)

// The file has this model. Its first feature has a large offset, and its second is a constant that counts.
func TestWeightedWindows(t *testing.T) {
	data := nets.Data{Matrix: nets.FromGonum(mat.NewDense(3, 2, []float64{1.7e9 + 0.25, 5, 1.7e9 + 2.25, 5, 1.7e9, 5})), Schema: nets.Schema{CountsConstants: true}}
	config := parzen.Config{Sigma: 1, RowWeights: []float64{1, 3, 0}, Scale: nets.Scale{Method: nets.Shift}}
	query, want := mat.NewDense(1, 2, []float64{1.7e9 + 0.25, 6}), math.Log((1+3*math.Exp(-2))/4/(2*math.Pi))-0.5
	released := expect.Must(parzen.Load(bytes.NewReader(nettest.Released("parzen-v3-weights.bin"))))
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, m := range []*parzen.Model{released, nettest.Trained(parzen.Train(t.Context(), device, data, config))} {
			expect.Within(t, 1e-5, expect.Must(m.Classify(t.Context(), device, m.Schema().FromGonum(query))).LogDensities, want)
			expect.Equal(t, m.RowWeights(), []float64{1, 3})
			expect.Refused(t, nettest.Failed(m.Resume(t.Context(), device, data, m.Config())), "further rows")
		}
		expect.Refused(t, nettest.Failed(parzen.Train(t.Context(), device, nettest.Labelled("aba", data), config)), "no labels")
	})
}
