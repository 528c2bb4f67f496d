package kmeans_test

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
)

// For large data, k-means++ chooses from a sample that favours far rows. Here the sample has all 1,000 rows at 4, but only
// 1% of those at 0 and 1. Unless each row is weighted by the inverse of its chance, the far rows get a centre of their own,
// and the two large clusters share one at 0.5, with eleven times the inertia.
func TestTheStartWeightsItsSampleByInverseChance(t *testing.T) {
	const near, far = 200_000, 1000
	data := nettest.Table(1, slices.Concat(slices.Repeat([]float32{0, 1}, near), slices.Repeat([]float32{4}, far))...)
	device, config := nettest.Open(t, "cpu"), withClusters(2)
	config.Epochs, config.Restarts = 1, 1
	for seed := range uint64(5) {
		config.Seed = seed
		m := nettest.Trained(kmeans.Train(t.Context(), device, data, config))
		expect.Within(t, 1e-4, slices.Sorted(slices.Values(m.Weights().Values)), 0, (near+4.0*far)/(near+far))
	}
}
