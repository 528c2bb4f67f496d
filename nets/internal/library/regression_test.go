package library_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
)

var recorded = nettest.Recorded[struct {
	Rows, Queries     []float32
	Targets           [][]float64
	Predictions       map[string][][]float64
	Sigma, LeastError float64
}]("sklearn-regression.json")

var recordedQueries = nettest.Table(3, recorded.Queries...).Matrix

func withTargets(targets ...[]float64) nets.Data {
	return nets.Data{Matrix: nettest.Table(3, recorded.Rows...).Matrix, Targets: targets, Schema: nets.Schema{Columns: []string{"depth", "flow", "slope"}}}
}

func recordedMLP() mlp.Config {
	c := mlp.DefaultConfig()
	c.Hidden, c.Activation, c.Batch, c.Rate, c.Epochs, c.Shuffle = []int{6}, nets.Tanh, 5, 0.02, 5, false
	return c
}

// regressors have the settings of the recorded results.
var regressors = map[string]func(context.Context, *nets.Device, nets.Data) (nets.Predictor, error){
	"knn": func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
		m, _, err := knn.Train(ctx, device, data, knn.DefaultConfig())
		return m, err
	},
	"parzen": func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
		m, _, err := parzen.Train(ctx, device, data, parzen.Config{Sigma: 0.5})
		return m, err
	},
	"mlp": func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
		m, _, err := mlp.Train(ctx, device, data, recordedMLP())
		return m, err
	},
	"som": func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
		c := som.DefaultConfig() // units that do not move their neighbours take k-means' steps
		c.Width, c.Height, c.Epochs, c.Neighborhood, c.Radius = 4, 1, 10, som.Box, &som.Decay{From: 0.1, To: 0.1}
		c.InitWeights = nettest.Trained(knn.Train(ctx, device, withTargets(), knn.DefaultConfig())).Rows(false).Matrix.Slice(0, 4)
		m, _, err := som.Train(ctx, device, data, c)
		return m, err
	},
}

func predicted(t *testing.T, device *nets.Device, m nets.Predictor) [][]float64 {
	return expect.Must(m.Predict(t.Context(), device, recordedQueries)).Values
}

func mapped(values []float64, gain, offset float64) (results []float64) {
	for _, v := range values {
		results = append(results, gain*v+offset)
	}
	return results
}

func TestRegressionsEqualScikitLearns(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for kind, train := range regressors {
			m, want := expect.Must(train(t.Context(), device, withTargets(recorded.Targets...))), recorded.Predictions[kind]
			expect.Equal(t, m.Schema().Targets, []string{"target1", "target2"})
			file := nettest.Saved(m)
			expect.Equal(t, file[8], 3) // the format's version
			kept := expect.Must(models.LoadFile("../../../testdata/models/" + kind + "-v2-targets.bin"))
			for _, m := range []nets.Predictor{m, expect.Must(models.Load(bytes.NewReader(file))), kept} {
				got := predicted(t, device, m)
				expect.Within(t, 1e-3, got[0], want[0]...)
				expect.Within(t, 1e-4, got[1], want[1]...)
			}
		}
	})
}

func TestRegressionTargetsKeepTheirDigits(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for kind, train := range regressors {
			y, want := recorded.Targets, recorded.Predictions[kind]
			got := predicted(t, device, expect.Must(train(t.Context(), device, withTargets(mapped(y[0], 1e-2, 1e9), mapped(y[1], 1e-200, 0)))))
			expect.Within(t, 1e-5, got[0], mapped(want[0], 1e-2, 1e9)...)
			expect.Within(t, 1e-204, got[1], mapped(want[1], 1e-200, 0)...)
			got = predicted(t, device, expect.Must(train(t.Context(), device, withTargets(y[0], mapped(y[1], 0, 0.1)))))
			expect.Equal(t, got[1], mapped(want[1], 0, 0.1))
		}
	})
}

func TestRegressionPassesOverRowsWithoutTargets(t *testing.T) {
	device, gaps := nettest.Open(t, "cpu"), withTargets(slices.Clone(recorded.Targets[0]), slices.Clone(recorded.Targets[1]))
	gaps.Targets[0][7], gaps.Targets[1][7] = 1e6, math.NaN()
	for kind, train := range regressors {
		expect.Within(t, 12, predicted(t, device, expect.Must(train(t.Context(), device, gaps)))[0], recorded.Predictions[kind][0]...)
		for want, data := range map[string]nets.Data{
			"no row has a value":      withTargets(mapped(recorded.Targets[0], math.NaN(), 0)),
			"row 1, target 1 is +Inf": withTargets(mapped(recorded.Targets[0], math.Inf(1), 0)),
			"3 values for 60 rows":    withTargets([]float64{1, 2, 3}),
			"labels and targets":      {Matrix: gaps.Matrix, Targets: gaps.Targets, Labels: make([]string, 60)},
			"a name of its own":       {Matrix: gaps.Matrix, Targets: gaps.Targets, Schema: nets.Schema{Targets: []string{"y", "y"}}},
		} {
			expect.Refused(t, second(train(t.Context(), device, data)), want)
		}
	}
	expect.Refused(t, nettest.Failed(art.Train(t.Context(), device, gaps, art.DefaultConfig())), "has no regression")
	expect.Refused(t, nettest.Failed(kmeans.Train(t.Context(), device, gaps, kmeans.DefaultConfig())), "has no regression")
}

