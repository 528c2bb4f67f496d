package art_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func with(vigilance float64, changes ...func(*art.Config)) art.Config {
	config := art.DefaultConfig()
	config.Vigilance = vigilance
	for _, change := range changes {
		change(&config)
	}
	return config
}

func supervised(c *art.Config) { c.Supervised = true }

func train(t *testing.T, device *nets.Device, data nets.Data, config art.Config) *art.Model {
	return nettest.Trained(art.Train(t.Context(), device, data, config))
}

func TestWorkedCases(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		// 0.5 ties between the first two, and the older takes it.
		m := train(t, device, nettest.Table(1, 0.25, 0.75, 0.5), with(0.75))
		expect.Equal(t, m.Weights().Values, []float32{0.25, 0.5, 0.75, 0.25})
		expect.Equal(t, expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 0.375, 0.875, 0, 2).Matrix)),
			art.Result{Winners: []int32{0, 1, -1, 1}, Clusters: []int32{0, 1, -1, 1}, Scores: []float32{0.75, 0.875, 0, 0.75}, Clamped: 1})

		slow := with(0.5, func(c *art.Config) { c.Beta, c.Epochs = 0.5, 2 })
		expect.Equal(t, train(t, device, nettest.Table(1, 0.5, 0.25), slow).Weights().Values, []float32{0.3125, 0.5})

		// A match of exactly 9/10 passes a vigilance of 0.9.
		tenths := with(0.9, func(c *art.Config) { c.Scale = nets.Scale{Method: nets.Range, High: 10} })
		expect.Equal(t, train(t, device, nettest.Table(1, 2, 3, 4), tenths).Categories(), []art.Category{
			{Low: []float32{2}, High: []float32{3}, Patterns: 2}, {Low: []float32{4}, High: []float32{4}, Patterns: 1},
		})

		capped, report, err := art.Train(t.Context(), device, nettest.Table(1, 0, 1, 0.5, 1), with(1, func(c *art.Config) { c.MaxCategories = 2 }))
		expect.Equal(t, []any{capped.Len(), report, err}, []any{2, art.Report{Unlearned: 1}, nil})

		// The b inside a's box gets a category of its own, and the unlabelled row is passed over.
		data := nettest.Table(1, 0, 0.5, 0.25, 1)
		data.Labels = []string{"a", "a", "b", ""}
		m = train(t, device, data, with(0, supervised))
		expect.Equal(t, m.Weights().Values, []float32{0, 0.5, 0.25, 0.75})
		expect.Equal(t, []string{m.Label(0), m.Label(1), m.Label(-1)}, []string{"a", "b", ""})
	})
}

// exactART is the paper's search in fractions, on pixels, with ρ = 0.85 and α = 0.05.
type exactART struct{ weights [][6]int64 }

func (e *exactART) present(pixel []float32, learn bool) (winner int32, tied bool) {
	var input [6]int64
	for i, v := range pixel {
		input[i], input[3+i] = int64(v), 255-int64(v)
	}
	winner, best := -1, big.NewRat(-1, 1)
	for j, w := range e.weights {
		var overlap, norm int64
		for i := range w {
			overlap, norm = overlap+min(input[i], w[i]), norm+w[i]
		}
		if 100*overlap < 85*3*255 {
			continue
		}
		choice := big.NewRat(100*overlap, 5*255+100*norm)
		if order := choice.Cmp(best); order > 0 {
			winner, best, tied = int32(j), choice, false
		} else if order == 0 {
			tied = true
		}
	}
	if learn && winner < 0 {
		e.weights = append(e.weights, input)
	} else if learn {
		for i := range input {
			e.weights[winner][i] = min(input[i], e.weights[winner][i])
		}
	}
	return winner, tied
}

// pixels wander as a photograph's do.
func pixels(n int) nets.Data {
	random, data := rand.New(rand.NewPCG(1, 2)), nettest.Table(3, make([]float32, 3*n)...)
	for i := 3; i < len(data.Values); i++ {
		data.Values[i] = max(0, min(255, data.Values[i-3]+float32(random.IntN(25)-12)))
	}
	data.Scale = nets.Scale{Method: nets.Range, High: 255}
	return data
}

func TestPixelsFollowExactArithmeticThroughEveryTie(t *testing.T) {
	data, exact, ties := pixels(30_000), exactART{}, 0
	for i := range data.Rows {
		exact.present(data.Row(i), true)
	}
	want := make([]int32, data.Rows)
	for i := range want {
		var tied bool
		want[i], tied = exact.present(data.Row(i), false)
		if tied {
			ties++
		}
	}
	if ties < data.Rows/20 {
		t.Fatalf("only %d ties", ties)
	}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := train(t, device, data, with(0.85))
		expect.Equal(t, expect.Must(m.Classify(t.Context(), device, data.Matrix)).Clusters, want)
	})
}

func noisy(rows int) nets.Data {
	random, data := rand.New(rand.NewPCG(3, 4)), nettest.Table(5, make([]float32, 5*rows)...)
	for i := range data.Values {
		data.Values[i] = random.Float32()
	}
	for i := range rows {
		data.Labels = append(data.Labels, []string{"9", "10", "2"}[min(i/100, int(3*data.Row(i)[0]))])
	}
	return data
}

func TestEveryDeviceWritesTheSameFile(t *testing.T) {
	config := with(0.7, func(c *art.Config) { c.Beta, c.Epochs, c.Shuffle, c.Scale.Method = 0.3, 2, true, nets.MinMax })
	want := nettest.Saved(train(t, nettest.Open(t, "ref"), noisy(2000), config))
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		expect.Equal(t, bytes.Equal(nettest.Saved(train(t, device, noisy(2000), config)), want), true)
	})
	config.Seed++
	if reflect.DeepEqual(train(t, nettest.Open(t, "cpu"), noisy(2000), config).Weights(), expect.Must(art.Load(bytes.NewReader(want))).Weights()) {
		t.Error("the seed changes nothing")
	}
}

