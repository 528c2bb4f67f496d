package library_test

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
)

// learner is a net's Learner, with its types taken away.
type learner struct {
	learn func(context.Context, nets.Data) (nets.Learned, error)
	model func(context.Context) (nets.Predictor, error)
	close func()
}

type typedLearner[M any] interface {
	Learn(context.Context, nets.Data) (nets.Learned, error)
	Model(context.Context) (M, error)
	Close() error
}

func untyped[M nets.Predictor, L typedLearner[M]](l L, err error) learner {
	return learner{
		learn: expect.Must(l, err).Learn, close: func() { expect.Must(0, l.Close()) },
		model: func(ctx context.Context) (nets.Predictor, error) { return l.Model(ctx) },
	}
}

// learnerCase starts a learner from nothing. Batch, if set, trains the model that it must end with.
type learnerCase struct {
	start func(context.Context, *nets.Device, nets.Data) learner
	batch func(context.Context, *nets.Device, nets.Data) nets.Predictor
}

func learnerOf[M nets.Predictor, L typedLearner[M], C, R any](
	config C, start func(context.Context, *nets.Device, nets.Data, C) (L, error), train func(context.Context, *nets.Device, nets.Data, C) (M, R, error),
) learnerCase {
	return learnerCase{
		func(ctx context.Context, d *nets.Device, data nets.Data) learner {
			return untyped[M](start(ctx, d, data, config))
		},
		func(ctx context.Context, d *nets.Device, data nets.Data) nets.Predictor {
			return nettest.Trained(train(ctx, d, data, config))
		},
	}
}

func onEachLearner(t *testing.T, test func(*testing.T, *nets.Device, learnerCase, nets.Data)) {
	fuzzy, supervised, grid := art.DefaultConfig(), art.DefaultConfig(), som.DefaultConfig()
	fuzzy.Vigilance, fuzzy.Beta, supervised.Vigilance, supervised.Supervised, grid.Width, grid.Height = 0.8, 0.5, 0.7, true, 3, 2
	onlineMap := learnerOf(grid, som.NewLearner, som.Train)
	onlineMap.batch = nil
	labelled, measured := rows(), rows()
	for i := range labelled.Labels { // each new class shifts the others, and the last comes late
		labelled.Labels[i] = []string{"10", "9", "b", "8"}[i%3+i/70*(3-i%3)]
	}
	measured.Labels, measured.Targets = nil, [][]float64{make([]float64, measured.Rows)}
	for i := range measured.Rows {
		measured.Targets[0][i] = float64(i % 7)
	}
	for name, c := range map[string]learnerCase{
		"fuzzyart": learnerOf(fuzzy, art.NewLearner, art.Train), "artmap": learnerOf(supervised, art.NewLearner, art.Train), "som": onlineMap,
		"knn": learnerOf(knn.Config{K: 3}, knn.NewLearner, knn.Train), "parzen": learnerOf(parzen.Config{Sigma: 0.5}, parzen.NewLearner, parzen.Train),
	} {
		for _, device := range expect.Devices[1:] {
			t.Run(name+"/"+device, func(t *testing.T) {
				test(t, nettest.Open(t, device), c, labelled)
				if name != "fuzzyart" && name != "artmap" && device == "cpu" {
					test(t, nettest.Open(t, device), c, measured)
				}
			})
		}
	}
}

func span(data nets.Data, from, to int) nets.Data { return data.Subset(seeded.Sequence(to)[from:]) }

