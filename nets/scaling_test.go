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
