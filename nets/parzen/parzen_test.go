package parzen_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/parzen"
)

func Example() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	usual := nets.Matrix{Rows: 6, Cols: 1, Values: []float32{19.5, 20, 20.2, 20.4, 21, 21.1}}
	model, _, err := parzen.Train(ctx, device, nets.Data{Matrix: usual}, parzen.DefaultConfig())
	if err != nil {
		log.Panic(err)
	}
	result, err := model.Classify(ctx, device, nets.Matrix{Rows: 2, Cols: 1, Values: []float32{20.3, 35}})
	fmt.Println(result.LogDensities[0] > -5, result.LogDensities[1] > -5, err)
	// Output: true false <nil>
}

func TestProbabilitiesAndDensitiesByHand(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(parzen.Train(t.Context(), device, nettest.Labelled("bc", nettest.Table(2, 0, 0, 2, 0)), parzen.Config{Sigma: 2}))
		m = nettest.Trained(m.Resume(t.Context(), device, nettest.Labelled("ab", nettest.Table(2, 0, 4, 0, 2)), m.Config()))
		got := expect.Must(m.Classify(t.Context(), device, nettest.Table(2, 0, 0, 0, 1004).Matrix))
		a, b, c := math.Exp(-2), 1+math.Exp(-0.5), math.Exp(-0.5)
		expect.Within(t, 1e-6, got.Probabilities.Values, float32(a/(a+b+c)), float32(b/(a+b+c)), float32(c/(a+b+c)), 1, 0, 0)
		expect.Within(t, 1e-5, got.LogDensities, math.Log((a+b+c)/4/(8*math.Pi)), -1e6/8-math.Log(32*math.Pi))
		expect.Equal(t, got.Classes, []int32{1, 0})
	})
}

// stripes has two classes that take turns along x, with a tenth of the labels wrong.
func stripes(rows int, unit float32) nets.Data {
	random, data := rand.New(rand.NewPCG(uint64(rows), 2)), nettest.Table(1, make([]float32, rows)...)
	for i := range data.Values {
		x := 20 * random.Float32()
		data.Values[i], data.Labels = unit*x, append(data.Labels, fmt.Sprint((int(x)%2 == 0) != (i%10 == 0)))
	}
	return data
}

func TestSigmaFollowsTheDataAndItsScale(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, unit := range []float32{1e-6, 1, 1e6} {
			m, report, err := parzen.Train(t.Context(), device, stripes(600, unit), parzen.DefaultConfig())
			// Had a row seen itself, the narrowest window would have won, with every row right.
			if sigma := expect.Must(m, err).Config().Sigma / float64(unit); sigma < 0.03 || sigma > 0.3 || report.Accuracy < 0.8 || report.Accuracy > 0.92 {
				t.Errorf("in units of %g, sigma is %g: %+v", unit, sigma, report)
			}
		}
	})
}

func TestWithoutLabelsSigmaIsNearSilvermans(t *testing.T) {
	random, values := rand.New(rand.NewPCG(1, 2)), []float32{}
	for range 500 {
		v := float32(3 * random.NormFloat64())
		values = append(values, v, v) // repeats must not draw it to zero
	}
	device := nettest.Open(t, "cpu")
	m := nettest.Trained(parzen.Train(t.Context(), device, nettest.Table(1, values...), parzen.DefaultConfig()))
	expect.Within(t, 0.45, []float64{m.Config().Sigma}, 1.06*3*math.Pow(500, -0.2))
	expect.Equal(t, expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 0).Matrix)).Classes, nil)
	expect.Refused(t, nettest.Failed(m.Resume(t.Context(), device, stripes(3, 1), m.Config())), "the model has none")
	expect.Equal(t, nettest.Trained(parzen.Train(t.Context(), device, nettest.Table(1, 7, 7), parzen.DefaultConfig())).Config().Sigma, 1)
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	m := expect.Must(parzen.Load(bytes.NewReader(nettest.Released("parzen-v1.bin"))))
	expect.Equal(t, m.Config(), parzen.Config{Sigma: 0.25, Scale: nets.Scale{Method: nets.Standard}})
	expect.Equal(t, m.Schema().Label, "site")
	expect.Equal(t, m.Rows(true).Labels, []string{"dry", "wet", "dry", "07"})
	expect.Within(t, 1e-5, m.Rows(true).Values, 0, 10, 8, 50, 2, 20, 4, 30)
}

func FuzzLoad(f *testing.F) {
	nettest.FuzzLoad(f, parzen.Load, []string{"parzen-v1.bin", "parzen-v3-weights.bin"}, func(t *testing.T, device *nets.Device, m, reloaded *parzen.Model) {
		_, _ = m.Classify(t.Context(), device, m.Rows(true).Matrix) // may be out of range, but must not panic
		expect.Equal(t, reloaded.Rows(false), m.Rows(false))
	})
}

func TestRepeatedRowsLeaveSigmaAsItWas(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		sigma := func(data nets.Data) float64 {
			return nettest.Trained(parzen.Train(t.Context(), device, data, parzen.DefaultConfig())).Config().Sigma
		}
		once := stripes(150, 1)
		for _, copies := range []int{2, 4} {
			repeated := nettest.Table(1, slices.Repeat(once.Values, copies)...)
			repeated.Labels = slices.Repeat(once.Labels, copies)
			expect.Within(t, 0.2, []float64{sigma(repeated) / sigma(once)}, 1)
		}
	})
}

func TestAFewRepeatedValuesStayApart(t *testing.T) {
	device := nettest.Open(t, "cpu")
	m := nettest.Trained(parzen.Train(t.Context(), device, nettest.Table(1, slices.Repeat([]float32{0, 10}, 50)...), parzen.DefaultConfig()))
	if got := expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 0, 5).Matrix)).LogDensities; got[0] < got[1]+1 {
		t.Errorf("the log densities of 0 and 5 are %v", got)
	}
	rare := nettest.Labelled(strings.Repeat("a", 97)+"bbb", nettest.Table(1, append(make([]float32, 97), 1, 1, 1)...))
	m = nettest.Trained(parzen.Train(t.Context(), device, rare, parzen.DefaultConfig()))
	expect.Equal(t, expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 0, 1).Matrix)).Classes, []int32{0, 1})
}

func TestTinyValuesGiveWhatOrdinaryOnesDo(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		const tiny = 0x1p-90
		classify := func(unit float32) parzen.Result {
			m := nettest.Trained(parzen.Train(t.Context(), device, stripes(200, unit), parzen.Config{Scale: nets.Scale{Method: nets.None}}))
			return expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 0.5*unit, 1.4*unit, 7.1*unit, 1e9).Matrix))
		}
		got, want := classify(tiny), classify(1)
		expect.Within(t, 1e-5, got.Probabilities.Values[:6], want.Probabilities.Values[:6]...)
		expect.Within(t, 1e-4, got.LogDensities[:1], want.LogDensities[0]-math.Log(tiny))
		expect.Within(t, 1e-5, []float64{got.LogDensities[3] / want.LogDensities[3] * tiny * tiny}, 1)
		expect.Equal(t, got.Classes, want.Classes)
	})
}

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
