package mlp_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
)

// blobs has a normal cloud for each class, at that many steps along the first of three features.
func blobs(rows, classes int, step float64) nets.Data {
	random, data := rand.New(rand.NewPCG(uint64(rows), 2)), nettest.Table(3, make([]float32, 3*rows)...)
	for i := range data.Values {
		data.Values[i] = float32(random.NormFloat64())
	}
	for i := range rows {
		data.Row(i)[0] += float32(step * float64(i%classes))
		data.Labels = append(data.Labels, strconv.Itoa(i%classes))
	}
	return data
}

func with(change func(*mlp.Config)) mlp.Config {
	config := mlp.DefaultConfig()
	config.Hidden, config.Epochs = []int{4}, 5
	change(&config)
	return config
}

func flat(net []mlp.Layer) (values []float32) {
	for _, layer := range net {
		values = slices.Concat(values, layer.Weights.Values, layer.Biases)
	}
	return values
}

// lossOf is the definition, written apart from any back end.
func lossOf(values []float64, sizes []int, c mlp.Config, data nets.Data, weights []float64) (loss float64) {
	for i := range data.Rows {
		y, rest, penalty := []float64{}, values, 0.0
		for _, v := range data.Row(i) {
			y = append(y, float64(v))
		}
		for layer, size := range sizes {
			sums := slices.Clone(rest[len(y)*size:][:size])
			for p, w := range rest[:len(y)*size] {
				sums[p%size], penalty = sums[p%size]+y[p/size]*w, penalty+c.L2*w*w/2
			}
			for j := 0; j < size && layer < len(sizes)-1; j++ {
				sums[j] = map[nets.Activation]float64{nets.ReLU: max(0, sums[j]), nets.Sigmoid: 1 / (1 + math.Exp(-sums[j])), nets.Tanh: math.Tanh(sums[j])}[c.Activation]
			}
			rest, y = rest[(len(y)+1)*size:], sums
		}
		class, squares, total := expect.Must(strconv.Atoi(data.Labels[i])), 0.0, 0.0
		for k, sum := range y {
			miss := 1 / (1 + math.Exp(-sum))
			if k == class && len(y) > 1 || len(y) == 1 && class == 1 {
				miss--
			}
			squares, total = squares+miss*miss/2, total+math.Exp(sum)
		}
		if c.Loss == mlp.CrossEntropy {
			squares = math.Log(total) - y[class]
		}
		loss += (weights[class]*squares + penalty) / float64(data.Rows)
	}
	return loss
}

func TestAStepFollowsFiniteDifferences(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, c := range []struct {
			activation nets.Activation
			loss       mlp.Loss
			outputs    int
			weights    []float64 // of 7 rows, if balanced
		}{
			{nets.Sigmoid, mlp.Squared, 1, []float64{7.0 / 8, 7.0 / 6}},
			{nets.Tanh, mlp.Squared, 3, []float64{1, 1, 1}},
			{nets.ReLU, mlp.CrossEntropy, 3, []float64{7.0 / 9, 7.0 / 6, 7.0 / 6}},
		} {
			data := blobs(7, len(c.weights), 1)
			config := with(func(k *mlp.Config) {
				k.Hidden, k.Activation, k.Loss, k.Balanced = []int{4, 2}, c.activation, c.loss, c.weights[0] != 1
				k.Optimizer, k.Rate, k.Batch, k.L2, k.Epochs = mlp.SGD, 1, mlp.FullBatch, 0.01, 1
			})
			before := nettest.Trained(mlp.Train(t.Context(), device, data, config))
			after := nettest.Trained(before.Resume(t.Context(), device, data, before.Config()))
			var values []float64
			want := flat(before.Nets()[0])
			for _, v := range want {
				values = append(values, float64(v))
			}
			for p := range values {
				up, down := slices.Clone(values), slices.Clone(values)
				up[p], down[p] = up[p]+1e-6, down[p]-1e-6
				sizes := []int{4, 2, c.outputs}
				want[p] -= float32((lossOf(up, sizes, config, data, c.weights) - lossOf(down, sizes, config, data, c.weights)) / 2e-6)
			}
			expect.Within(t, 2e-6, flat(after.Nets()[0]), want...)
		}
	})
}

