package kmeans_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
)

func autoConfig() kmeans.Config {
	config := kmeans.DefaultConfig()
	config.Clusters = kmeans.AutoClusters
	return config
}

// clearGroups lie 10 apart on a grid, and take turns.
func clearGroups(groups, rows int, seed uint64) nets.Data {
	random, values := rand.New(rand.NewPCG(seed, 0)), []float32{}
	for i := range rows {
		values = append(values, float32(i%groups%3*10)+0.3*float32(random.NormFloat64()), float32(i%groups/3*10)+0.3*float32(random.NormFloat64()))
	}
	return nettest.Table(2, values...)
}

func TestAutoScoresEachNumberAndTakesTheBest(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		// Of 0, 1, 10 and 11, an outer row has a = 1 and b = 10.5, and an inner one b = 9.5. In three clusters, two rows are alone.
		m, report, err := kmeans.Train(t.Context(), device, nettest.Table(1, 0, 1, 10, 11), autoConfig())
		expect.Equal(t, []int{expect.Must(m, err).Len(), m.Config().Clusters, len(report.Silhouettes)}, []int{2, 2, 2})
		expect.Within(t, 1e-5, []float64{report.Silhouettes[2], report.Silhouettes[3]}, (9.5/10.5+8.5/9.5)/2, (9.0/10+8.0/9)/4)

		for want, values := range map[int][]float32{1: {4, 4, 4, 4}, 3: {0, 0, 5, 5, 9, 9}} {
			expect.Equal(t, nettest.Trained(kmeans.Train(t.Context(), device, nettest.Table(1, values...), autoConfig())).Len(), want)
		}
	})
}

func TestAutoFindsClearGroups(t *testing.T) {
	device := nettest.Open(t, "cpu")
	for seed := range uint64(4) {
		expect.Equal(t, nettest.Trained(kmeans.Train(t.Context(), device, clearGroups(6, 30, seed), autoConfig())).Hits(), []int{5, 5, 5, 5, 5, 5})
	}
	many := clearGroups(4, 4000, 1) // more than the sample
	m := nettest.Trained(kmeans.Train(t.Context(), device, many, autoConfig()))
	expect.Equal(t, m.Hits(), []int{1000, 1000, 1000, 1000})
	expect.Equal(t, nettest.Trained(m.Resume(t.Context(), device, many, autoConfig())).Len(), 4)

	gappy := clearGroups(3, 60, 1)
	gappy.Gaps, gappy.Values[1], gappy.Values[9] = true, float32(math.NaN()), float32(math.NaN())
	expect.Equal(t, nettest.Trained(kmeans.Train(t.Context(), device, gappy, autoConfig())).Hits(), []int{20, 20, 20})
}