func TestALearnerAnswersAsItsModelAndEndsAsOneBatch(t *testing.T) {
	onEachLearner(t, func(t *testing.T, device *nets.Device, c learnerCase, data nets.Data) {
		ctx, cpu := t.Context(), nettest.Open(t, "cpu")
		l := c.start(ctx, device, data)
		defer l.close()
		expect.Must(l.learn(ctx, span(data, 0, 30)))
		early := expect.Must(l.model(ctx))
		earlyFile := nettest.Saved(early)
		for row := 30; row < data.Rows; row++ {
			m := expect.Must(l.model(ctx))
			want, got := expect.Must(m.Predict(ctx, cpu, data.Matrix.Slice(row, row+1))), expect.Must(l.learn(ctx, span(data, row, row+1)))
			if want.Scores != nil {
				expect.Within(t, 1e-5, got.Scores, want.Scores...)
			}
			switch {
			case m.Kind() == "som" && got.New[0]: // the model has given it a neighbour's answer
			case want.Values != nil:
				expect.Within(t, 1e-4, got.Values[0], want.Values[0]...)
			default:
				expect.Equal(t, got.Labels[0], append([]string{""}, m.Classes()...)[want.Classes[0]+1])
			}
			if after, is := expect.Must(l.model(ctx)).(*art.Model); is {
				expect.Equal(t, got.New[0], after.Len() > m.(*art.Model).Len())
			}
		}
		whole := nettest.Saved(expect.Must(l.model(ctx)))
		if c.batch != nil {
			expect.Equal(t, whole, nettest.Saved(c.batch(ctx, device, data)))
		}
		again := untyped(models.NewLearner(device, early))
		defer again.close()
		expect.Must(again.learn(ctx, span(data, 30, data.Rows)))
		expect.Equal(t, nettest.Saved(expect.Must(again.model(ctx))), whole)
		expect.Equal(t, nettest.Saved(early), earlyFile)
	})
}

func TestBadRowsTeachALearnerNothing(t *testing.T) {
	onEachLearner(t, func(t *testing.T, device *nets.Device, c learnerCase, data nets.Data) {
		ctx, l := t.Context(), c.start(t.Context(), device, data)
		expect.Must(l.learn(ctx, span(data, 0, 9)))
		before, bad := nettest.Saved(expect.Must(l.model(ctx))), span(data, 80, 83)
		bad.Values[7] = float32(math.NaN())
		is(t, second(l.learn(ctx, bad)), nets.ErrInvalid)
		is(t, second(l.learn(ctx, nettest.Table(2, 1, 1))), nets.ErrInvalid)
		expect.Equal(t, nettest.Saved(expect.Must(l.model(ctx))), before)
		l.close()
		l.close()
		is(t, second(l.learn(ctx, data)), nets.ErrClosed)
	})
}

func TestGoroutinesClassifyWhileALearnerLearns(t *testing.T) {
	onEachLearner(t, func(t *testing.T, device *nets.Device, c learnerCase, data nets.Data) {
		ctx, l, alone := t.Context(), c.start(t.Context(), device, data), c.start(t.Context(), device, data)
		defer l.close()
		defer alone.close()
		expect.Must(l.learn(ctx, span(data, 0, 9)))
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() {
				for range 10 {
					m := expect.Must(l.model(ctx))
					expect.Equal(t, expect.Must(m.Predict(ctx, device, data.Matrix)), expect.Must(m.Predict(ctx, device, data.Matrix)))
				}
			})
		}
		for part := range slices.Chunk(seeded.Sequence(40)[9:], 2) {
			expect.Must(l.learn(ctx, data.Subset(part)))
		}
		group.Wait()
		expect.Must(alone.learn(ctx, span(data, 0, 40)))
		expect.Equal(t, nettest.Saved(expect.Must(l.model(ctx))), nettest.Saved(expect.Must(alone.model(ctx))))
	})
}

func TestResumeTakesTheConfigThatTrainedTheModel(t *testing.T) {
	for name, n := range allNets() {
		if err := n.again(t.Context(), nettest.Open(t, "cpu"), rows()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	device := nettest.Open(t, "cpu")
	chosen := nettest.Trained(som.Train(t.Context(), device, rows(), som.DefaultConfig()))
	expect.Equal(t, nettest.Trained(chosen.Resume(t.Context(), device, rows(), som.DefaultConfig())).Config(), chosen.Config())
}
