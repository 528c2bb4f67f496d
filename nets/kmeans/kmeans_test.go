package kmeans_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
)

var sklearn = nettest.Recorded[struct {
	Rows        []float32
	BestInertia float64
	KMeans      []struct {
		Start, Centres []float32
		Clusters       []int32
		Epochs, Steps  int
		Inertia        float64
	}
}]("sklearn-clusters.json")

func withClusters(clusters int) kmeans.Config {
	config := kmeans.DefaultConfig()
	config.Clusters = clusters
	return config
}

// The later runs have a centre that starts with no rows.
func TestEqualsScikitLearn(t *testing.T) {
	data := nettest.Table(3, sklearn.Rows...)
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, want := range sklearn.KMeans {
			config := withClusters(len(want.Start) / 3)
			config.InitWeights, config.Epochs = nettest.Table(3, want.Start...).Matrix, want.Epochs
			m, report, err := kmeans.Train(t.Context(), device, data, config)
			expect.Within(t, 1e-5, expect.Must(m, err).Weights().Values, want.Centres...)
			expect.Equal(t, expect.Must(m.Classify(t.Context(), device, data.Matrix)).Clusters, want.Clusters)
			expect.Within(t, 1e-3, []float64{report.Inertia}, want.Inertia)
			expect.Equal(t, []any{report.Steps, report.Converged}, []any{want.Steps, want.Epochs > 1})
		}
	})
}

func TestRestartsKeepTheBest(t *testing.T) {
	device, config := nettest.Open(t, "cpu"), withClusters(7)
	inertia := func() float64 {
		_, report, err := kmeans.Train(t.Context(), device, nettest.Table(3, sklearn.Rows...), config)
		return expect.Must(report.Inertia, err)
	}
	once := inertia()
	config.Restarts = 50
	if best := inertia(); best > 1.02*sklearn.BestInertia || best >= once {
		t.Errorf("inertia %g in one start and %g in 50; scikit-learn has %g", once, best, sklearn.BestInertia)
	}
}

// A uniform sample would miss them.
func TestLargeDataKeepsItsSmallFarClusters(t *testing.T) {
	random, data := rand.New(rand.NewPCG(1, 2)), nettest.Table(1, make([]float32, 60_000)...)
	for i := range data.Values {
		data.Values[i] = random.Float32()
	}
	copy(data.Values[30_000:], []float32{1e3, 2e3, 3e3, 4e3, 5e3})
	config := withClusters(6)
	config.Epochs = 1
	m := nettest.Trained(kmeans.Train(t.Context(), nettest.Open(t, "cpu"), data, config))
	expect.Within(t, 0.01, slices.Sorted(slices.Values(m.Weights().Values)), 0.5, 1e3, 2e3, 3e3, 4e3, 5e3)
}

func TestOddData(t *testing.T) {
	gap := float32(math.NaN())
	withGaps := nettest.Table(2, 0, 1, 2, gap, gap, 3, 50, gap, 52, 60)
	withGaps.Gaps = true
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		centres := func(clusters int, data nets.Data) ([]float32, []int) {
			m, report, err := kmeans.Train(t.Context(), device, data, withClusters(clusters))
			expect.Equal(t, expect.Must(report.Converged, err), true)
			return slices.Sorted(slices.Values(m.Codebook().Values)), slices.Sorted(slices.Values(m.Hits()))
		}
		values, _ := centres(2, withGaps)
		expect.Within(t, 1e-4, values, 1, 2, 51, 60)
		values, _ = centres(2, nettest.Table(1, 1e-30, 3e-30, 20e-30))
		expect.Within(t, 1e-35, values, 2e-30, 20e-30)
		_, hits := centres(3, nettest.Table(1, 7, 7, 7, 2))
		expect.Equal(t, hits, []int{0, 1, 3})
		expect.Refused(t, nettest.Failed(kmeans.Train(t.Context(), device, withGaps, withClusters(6))), "6 clusters for 5 rows")
	})
}

func TestResumingMovesTheCentresAndKeepsTheLabels(t *testing.T) {
	device := nettest.Open(t, "cpu")
	m := nettest.Trained(kmeans.Train(t.Context(), device, nettest.Labelled("aab", nettest.Table(1, 0, 2, 20)), withClusters(2)))
	m = nettest.Trained(m.Resume(t.Context(), device, nettest.Table(1, 4, 30, 32), m.Config()))
	p := expect.Must(m.Predict(t.Context(), device, nettest.Table(1, 0, 33).Matrix))
	expect.Equal(t, []any{p.Scores, p.Classes, m.Hits()[p.Winners[0]]}, []any{[]float32{4, 2}, []int32{0, 1}, 1})
}

func FuzzLoad(f *testing.F) {
	nettest.FuzzLoad(f, kmeans.Load, []string{"kmeans-v1.bin"}, func(t *testing.T, device *nets.Device, m, reloaded *kmeans.Model) {
		means := m.Schema().Means
		_, _, _ = m.Resume(t.Context(), device, nettest.Table(len(means), means...), m.Config()) // nothing may panic
		expect.Equal(t, reloaded.Weights(), m.Weights())
	})
}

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

func TestWeightsCountAsRepeatedRowsDo(t *testing.T) {
	data, config := nettest.Table(3, sklearn.Rows...), withClusters(4)
	config.InitWeights = nettest.Table(3, append(slices.Clone(sklearn.Rows[:9]), 99, 99, 99)...).Matrix // the last wins no row
	var repeats []int
	weighted := config
	for row := range data.Rows {
		weighted.RowWeights, repeats = append(weighted.RowWeights, float64(row%3)), append(repeats, slices.Repeat([]int{row}, row%3)...)
	}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m, report, err := kmeans.Train(t.Context(), device, data, weighted)
		settled := config
		settled.InitWeights = expect.Must(m, err).Weights()
		want, wantReport, err := kmeans.Train(t.Context(), device, data.Subset(repeats), settled)
		expect.Within(t, 1e-5, m.Weights().Values, expect.Must(want, err).Weights().Values...)
		expect.Within(t, 1e-3, []float64{report.Inertia}, wantReport.Inertia)
		expect.Equal(t, slices.Contains(want.Hits(), 0), false)
	})
	weighted.RowWeights = weighted.RowWeights[1:]
	expect.Refused(t, nettest.Failed(kmeans.Train(t.Context(), nettest.Open(t, "cpu"), data, weighted)), "weights for")
}

// The rows have a variance of 17. The centres go from 0 and 2 to 0 and 6.67, and then to 1 and 9.
func TestAToleranceEndsTheSteps(t *testing.T) {
	data, config := nettest.Table(1, 0, 2, 8, 10), withClusters(2)
	config.InitWeights, config.ListWinners = nettest.Table(1, 0, 2).Matrix, true
	for tolerance, steps := range map[float64]int{0: 3, 6.4 / 17: 3, 6.5 / 17: 2, 21.8 / 17: 1} {
		config.Tolerance = tolerance
		_, report, err := kmeans.Train(t.Context(), nettest.Open(t, "cpu"), data, config)
		expect.Equal(t, []any{expect.Must(report, err).Steps, report.Converged, report.Winners}, []any{steps, true, []int32{0, 0, 1, 1}})
	}
}
