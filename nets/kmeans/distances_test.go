package kmeans_test

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
)

// The far centre makes a product cancel for the other two.
func TestDistancesKeepTheirDigitsNearACentre(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, unit := range []float32{1, 0x1p-90} {
			centres, config := nettest.Table(2, 0, 0, 3*unit, 4*unit, 6e4*unit, 8e4*unit), withClusters(3)
			config.InitWeights = centres.Matrix
			m := nettest.Trained(kmeans.Train(t.Context(), device, centres, config))
			got := expect.Must(m.Distances(t.Context(), device, nettest.Table(2, 3*unit, 4*unit, -6e4*unit, -8e4*unit).Matrix)).Values
			for i, want := range []float32{5, 0, 99_995, 1e5, 100_005, 2e5} {
				expect.Within(t, 1e-6*float64(want), []float32{got[i] / unit}, want)
			}
			_, err := m.Distances(t.Context(), device, nettest.Table(2, 0, 0, 0, float32(math.NaN())).Matrix)
			expect.Refused(t, err, "row 2, feature 2 is NaN")
		}
	})
}
