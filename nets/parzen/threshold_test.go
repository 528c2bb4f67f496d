package parzen_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/parzen"
)

func TestThresholdEqualsScikitLearn(t *testing.T) {
	want := nettest.Recorded[struct {
		Rows               []float32
		Shares, Thresholds []float64
	}]("sklearn-clusters.json")
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		threshold := func(data nets.Data, sigma, share float64) []float64 {
			m := nettest.Trained(parzen.Train(t.Context(), device, data, parzen.Config{Sigma: sigma, Contamination: share}))
			return []float64{expect.Must(parzen.Load(bytes.NewReader(nettest.Saved(m)))).Threshold()}
		}
		for i, share := range want.Shares {
			expect.Within(t, 1e-4, threshold(nettest.Table(3, want.Rows...), 0.7, share), want.Thresholds[i])
		}
		// A row's copies count, and −0 is one of 0's.
		peak := -math.Log(2*math.Pi) / 2
		expect.Within(t, 1e-6, threshold(nettest.Table(1, 0, float32(math.Copysign(0, -1)), 99, 99), 1, 0.1), peak-math.Log(3))
		expect.Within(t, 1e-6, threshold(nettest.Table(1, 5, 5, 5), 1, 0.1), peak)
		expect.Equal(t, threshold(nettest.Table(1, 5), 1, 0), []float64{math.Inf(-1)})
		expect.Refused(t, nettest.Failed(parzen.Train(t.Context(), device, nettest.Table(1, 5), parzen.Config{Contamination: 0.1})), "2 rows or more")
	})
}

func TestALabelledModelPredictsDensitiesAndAnomalies(t *testing.T) {
	data := nettest.Table(1, 0, 1, 2, 3)
	data.Labels = []string{"a", "a", "b", "b"}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(parzen.Train(t.Context(), device, data, parzen.Config{Sigma: 1, Contamination: 0.25}))
		p := expect.Must(m.Predict(t.Context(), device, nettest.Table(1, 1, 9).Matrix))
		expect.Equal(t, p.Classes, []int32{0, 1})
		expect.Equal(t, p.Anomalies, []bool{false, true})
		expect.Within(t, 1e-5, p.LogDensities[:1], math.Log((1+2*math.Exp(-0.5)+math.Exp(-2))/4/math.Sqrt(2*math.Pi)))
	})
}
