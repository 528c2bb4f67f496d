package knn_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

func TestMetricsAndWeightsEqualScikitLearn(t *testing.T) {
	recorded := nettest.Recorded[struct {
		K             int
		Rows, Queries []float32
		Labels        string
		Targets       []float64
		Cases         []struct {
			Metric                   knn.Metric
			Weights                  knn.Weights
			Neighbors                []int32
			Distances, Probabilities []float32
			Labels                   string
			Values                   []float64
		}
	}]("sklearn-neighbors.json")
	expect.Equal(t, len(recorded.Cases), 6)
	numbers := nettest.Table(3, recorded.Rows...)
	labelled := nettest.Labelled(recorded.Labels, numbers)
	numbers.Targets = [][]float64{recorded.Targets}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, want := range recorded.Cases {
			predict := func(data nets.Data) knn.Result {
				config := knn.Config{K: recorded.K, Metric: want.Metric, Weights: want.Weights, Scale: nets.Scale{Method: nets.Standard}}
				m := expect.Must(knn.Load(bytes.NewReader(nettest.Saved(nettest.Trained(knn.Train(t.Context(), device, data, config))))))
				return expect.Must(m.Classify(t.Context(), device, nettest.Table(3, recorded.Queries...).Matrix))
			}
			got, labels := predict(labelled), ""
			for _, class := range got.Classes {
				labels += string('a' + class)
			}
			expect.Equal(t, []any{got.Neighbors, labels}, []any{want.Neighbors, want.Labels})
			expect.Within(t, 1e-5, got.NeighborDistances, want.Distances...)
			expect.Within(t, 1e-5, got.Probabilities.Values, want.Probabilities...)
			expect.Within(t, 1e-4, predict(numbers).Values[0], want.Values...)
		}
	})
}

func TestAZeroVectorIsAtARightAngleToEverything(t *testing.T) {
	data := nettest.Labelled("abbc", nettest.Table(4, 0, 0, 0, 0, 3, 0, 0, 0, -3, -1, 0, 0, 0, 0, -5, 0))
	queries := nettest.Table(4, 7, 24, 0, 0, 0, 0, 0, 0).Matrix // the first has a cosine of 0.28 with row 1
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, c := range []struct {
			metric              knn.Metric
			scale               nets.ScaleMethod
			nearest, rightAngle float32
		}{{knn.Cosine, nets.None, 0.72, 1}, {knn.Cosine, nets.Unit, 0.72, 1}, {knn.Euclidean, nets.Unit, 1.2, math.Sqrt2}, {knn.Manhattan, nets.Unit, 1.68, 2}} {
			m := nettest.Trained(knn.Train(t.Context(), device, data, knn.Config{K: 2, Metric: c.metric, Scale: nets.Scale{Method: c.scale}}))
			got := expect.Must(m.Classify(t.Context(), device, queries))
			expect.Equal(t, got.Neighbors[:1], []int32{1})
			expect.Equal(t, got.Neighbors[2:], []int32{0, 1})
			expect.Within(t, 1e-6, got.NeighborDistances[:1], c.nearest)
			expect.Equal(t, got.NeighborDistances[2:], []float32{c.rightAngle, c.rightAngle})
			expect.Equal(t, got.Probabilities.Row(1), []float32{0.25, 0.5, 0.25})
			if c.metric != knn.Manhattan {
				expect.Equal(t, got.Probabilities.Row(0), []float32{0.25, 0.5, 0.25})
			}
		}
	})
}

func TestResumingMayChangeTheMetricAndTheWeights(t *testing.T) {
	device := nettest.Open(t, "cpu")
	m := nettest.Trained(knn.Train(t.Context(), device, nettest.Labelled("a", nettest.Table(2, 1, 1)), knn.Config{K: 1, Metric: knn.Cosine}))
	m = nettest.Trained(m.Resume(t.Context(), device, nettest.Labelled("b", nettest.Table(2, 2, 4)), knn.Config{K: 2, Metric: knn.Manhattan, Weights: knn.Distance}))
	expect.Within(t, 1e-6, expect.Must(m.Classify(t.Context(), device, nettest.Table(2, 0, 0).Matrix)).Probabilities.Values, 0.75, 0.25)
}

func TestAnUnknownMetricIsRefused(t *testing.T) {
	device, rows := nettest.Open(t, "cpu"), nettest.Table(1, 1, 2)
	expect.Refused(t, nettest.Failed(knn.Train(t.Context(), device, rows, knn.Config{K: 1, Metric: "l3"})), `metric "l3"`)
	expect.Refused(t, nettest.Failed(knn.Train(t.Context(), device, rows, knn.Config{K: 1, Weights: "rank"})), `weights "rank"`)
	file := nettest.Saved(nettest.Trained(knn.Train(t.Context(), device, rows, knn.Config{K: 1, Metric: knn.Cosine})))
	_, err := knn.Load(bytes.NewReader(nettest.Sealed(bytes.Replace(file, []byte("cosine"), []byte("secant"), 1))))
	expect.Is(t, err, nets.ErrDamaged)
}
