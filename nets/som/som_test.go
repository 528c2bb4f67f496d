package som_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/som"
)

func normal(rows int, spreads ...float64) nets.Data {
	random, data := rand.New(rand.NewPCG(1, 2)), nettest.Table(len(spreads), make([]float32, rows*len(spreads))...)
	for i := range data.Values {
		data.Values[i] = float32(random.NormFloat64() * spreads[i%len(spreads)])
	}
	return data
}

func grid(width, height int, changes ...func(*som.Config)) som.Config {
	config := som.DefaultConfig()
	config.Width, config.Height = width, height
	for _, change := range changes {
		change(&config)
	}
	return config
}

func online(c *som.Config) { c.Mode = som.Online }

func hex(c *som.Config) { c.Topology = som.Hex }

func once(radius float64) func(*som.Config) {
	return func(c *som.Config) { c.Epochs, c.Radius = 1, &som.Decay{From: radius, To: radius} }
}

// frozen leaves the weights as they start.
func frozen(c *som.Config) { c.Mode, c.Epochs, c.Rate = som.Online, 1, &som.Decay{} }

func from(cols int, weights ...float32) func(*som.Config) {
	return func(c *som.Config) { c.InitWeights = nettest.Table(cols, weights...).Matrix }
}

func train(t *testing.T, device *nets.Device, data nets.Data, config som.Config) *som.Model {
	return nettest.Trained(som.Train(t.Context(), device, data, config))
}

func TestOnlineTrainingEqualsMiniSom(t *testing.T) {
	recorded := nettest.Recorded[struct {
		Rows  []float32
		Cases []struct {
			som.Config
			Start, Weights []float32
		}
	}]("minisom.json")
	expect.Equal(t, len(recorded.Cases), 3)
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, c := range recorded.Cases {
			config := grid(c.Width, c.Height, online, from(3, c.Start...))
			config.Topology, config.Metric, config.Epochs, config.Shuffle = c.Topology, c.Metric, 2, false
			config.Rate, config.Radius = &som.Decay{From: 0.5, To: 0.1}, &som.Decay{From: 2, To: 0.5}
			expect.Within(t, 1e-5, train(t, device, nettest.Table(3, recorded.Rows...), config).Weights().Values, c.Weights...)
		}
	})
}

func TestBatchByHand(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		h := float32(math.Exp(-0.5))
		expect.Within(t, 1e-5, train(t, device, nettest.Table(1, 0, 10), grid(2, 1, once(1), from(1, 1, 9))).Weights().Values, 10*h/(1+h), 10/(1+h))

		// A unit out of reach keeps its weights, and on a torus the last is within reach of the first.
		box := grid(5, 1, once(1), from(1, 0, 10, 20, 30, 40), func(c *som.Config) { c.Neighborhood = som.Box })
		expect.Within(t, 0, train(t, device, nettest.Table(1, 1, 3), box).Weights().Values, 2, 2, 20, 30, 40)
		box.Toroidal = true
		expect.Within(t, 0, train(t, device, nettest.Table(1, 1, 3), box).Weights().Values, 2, 2, 20, 30, 2)

		// The radius is 2, then 1: never the schedule's end.
		box.Toroidal, box.Epochs, box.Radius = false, 2, &som.Decay{From: 2}
		expect.Within(t, 0, train(t, device, nettest.Table(1, 0, 40), box).Weights().Values, 0, 0, 40, 40, 40)
	})
}

func TestOneEpochAndFewerRowsThanUnitsStayWithinTheData(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, data := range []nets.Data{nettest.Table(2, 5, 7), nettest.Table(2, 5, 7, 5, 7), nettest.Table(2, 4, 7, 6, 7, 5, 7)} {
			data.Scale = nets.Scale{}
			for _, config := range []som.Config{grid(0, 0), grid(9, 8, hex), grid(9, 8, online), grid(40, 1, once(0)), grid(6, 6, func(c *som.Config) { c.Init = som.Random })} {
				config.Epochs = 1
				m := train(t, device, data, config)
				expect.Within(t, 1.5, m.Codebook().Values, slices.Repeat([]float32{5, 7}, m.Len())...)
			}
		}
	})
}

