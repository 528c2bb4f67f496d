package nets_test

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

func TestAFittedScalingMapsRowsAsItsMethodSays(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), nettest.Labelled("ab", nettest.Table(2, 1, 7, 5, 7))
	for scale, want := range map[nets.Scale][]float32{
		{Method: nets.MinMax}: {0.5, -3, -0.25, -7}, {Method: nets.Standard}: {0, -3, -1.5, -7}, {Method: nets.Unit}: {0.6, 0.8, 0, 0},
		{Method: nets.Range, Low: 2, High: 10}: {0.125, 0.25, -0.25, -0.25}, {Method: nets.None}: {3, 4, 0, 0},
	} {
		scaling := nettest.Trained(knn.Train(t.Context(), device, data, knn.Config{K: 1, Scale: scale})).Scaling()
		expect.Equal(t, scaling.Scale, scale)
		expect.Within(t, 1e-7, scaling.Apply(nettest.Table(2, 3, 4, 0, 0).Matrix).Values, want...)
	}
}

func TestAMatrixThatCannotBeScaledCarriesItsError(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), nettest.Labelled("ab", nettest.Table(2, 1, 7, 5, 7))
	m := nettest.Trained(knn.Train(t.Context(), device, data, knn.Config{K: 1}))
	for want, x := range map[string]nets.Matrix{
		"3 features, and the scaling 2": m.Scaling().Apply(nettest.Table(3, 1, 2, 3).Matrix),
		"cannot have 1 values":          m.Scaling().Invert(nets.Matrix{Rows: 1, Cols: 2, Values: []float32{1}}).Slice(0, 1),
		"was not fitted":                (&nets.Scaling{Span: []float64{1, 1}}).Apply(data.Matrix),
		"needed in memory":              m.Scaling().Apply(nettest.Streamed(data, 0, nil).Matrix),
		"cannot follow rows of 2":       data.Matrix.Append(nettest.Table(1, 4).Matrix),
	} {
		_, predictErr := m.Predict(t.Context(), device, x)
		for _, err := range []error{x.Err(), predictErr, nettest.Failed(knn.Train(t.Context(), device, nets.Data{Matrix: x}, m.Config()))} {
			expect.Refused(t, err, want)
		}
	}
}
