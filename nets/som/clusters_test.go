package som_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/som"
)

// fixedMap has units that stay where they are given, if each row lies on one.
func fixedMap(clusters, features int, weights ...float32) som.Config {
	config := som.DefaultConfig()
	config.InitWeights, config.Neighborhood, config.Radius = nettest.Table(features, weights...).Matrix, som.Box, &som.Decay{}
	config.Width, config.Height, config.Epochs, config.Clusters = config.InitWeights.Rows, 1, 1, clusters
	return config
}

func TestClusters(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		clusters := func(data nets.Data, config som.Config) []int32 {
			m := nettest.Trained(som.Train(t.Context(), device, data, config))
			return expect.Must(som.Load(bytes.NewReader(nettest.Saved(m)))).Clusters()
		}
		// Hits decide: 0 and 4 are the nearest, at a cost of 8 with one hit each, and of 32 with four. The unit at 30 has none.
		units := []float32{30, 0, 4, 9}
		expect.Equal(t, clusters(nettest.Table(1, 0, 4, 9), fixedMap(2, 1, units...)), []int32{0, 1, 1, 0})
		expect.Equal(t, clusters(nettest.Table(1, 0, 0, 0, 0, 4, 4, 4, 4, 9), fixedMap(2, 1, units...)), []int32{0, 1, 0, 0})
		expect.Equal(t, clusters(nettest.Table(1, 0, 4, 9), fixedMap(0, 1, units...)), nil)
		expect.Refused(t, nettest.Failed(som.Train(t.Context(), device, nettest.Table(1, 0, 4, 9), fixedMap(4, 1, units...))), "only 3 units")

		pairs := []float32{0, 0, 1, 1, 20, 20, 21, 21, 50, 50, 51, 51}
		expect.Equal(t, clusters(nettest.Table(2, pairs...), fixedMap(som.AutoClusters, 2, pairs...)), []int32{0, 0, 1, 1, 2, 2})
		expect.Equal(t, clusters(withGaps(2, append(pairs[:12:12], 21, float32(math.NaN()))...), fixedMap(som.AutoClusters, 2, pairs...)), []int32{0, 0, 1, 1, 2, 2})
		expect.Equal(t, clusters(nettest.Table(2, 1, 1, 1, 1), fixedMap(som.AutoClusters, 2, pairs...)), make([]int32, 6))

		arrows := []float32{1, 0, 90, 1, 0, 1, 1, 90}
		byAngle := fixedMap(2, 2, arrows...)
		byAngle.Metric = som.Cosine
		expect.Equal(t, clusters(nettest.Table(2, arrows...), byAngle), []int32{0, 0, 1, 1})
	})
}

func TestAverageLinkageHasNoRegardToHits(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		config := fixedMap(2, 1, 30, 0, 4, 9)
		config.Linkage = som.Average
		m := nettest.Trained(som.Train(t.Context(), device, nettest.Table(1, 0, 4, 9), config))
		expect.Equal(t, []any{m.Clusters(), m.Profiles().Rows}, []any{[]int32{0, 1, 1, 1}, []int{0, 3}})

		// The unit at 30 has no rows, so two clusters part none. In three, 9 is alone, and 0 and 4 score 5/9 and 1/5.
		config.Clusters = som.AutoClusters
		m, report, err := som.Train(t.Context(), device, nettest.Table(1, 0, 4, 9), config)
		expect.Equal(t, expect.Must(m, err).Clusters(), []int32{0, 1, 1, 2})
		expect.Within(t, 1e-5, []float64{report.Silhouettes[2], report.Silhouettes[3]}, 0, (5.0/9+1.0/5)/3)
	})
	large := som.DefaultConfig()
	large.Width, large.Height, large.Clusters, large.Linkage = 129, 128, 5, som.Average
	expect.Refused(t, large.Check(), "at most 16384 units")
}
