package parzen_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/parzen"
)

func normalRows(seed uint64, rows, cols int) nets.Data {
	random, data := rand.New(rand.NewPCG(seed, 5)), nettest.Table(cols, make([]float32, rows*cols)...)
	for i := range data.Values {
		data.Values[i] = float32(random.NormFloat64())
	}
	return data
}

func countFlags(anomalies []bool) int {
	return len(slices.DeleteFunc(slices.Clone(anomalies), func(flagged bool) bool { return !flagged }))
}

// plainLeaveOneOut is the definition, in float64, for rows of one feature and a sigma of 1.
func plainLeaveOneOut(rows []float32, x float32) float64 {
	if i := slices.Index(rows, x); i >= 0 {
		rows = slices.Delete(slices.Clone(rows), i, i+1)
	}
	var exponents []float64
	for _, row := range rows {
		exponents = append(exponents, -math.Pow(float64(row-x), 2)/2)
	}
	return floats.LogSumExp(exponents) - math.Log(float64(len(rows))*math.Sqrt(2*math.Pi))
}

func TestARowThatEqualsAStoredRowLeavesOneWindowOut(t *testing.T) {
	rows, queries := []float32{0, 0.5, 1, 7, 30, 30, 999}, []float32{0.5, 7, 30, 999, 7.25}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(parzen.Train(t.Context(), device, nettest.Table(1, rows...), parzen.Config{Sigma: 1}))
		c, onDevice := expect.Must(m.NewLeaveOneOutClassifier(device)), expect.Must(device.Upload(nettest.Table(1, queries...).Matrix))
		defer c.Close()
		defer onDevice.Close()
		for _, x := range []nets.Matrix{nettest.Table(1, queries...).Matrix, onDevice.Matrix()} {
			got := expect.Must(c.Classify(t.Context(), x))
			for i, query := range queries {
				expect.Within(t, 1e-5, []float64{got.LeaveOneOutLogDensities[i] / plainLeaveOneOut(rows, query)}, 1)
			}
			expect.Within(t, 1e-5, got.LogDensities[3:4], -math.Log(7*math.Sqrt(2*math.Pi)))
		}
	})
}

func TestALearnerLeavesOneWindowOut(t *testing.T) {
	rows := slices.Concat(normalRows(1, 50, 1).Values, []float32{40})
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(parzen.Train(t.Context(), device, nettest.Table(1, rows...), parzen.Config{Sigma: 1, Contamination: 0.03}))
		learner, more := expect.Must(m.NewLearner(device)), []float32{-25, -25, 40, 40, -25, rows[0]} // among the older rows, the recent ones, or both
		defer learner.Close()
		got := expect.Must(learner.Learn(t.Context(), nettest.Table(1, more...)))
		for i, x := range more {
			want := plainLeaveOneOut(slices.Concat(rows, more[:i]), x)
			expect.Within(t, 1e-5, []float64{got.LeaveOneOutLogDensities[i] / want}, 1)
			expect.Equal(t, got.Anomalies[i], want < m.Threshold())
		}
		expect.Equal(t, got.Anomalies[:3], []bool{true, true, true})
	})
}

func TestOutliersOfTheTrainingRowsAreFlaggedAndHarmNothing(t *testing.T) {
	const count, share = 300, 0.02
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, cols := range []int{1, 30} {
			data, config := normalRows(2, count, cols), parzen.Config{Contamination: share}
			clean := nettest.Trained(parzen.Train(t.Context(), device, data, config))
			data.Row(0)[0], data.Row(1)[0] = 999_999, 12
			m := nettest.Trained(parzen.Train(t.Context(), device, data, config))
			expect.Within(t, 0.3, []float64{m.Config().Sigma / clean.Config().Sigma}, 1)
			fresh := expect.Must(m.Classify(t.Context(), device, normalRows(3, 1000, cols).Matrix))
			expect.Within(t, 1, []float64{math.Log(float64(countFlags(fresh.Anomalies)) / 1000)}, math.Log(share)) // so few rows give it only roughly

			config.Scale = nets.Scale{Method: nets.Standard}
			labelled := nettest.Trained(parzen.Train(t.Context(), device, nettest.Labelled(strings.Repeat("ab", count/2), data), config))
			for _, m := range []*parzen.Model{m, labelled} {
				flags := expect.Must(m.Classify(t.Context(), device, data.Matrix)).Anomalies
				expect.Equal(t, []any{flags[0], countFlags(flags)}, []any{true, int(count * share)})
			}
		}
	})
}

func TestOneOutlierDoesNotDragTheThresholdDown(t *testing.T) {
	data, device := normalRows(4, 100, 1), nettest.Open(t, "cpu")
	data.Values[0] = 999_999
	m := nettest.Trained(parzen.Train(t.Context(), device, data, parzen.Config{Sigma: 0.4, Contamination: 0.01}))
	expect.Equal(t, expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 999_999, 6, 1).Matrix)).Anomalies, []bool{true, true, false})
}

func TestAnOutlierDoesNotBlurRepeatedValues(t *testing.T) {
	sigma := func(values ...float32) float64 {
		data := nettest.Table(1, append(slices.Repeat([]float32{0, 10}, 50), values...)...)
		return nettest.Trained(parzen.Train(t.Context(), nettest.Open(t, "cpu"), data, parzen.DefaultConfig())).Config().Sigma
	}
	expect.Within(t, 0.1, []float64{sigma(999_999) / sigma()}, 1)
}

func TestRowsOnTheThresholdAreNotFlagged(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data := nettest.Table(1, slices.Repeat([]float32{0, 1, 1, 2, 2, 2}, 9)...)
		for sigma := 0.3; sigma < 3; sigma *= 1.2 {
			m := nettest.Trained(parzen.Train(t.Context(), device, data, parzen.Config{Sigma: sigma, Contamination: 0.05}))
			expect.Equal(t, countFlags(expect.Must(m.Classify(t.Context(), device, data.Matrix)).Anomalies), 0)
		}
	})
}

func TestAZeroRowIsAtARightAngleUnderUnitScaling(t *testing.T) {
	config := parzen.Config{Sigma: 1, Scale: nets.Scale{Method: nets.Unit}}
	queries, logPeak := nettest.Table(4, 0, 3, 0, 0, 0, 0, 0, 0).Matrix, -2*math.Log(2*math.Pi)
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data := nettest.Labelled("abc", nettest.Table(4, 5, 0, 0, 0, 0, -2, 0, 0, 0, 0, 0, 0))
		got := expect.Must(nettest.Trained(parzen.Train(t.Context(), device, data, config)).Classify(t.Context(), device, queries))
		expect.Within(t, 1e-5, got.LogDensities, logPeak+math.Log((2/math.E+math.Exp(-2))/3), logPeak+math.Log((2/math.E+1)/3))
		expect.Within(t, 1e-6, got.Probabilities.Values[2:3], got.Probabilities.Values[0])
		got = expect.Must(nettest.Trained(parzen.Train(t.Context(), device, data.Slice(0, 2), config)).Classify(t.Context(), device, queries))
		expect.Within(t, 1e-5, got.LogDensities[1:], logPeak-1)
	})
}