// On 3x2, unit 1 touches all but unit 3, as the upper row is shifted right.
func TestTrainingTheUMatrixAndTheTopographicErrorShareOneAdjacency(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		start := from(1, 10, 0, 20, 30, 40, 50)
		pulled := train(t, device, nettest.Table(1, 0), grid(3, 2, hex, start, once(1), func(c *som.Config) { c.Neighborhood = som.Box }))
		expect.Within(t, 0, pulled.Weights().Values, 0, 0, 0, 30, 0, 0)
		expect.Within(t, 1e-9, train(t, device, nettest.Table(1, 0), grid(3, 2, hex, start, frozen)).UMatrix()[1:2], (10+20+40+50)/4)
		for second, apart := range map[int]bool{0: false, 2: false, 3: true, 4: false, 5: false} {
			weights := []float32{9, 0, 9, 9, 9, 9}
			weights[second] = 1
			m := train(t, device, nettest.Table(1, 0), grid(3, 2, hex, from(1, weights...), frozen))
			expect.Equal(t, expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 0).Matrix)).TopographicErrors, []bool{apart})
		}
	})
}

func TestThePCAStartFollowsTheMainAxes(t *testing.T) {
	for _, features := range []int{3, 300} {
		// The main axis is (0.6, 0.8) in the first two features, and the second axis is the last feature.
		spreads := slices.Repeat([]float64{0.1}, features)
		spreads[0], spreads[features-1] = 10, 3
		data := normal(3000, spreads...)
		for i := range data.Rows {
			row := data.Row(i)
			row[0], row[1] = 100+0.6*row[0]-0.8*row[1], 0.8*row[0]+0.6*row[1]
		}
		device := nettest.Open(t, "cpu")
		wide, tall := train(t, device, data, grid(5, 3, frozen)).Weights(), train(t, device, data, grid(3, 5, frozen)).Weights()
		ends := func(w nets.Matrix, unit int) []float32 {
			return []float32{w.Row(unit)[0], w.Row(unit)[1], w.Row(unit)[features-1]}
		}
		expect.Within(t, 0.6, ends(wide, 7), 100, 0, 0)
		expect.Within(t, 0.6, ends(wide, 9), 110.4, 13.9, 0)
		expect.Within(t, 0.6, ends(wide, 12), 100, 0, 5.2)
		expect.Within(t, 0.6, ends(tall, 13), 110.4, 13.9, 0)
	}
}

func TestCloseUnitsFarFromTheOrigin(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, metric := range []som.Metric{som.Euclidean, som.Manhattan, som.Cosine} {
			config := grid(2, 1, frozen, from(2, 10000, 10000, 10000, 10000.5))
			config.Metric = metric
			data := nettest.Table(2, 10000, 10000.2, 10000, 10000.3)
			expect.Equal(t, expect.Must(train(t, device, data, config).Classify(t.Context(), device, data.Matrix)).Winners, []int32{0, 1})
		}
	})
}

func TestDefaultsGiveAGoodMapAndRepeatExactly(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data := normal(400, 2, 1)
		for _, config := range []som.Config{grid(0, 0), grid(0, 0, hex), grid(6, 4, online)} {
			m, report, err := som.Train(t.Context(), device, data, config)
			if limit := 3 / math.Sqrt(float64(m.Len())); err != nil || report.QuantizationError > limit || report.TopographicError > 0.1 {
				t.Errorf("%+v: %+v, %v", m.Config(), report, err)
			}
			expect.Equal(t, bytes.Equal(nettest.Saved(m), nettest.Saved(train(t, device, data, config))), true)
			if _, refined, _ := m.Resume(t.Context(), device, data, m.Config()); refined.QuantizationError > 1.02*report.QuantizationError {
				t.Errorf("resuming went from %+v to %+v", report, refined)
			}
		}
	})
}

func TestResumingAConstantScheduleEqualsOneRun(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, mode := range []som.Mode{som.Batch, som.Online} {
			data, config := normal(1500, 2, 1), grid(5, 4, once(1.5))
			config.Mode, config.Rate = mode, &som.Decay{From: 0.1, To: 0.1}
			first := expect.Must(som.Load(bytes.NewReader(nettest.Saved(train(t, device, data, config)))))
			before := nettest.Saved(first)
			resumed, _, err := first.Resume(t.Context(), device, data, first.Config())
			config.Epochs = 2
			expect.Within(t, 0, expect.Must(resumed, err).Weights().Values, train(t, device, data, config).Weights().Values...)
			expect.Equal(t, bytes.Equal(nettest.Saved(first), before), true)
		}
	})
}

func TestAnEmptyUnitTakesTheLabelOfTheNearestWeights(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data := nettest.Table(1, 0, 0, 0, 10)
		data.Labels = []string{"b", "a", "b", "c"}
		m := train(t, device, data, grid(4, 1, frozen, from(1, 0, 9, 1, 10)))
		expect.Equal(t, []string{m.Label(0), m.Label(1), m.Label(2), m.Label(3)}, []string{"b", "c", "b", "c"})
		expect.Equal(t, m.Hits(), []int{3, 0, 0, 1})
	})
}

