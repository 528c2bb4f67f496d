package som_test

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/som"
)

var gap = float32(math.NaN())

func withGaps(features int, values ...float32) nets.Data {
	data := nettest.Table(features, values...)
	data.Gaps = true
	return data
}

func twoUnitsApart(mode som.Mode) som.Config {
	c := som.DefaultConfig()
	c.Width, c.Height, c.Mode, c.Epochs, c.Shuffle, c.Scale = 2, 1, mode, 1, false, nets.Scale{Method: nets.None}
	c.Neighborhood, c.Radius, c.InitWeights = som.Box, &som.Decay{From: 0.1, To: 0.1}, nettest.Table(3, 0, 0, 0, 10, 10, 10).Matrix
	if mode == som.Online {
		c.Rate = &som.Decay{From: 0.5, To: 0.5}
	}
	return c
}

func TestOnlyTheFeaturesPresentAreComparedAndLearned(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data := withGaps(3, 2, gap, 4, gap, 1, 2, gap, gap, 8)
		online := nettest.Trained(som.Train(t.Context(), device, data, twoUnitsApart(som.Online)))
		expect.Within(t, 1e-6, online.Weights().Values, 1, 0.5, 2, 10, 10, 9)
		batch := nettest.Trained(som.Train(t.Context(), device, data, twoUnitsApart(som.Batch)))
		expect.Within(t, 1e-5, batch.Weights().Values, 2, 1, 3, 10, 10, 8)

		// A second value for each feature makes it count. These rows lie on their units, and so do not move them.
		batch = nettest.Trained(batch.Resume(t.Context(), device, withGaps(3, 2, 1, 3, 10, 10, 8), batch.Config()))
		got := expect.Must(batch.Classify(t.Context(), device, withGaps(3, gap, 7, gap, 2, 1, 5, 5, gap, 7).Matrix))
		expect.Equal(t, got.Winners, []int32{1, 0, 0})
		expect.Within(t, 1e-5, got.Scores, float32(math.Sqrt(9*3)), 2, float32(math.Sqrt(25*1.5)))
	})
}

func TestScalingPassesOverGaps(t *testing.T) {
	config := som.DefaultConfig()
	config.Width, config.Height, config.Scale = 2, 1, nets.Scale{Method: nets.Standard}
	m := nettest.Trained(som.Train(t.Context(), nettest.Open(t, "cpu"), withGaps(2, gap, 1, 10, 2, 30, gap, gap, 3), config))
	expect.Within(t, 1e-9, m.Scaling().Offset, 20, 2)
	expect.Within(t, 1e-9, m.Scaling().Span, 10, math.Sqrt(2.0/3))
	unit := nets.Scaling{Scale: nets.Scale{Method: nets.Unit}, Offset: make([]float64, 4), Span: []float64{1, 1, 1, 1}}
	expect.Within(t, 1e-9, unit.Apply(withGaps(4, 3, gap, gap, gap).Matrix).Values[:1], 3.0/6)
}

func TestGapsThatCannotBeKeptAreRefused(t *testing.T) {
	device, config := nettest.Open(t, "cpu"), twoUnitsApart(som.Batch)
	train := func(data nets.Data) error { return nettest.Failed(som.Train(t.Context(), device, data, config)) }
	expect.Refused(t, train(nettest.Table(3, 1, 2, 3, 1, gap, 3)), "row 2, feature 2 is NaN")
	expect.Refused(t, train(withGaps(3, 1, 2, 3, gap, gap, gap)), "row 2 has no values")
	expect.Refused(t, train(withGaps(3, 1, gap, 3, 4, gap, 6)), "feature 2 has no values")
	config.Metric = som.Cosine
	expect.Refused(t, train(withGaps(3, 1, 2, 3, 1, gap, 3)), "has no direction")
	expect.Refused(t, nettest.Failed(knn.Train(t.Context(), device, withGaps(1, 1, gap), knn.Config{K: 1})), "row 2, feature 1 is NaN")
}