func TestRegressionChoosesTheSigmaWithTheLeastError(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m, report, err := parzen.Train(t.Context(), device, withTargets(recorded.Targets...), parzen.Config{})
		expect.Within(t, 0.1*recorded.Sigma, []float64{expect.Must(m, err).Config().Sigma}, recorded.Sigma)
		expect.Within(t, 2e-3, []float64{report.R2}, 1-recorded.LeastError)
	})
}

func TestRegressionOfAFarQueryWeighsItsNearestRows(t *testing.T) {
	data := nettest.Table(2, 0, 0, 0, 1, -5, 0)
	data.Targets = [][]float64{{10, 20, 99}}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(parzen.Train(t.Context(), device, data, parzen.Config{Sigma: 1}))
		got := expect.Must(m.Predict(t.Context(), device, nettest.Table(2, 1e9, 0).Matrix)).Values[0]
		expect.Within(t, 1e-4, got, 10+10/(1+math.Exp(0.5)))
	})
}

func TestRegressionOnAMapLeavesItsWeightsAndFillsItsEmptyUnits(t *testing.T) {
	plain, c := nettest.Table(1, 0, 1, 9, 10), som.DefaultConfig()
	c.Width, c.Height, c.Epochs, c.Neighborhood, c.Radius = 3, 1, 1, som.Box, &som.Decay{From: 0.1, To: 0.1}
	c.InitWeights = nettest.Table(1, 0, 50, 10).Matrix
	data := plain
	data.Targets = [][]float64{{1, 2, 30, 40}}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(som.Train(t.Context(), device, data, c))
		expect.Equal(t, m.Weights(), nettest.Trained(som.Train(t.Context(), device, plain, c)).Weights())
		more := plain
		more.Targets = [][]float64{{3, math.NaN(), 5, 5}}
		expect.Equal(t, nettest.Trained(m.Resume(t.Context(), device, more, m.Config())).Values(), [][]float64{{2, 20, 20}})
		expect.Equal(t, m.Values(), [][]float64{{1.5, 35, 35}})
	})
}

func TestRegressionResumesAndFinishesACheckpoint(t *testing.T) {
	data, stop := withTargets(recorded.Targets...), errors.New("stop")
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		c := recordedMLP()
		c.Epochs = 2
		m := nettest.Trained(mlp.Train(t.Context(), device, data, c))
		c = m.Config()
		c.Epochs = 3
		expect.Within(t, 1e-3, predicted(t, device, nettest.Trained(m.Resume(t.Context(), device, data, c)))[0], recorded.Predictions["mlp"][0]...)
		shifted := nettest.Trained(m.Resume(t.Context(), device, withTargets(mapped(data.Targets[0], 1, 9), data.Targets[1]), c))
		expect.Equal(t, shifted.TargetScaling(), m.TargetScaling())
		expect.Refused(t, nettest.Failed(m.Resume(t.Context(), device, withTargets(data.Targets[0]), c)), "1 targets, and the model 2")

		c.Epochs, c.Restarts, c.Keep, c.Validation, c.Patience = 30, 5, 3, 0.2, 3
		whole, report, err := mlp.Train(t.Context(), device, data, c)
		expect.Equal(t, []int{expect.Must(whole, err).Len(), len(report.HeldOut)}, []int{3, 12})
		var file []byte
		c.Checkpoint = func(m nets.Model) error { file = nettest.Saved(m); return stop }
		expect.Equal(t, nettest.Failed(mlp.Train(t.Context(), device, data, c)), stop)
		half := expect.Must(mlp.Load(bytes.NewReader(file)))
		expect.Equal(t, nettest.Saved(nettest.Trained(half.Resume(t.Context(), device, data, half.Config()))), nettest.Saved(whole))
		expect.Refused(t, nettest.Failed(half.Resume(t.Context(), device, withTargets(data.Targets[1], data.Targets[0]), half.Config())), "same data")

		one := withTargets(data.Targets[0])
		near := nettest.Trained(knn.Train(t.Context(), device, one.Slice(0, 20), knn.DefaultConfig()))
		expect.Equal(t, nettest.Trained(near.Resume(t.Context(), device, one.Slice(20, 60), near.Config())).Rows(true).Targets, one.Targets)
	})
}