func TestTrainingEqualsScikitLearn(t *testing.T) {
	recorded := nettest.Recorded[struct {
		Rows   []float32
		Labels []string
		Runs   map[mlp.Optimizer]struct{ Weights, Losses, Probabilities []float32 }
	}]("sklearn-mlp.json")
	data := nettest.Table(3, recorded.Rows...)
	data.Labels = recorded.Labels
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for optimizer, momentum := range map[mlp.Optimizer]float64{mlp.Adam: 0, mlp.SGD: 0.9} {
			m := nettest.Trained(mlp.Train(t.Context(), device, data, with(func(c *mlp.Config) {
				c.Optimizer, c.Momentum, c.Rate, c.Batch, c.Shuffle = optimizer, momentum, 0.02, 5, false
			})))
			want := recorded.Runs[optimizer]
			expect.Within(t, 1e-5, flat(m.Nets()[0]), want.Weights...)
			expect.Within(t, 1e-5, expect.Must(m.Classify(t.Context(), device, data.Matrix)).Probabilities.Values, want.Probabilities...)
			for i, point := range m.Curve() {
				expect.Within(t, 1e-5, []float32{float32(point.Loss)}, want.Losses[i])
			}
		}
	})
}

func TestResumingEqualsOneRun(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, optimizer := range []mlp.Optimizer{mlp.Adam, mlp.RPROP} {
			data, config := blobs(50, 3, 2), with(func(c *mlp.Config) { c.Optimizer, c.Batch = optimizer, 16 })
			whole := nettest.Trained(mlp.Train(t.Context(), device, data, config))
			config.Epochs = 2
			m := expect.Must(mlp.Load(bytes.NewReader(nettest.Saved(nettest.Trained(mlp.Train(t.Context(), device, data, config))))))
			config = m.Config()
			config.Epochs = 3
			m = nettest.Trained(m.Resume(t.Context(), device, data, config))
			expect.Equal(t, m.Nets(), whole.Nets())
			expect.Equal(t, m.Curve(), whole.Curve())
		}
	})
}

func TestEarlyStoppingRestoresTheBestWeights(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data, config := blobs(40, 2, 1.5), with(func(c *mlp.Config) { c.Hidden, c.Rate, c.Validation, c.Epochs = []int{30}, 0.01, 0.4, 500 })
		m, report, err := mlp.Train(t.Context(), device, data, config)
		curve := expect.Must(m, err).Curve()
		best := slices.MinFunc(curve, func(a, b mlp.Point) int { return int(math.Copysign(1, a.Validation-b.Validation)) })
		expect.Equal(t, []int{report.BestEpoch, report.Epochs, len(curve)}, []int{best.Epoch, best.Epoch + 10, best.Epoch + 10})
		config.Epochs = best.Epoch
		expect.Equal(t, m.Nets(), nettest.Trained(mlp.Train(t.Context(), device, data, config)).Nets())
	})
}

func TestDivergenceIsAnError(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, change := range []func(*mlp.Config){
			func(c *mlp.Config) { c.Optimizer, c.Rate, c.Epochs = mlp.SGD, 1e4, 30 },
			func(c *mlp.Config) { c.Optimizer, c.Rate, c.Validation = mlp.SGD, 1e30, 0.2 },
			func(c *mlp.Config) { c.Rate, c.Epochs, c.Loss = 1e30, 1, mlp.Squared },
			func(c *mlp.Config) { c.Rate, c.Epochs = 1e4, 1 },
		} {
			err := nettest.Failed(mlp.Train(t.Context(), device, blobs(60, 3, 1), with(change)))
			expect.Refused(t, err, "try a lower rate")
			expect.Is(t, err, mlp.ErrDiverged)
		}
	})
}