func TestManyGoroutinesShareAClassifier(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data := normal(300, 1, 1)
		m := train(t, device, data, grid(4, 4, once(1)))
		want, shared := expect.Must(m.Classify(t.Context(), device, data.Matrix)), expect.Must(m.NewClassifier(device))
		defer shared.Close()
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() { expect.Equal(t, expect.Must(shared.Classify(t.Context(), data.Matrix)), want) })
		}
		group.Wait()
	})
}

func TestCancellation(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, config := range []som.Config{grid(3, 3), grid(3, 3, online)} {
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			config.Progress = func(nets.Progress) {
				calls++
				cancel()
			}
			_, _, err := som.Train(ctx, device, normal(100, 1), config)
			expect.Equal(t, []any{errors.Is(err, context.Canceled), calls}, []any{true, 1})
			cancel()
		}
	})
}

func TestBadArgumentsAreErrors(t *testing.T) {
	ctx, device := t.Context(), nettest.Open(t, "cpu")
	training := func(_ *som.Model, _ som.Report, err error) error { return err }
	for want, err := range map[string]error{
		"grid 0x3":                      training(som.Train(ctx, device, nettest.Table(1, 0), grid(0, 3))),
		`topology ""`:                   training(som.Train(ctx, device, nettest.Table(1, 0), som.Config{})),
		"radius -1:-1":                  training(som.Train(ctx, device, nettest.Table(1, 0), grid(2, 2, once(-1)))),
		"100 features passes the limit": training(som.Train(ctx, device, normal(2, make([]float64, 100)...), grid(2000, 2000))),
		"row 2, feature 1 is 1e+30":     training(som.Train(ctx, device, nettest.Table(1, 0, 1e30), grid(2, 2))),
		"starting weights: the data":    training(som.Train(ctx, device, nettest.Table(1, 0), grid(1, 1, from(2, 0, 0)))),
		"starting weights: row 1":       training(som.Train(ctx, device, nettest.Table(1, 0), grid(1, 1, from(1, float32(math.NaN()))))),
		"keeps its grid, topology":      training(train(t, device, nettest.Table(1, 0), grid(2, 2)).Resume(ctx, device, nettest.Table(1, 0), grid(2, 3))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDataOnALineUsesTheWholeGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var single, collinear []float32
	for range 600 {
		x := random.Float32()
		single, collinear = append(single, x), append(collinear, 7, x, 1-3*x)
	}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, data := range []nets.Data{nettest.Table(1, single...), nettest.Table(3, collinear...)} {
			for _, config := range []som.Config{grid(6, 5), grid(3, 8), grid(12, 2), grid(5, 5, hex), grid(4, 3, online)} {
				if hits := train(t, device, data, config).Hits(); slices.Contains(hits, 0) {
					t.Errorf("%d features, %dx%d: hits %v", data.Cols, config.Width, config.Height, hits)
				}
			}
		}
	})
}

func TestTwoDistinctRowsStartEveryUnitApart(t *testing.T) {
	m := train(t, nettest.Open(t, "cpu"), nettest.Table(2, -1, 5, 1, 5), grid(3, 2, frozen))
	const half = 1.7320508 / 5 // of a step between six units over ±√3
	expect.Within(t, 1e-6, m.Weights().Values, -5*half, 5, -half, 5, 3*half, 5, -3*half, 5, half, 5, 5*half, 5)
}

func TestTinyValuesGiveTheSameMap(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, mode := range []som.Mode{som.Batch, som.Online} {
			place := func(unit float32) ([]int32, float64) {
				random, data := rand.New(rand.NewPCG(1, 2)), nettest.Table(3, make([]float32, 3*60)...)
				for i := range data.Values {
					data.Values[i] = unit * random.Float32()
				}
				config := som.DefaultConfig()
				config.Width, config.Height, config.Mode, config.Epochs, config.Scale = 4, 3, mode, 3, nets.Scale{Method: nets.None}
				m, report, err := som.Train(t.Context(), device, data, config)
				return expect.Must(expect.Must(m, err).Classify(t.Context(), device, data.Matrix)).Winners, report.QuantizationError / float64(unit)
			}
			got, gotError := place(0x1p-90)
			want, wantError := place(1)
			expect.Equal(t, got, want)
			expect.Within(t, 1e-5, []float64{gotError}, wantError)
		}
	})
}