func TestResumingEqualsOneRun(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		resume := func(first *art.Model, data nets.Data) *art.Model {
			before := nettest.Saved(first)
			loaded := expect.Must(art.Load(bytes.NewReader(before)))
			m, _, err := loaded.Resume(t.Context(), device, data, loaded.Config())
			expect.Equal(t, []any{err, bytes.Equal(nettest.Saved(loaded), before)}, []any{nil, true})
			return m
		}
		for _, config := range []art.Config{with(0.7), with(0.5, supervised)} {
			all, head, tail := noisy(600), noisy(150), noisy(600) // the class that sorts first comes late
			tail.Rows, tail.Values, tail.Labels = 450, tail.Values[5*150:], tail.Labels[150:]
			got, want := resume(train(t, device, head, config), tail), train(t, device, all, config)
			expect.Equal(t, got.Categories(), want.Categories())
			expect.Equal(t, got.Classes(), []string{"2", "9", "10"})
			for j := range want.Len() {
				expect.Equal(t, got.Label(j), want.Label(j))
			}
			config.Shuffle = true
			got = resume(train(t, device, all, config), all)
			config.Epochs = 2
			expect.Equal(t, bytes.Equal(nettest.Saved(got), nettest.Saved(train(t, device, all, config))), true)
		}
	})
}

func TestCategoriesAreInTheUsersUnits(t *testing.T) {
	data := nettest.Table(3, -1.3, 1000, 7, 2.7, 3000, 7, 0, 1001, 7, 0.001, 1001, 7)
	data.Scale, data.Labels = nets.Scale{}, []string{"b", "c", "b", "a"}
	m := train(t, nettest.Open(t, "cpu"), data, with(0.8))
	expect.Equal(t, m.Categories()[0], art.Category{Low: []float32{-1.3, 1000, 7}, High: []float32{0.001, 1001, 7}, Patterns: 3})
	expect.Equal(t, m.Label(0), "b")
}

func TestAnInputLargerThanOneBinding(t *testing.T) {
	t.Setenv("VKANN_VULKAN", "validate,minimum-limits,staging")
	three := slices.Concat(slices.Repeat([]float32{0.1}, 16), slices.Repeat([]float32{0.5}, 16), slices.Repeat([]float32{0.9}, 16))
	data := nettest.Table(16, slices.Repeat(three, 720_000)...) // 132 MiB
	device := nettest.Open(t, expect.Devices[len(expect.Devices)-1])
	m := train(t, device, data, with(0.9))
	expect.Equal(t, m.Categories()[2].Patterns, 720_000)
	if got := expect.Must(m.Classify(t.Context(), device, data.Matrix)); !slices.Equal(got.Clusters, slices.Repeat([]int32{0, 1, 2}, 720_000)) {
		t.Error("wrong categories")
	}
}

func TestManyGoroutinesShareAModel(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data := noisy(500)
		m := train(t, device, data, with(0.7))
		want, shared := expect.Must(m.Classify(t.Context(), device, data.Matrix)), expect.Must(expect.Must(m.WithVigilance(0.7)).NewClassifier(device))
		defer shared.Close()
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() {
				expect.Equal(t, expect.Must(shared.Classify(t.Context(), data.Matrix)), want)
				expect.Equal(t, expect.Must(train(t, device, data, with(0.7)).Classify(t.Context(), device, data.Matrix)), want)
			})
		}
		group.Wait()
	})
}

func TestProgressAndCancellation(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var seen []nets.Progress
		_, _, err := art.Train(ctx, device, noisy(300), with(0.5, func(c *art.Config) {
			c.Epochs, c.Progress = 3, func(p nets.Progress) {
				seen = append(seen, p)
				cancel()
			}
		}))
		expect.Equal(t, []any{errors.Is(err, context.Canceled), seen}, []any{true, []nets.Progress{{Done: 300, Total: 900}}})
	})
}

func TestBadArgumentsAreErrors(t *testing.T) {
	ctx, device, nan := t.Context(), nettest.Open(t, "cpu"), float32(math.NaN())
	m := train(t, device, nettest.Table(2, 0, 1), with(0.9))
	training := func(_ *art.Model, _ art.Report, err error) error { return err }
	classifying := func(_ art.Result, err error) error { return err }
	rescaled := with(0.9)
	rescaled.Scale.Method = nets.Standard
	for want, err := range map[string]error{
		"vigilance NaN":             training(art.Train(ctx, device, nettest.Table(1, 0), with(math.NaN()))),
		"alpha 0":                   training(art.Train(ctx, device, nettest.Table(1, 0), art.Config{})),
		"no rows":                   training(art.Train(ctx, device, nets.Data{}, with(0.9))),
		"cannot have 3 values":      training(art.Train(ctx, device, nettest.Table(2, 1, 2, 3), with(0.9))),
		"row 2, feature 1 is NaN":   training(art.Train(ctx, device, nettest.Table(1, 0, nan), with(0.9))),
		"needs labelled rows":       training(art.Train(ctx, device, nettest.Table(1, 0), with(0.9, supervised))),
		"not opened":                training(art.Train(ctx, nil, nettest.Table(1, 0), with(0.9))),
		"keeps its scaling":         training(m.Resume(ctx, device, nettest.Table(2, 0, 1), rescaled)),
		"1 features, and the model": classifying(m.Classify(ctx, device, nettest.Table(1, 0).Matrix)),
		"row 1, feature 2 is NaN":   classifying(m.Classify(ctx, device, nettest.Table(2, 0, nan).Matrix)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