func TestBadTrainingIsRefused(t *testing.T) {
	device, data, config := nettest.Open(t, "cpu"), blobs(6, 2, 1), with(func(*mlp.Config) {})
	for want, change := range map[string]func(*mlp.Config){
		"hidden [4 0]":            func(c *mlp.Config) { c.Hidden = []int{4, 0} },
		"rate NaN":                func(c *mlp.Config) { c.Rate = math.NaN() },
		"momentum is for":         func(c *mlp.Config) { c.Momentum = 0.9 },
		"keep 2":                  func(c *mlp.Config) { c.Keep = 2 },
		"rows enough":             func(c *mlp.Config) { c.Validation = 0.01 },
		"weights pass the limit":  func(c *mlp.Config) { c.Hidden = []int{60_000, 60_000} },
		`activation "": want one`: func(c *mlp.Config) { c.Activation = "" },
	} {
		expect.Refused(t, nettest.Failed(mlp.Train(t.Context(), device, data, with(change))), want)
	}
	expect.Refused(t, nettest.Failed(mlp.Train(t.Context(), device, blobs(6, 1, 1), config)), "two classes")
	expect.Refused(t, nettest.Failed(mlp.Train(t.Context(), device, nettest.Table(1, 1), config)), "no labels")
	m := nettest.Trained(mlp.Train(t.Context(), device, data, config))
	expect.Refused(t, nettest.Failed(m.Resume(t.Context(), device, blobs(6, 3, 1), m.Config())), `row 3 has the label "2"`)

	ctx, cancel := context.WithCancel(t.Context())
	config.Progress = func(nets.Progress) { cancel() }
	expect.Equal(t, nettest.Failed(mlp.Train(ctx, device, data, config)), context.Canceled)
}

// Many narrow rows are scaled in runs, and few one by one.
func TestARowsAnswerDoesNotDependOnItsBatch(t *testing.T) {
	device, data := expect.Must(nets.Open("cpu")), nets.Data{Matrix: nets.Matrix{Rows: 1500, Cols: 7}}
	defer device.Close()
	for i := range data.Rows * data.Cols {
		data.Values = append(data.Values, float32(i*i%97+200*(i/7%2)))
	}
	for i := range data.Rows {
		data.Labels = append(data.Labels, []string{"a", "b"}[i%2])
	}
	config := mlp.DefaultConfig()
	config.Epochs = 3
	m, _, err := mlp.Train(t.Context(), device, data, config)
	all := expect.Must(expect.Must(m, err).Classify(t.Context(), device, data.Matrix))
	last := expect.Must(m.Classify(t.Context(), device, data.Matrix.Slice(1401, 1500)))
	expect.Equal(t, last.Probabilities, all.Probabilities.Slice(1401, 1500))
	expect.Equal(t, all.Classes[1496:], []int32{0, 1, 0, 1})

	data.Row(1234)[5] = float32(math.Inf(1))
	_, err = m.Classify(t.Context(), device, data.Matrix)
	expect.Refused(t, err, "row 1235, feature 6")
}

func TestDivergenceEndsTheRunEarly(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for name, change := range map[string]func(*mlp.Config){
			"a high, finite loss":              func(c *mlp.Config) { c.Optimizer, c.Rate, c.Hidden = mlp.SGD, 1e6, nil },
			"huge weights, and a bounded loss": func(c *mlp.Config) { c.Rate, c.Loss, c.Hidden = 1e14, mlp.Squared, nil },
		} {
			config, data, share := with(change), blobs(60, 3, 1), 0.0
			data.Labels[0], data.Labels[1] = data.Labels[1], data.Labels[0] // so that no line is right for all
			config.Epochs, config.Progress = 1000, func(p nets.Progress) { share = float64(p.Done) / float64(p.Total) }
			if err := nettest.Failed(mlp.Train(t.Context(), device, data, config)); !errors.Is(err, mlp.ErrDiverged) || share > 0.1 {
				t.Errorf("%s: %v, after %.0f%% of the run", name, err, 100*share)
			}
		}
	})
}

func TestASpikeInTheLossIsNoDivergence(t *testing.T) {
	m, report, err := mlp.Train(t.Context(), nettest.Open(t, "cpu"), blobs(60, 3, 1), with(func(c *mlp.Config) { c.Rate, c.Epochs = 30, 200 }))
	expect.Must(0, err)
	if spike := m.Curve()[1].Loss; spike < 200 || report.Losses[0] > spike/100 {
		t.Errorf("the loss went from %g to %g", spike, report.Losses[0])
	}
}
