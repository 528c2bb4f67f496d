// Package library_test holds every net to what the library promises of all of them.
package library_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
)

// net is one kind of net, with its types taken away.
type net struct {
	train  func(context.Context, *nets.Device, nets.Data, func(*nets.Schedule)) (nets.Predictor, error)
	finish func(context.Context, *nets.Device, nets.Data, []byte) (nets.Predictor, error) // a checkpoint's run
	once   func(context.Context, *nets.Device, nets.Predictor, nets.Matrix) error         // with a classifier that is then closed
	again  func(context.Context, *nets.Device, nets.Data) error                           // trains, and resumes with the same config
	zero   nets.Predictor
	pauses bool
}

type model[M, C, Report any] interface {
	nets.Predictor
	Config() C
	Resume(context.Context, *nets.Device, nets.Data, C) (M, Report, error)
	Classify(context.Context, *nets.Device, nets.Matrix) (nets.Prediction, error)
}

// describe compiles only for a net that reads as the others do.
func describe[M model[M, C, Report], C interface{ Check() error }, Report any, K nets.Classifier](
	zero M, config C, schedule func(*C) *nets.Schedule, train func(context.Context, *nets.Device, nets.Data, C) (M, Report, error), load func(io.Reader) (M, error),
	open func(M, *nets.Device) (K, error),
) net {
	return net{
		zero: zero, pauses: schedule != nil,
		train: func(ctx context.Context, device *nets.Device, data nets.Data, change func(*nets.Schedule)) (nets.Predictor, error) {
			own := config
			if change != nil {
				change(schedule(&own))
			}
			return modelOf(train(ctx, device, data, own))
		},
		finish: func(ctx context.Context, device *nets.Device, data nets.Data, file []byte) (nets.Predictor, error) {
			m := expect.Must(load(bytes.NewReader(file)))
			own := m.Config()
			if schedule == nil {
				own = config // so that Parzen's sigma is chosen again, from all the rows
			}
			return modelOf(m.Resume(ctx, device, data, own))
		},
		again: func(ctx context.Context, device *nets.Device, data nets.Data) error {
			return nettest.Failed(nettest.Trained(train(ctx, device, data, config)).Resume(ctx, device, data, config))
		},
		once: func(ctx context.Context, device *nets.Device, m nets.Predictor, x nets.Matrix) error {
			c, err := open(m.(M), device)
			if err != nil {
				return err
			}
			err = errors.Join(second(c.Classify(ctx, x)), c.Close())
			if err == nil && !errors.Is(second(c.Classify(ctx, x)), nets.ErrClosed) {
				return errors.New("a closed classifier still works")
			}
			return err
		},
	}
}

func allNets() map[string]net {
	fixed := nets.Scale{Method: nets.Range, High: 2} // the same for a part of the rows as for all
	all := map[string]net{
		"parzen": describe(new(parzen.Model), parzen.Config{Scale: fixed}, nil, parzen.Train, parzen.Load, (*parzen.Model).NewClassifier),
		"knn":    describe(new(knn.Model), knn.Config{K: 5, Scale: fixed}, nil, knn.Train, knn.Load, (*knn.Model).NewClassifier),
	}
	k := kmeans.DefaultConfig()
	all["kmeans"] = describe(new(kmeans.Model), k, func(c *kmeans.Config) *nets.Schedule { return &c.Schedule }, kmeans.Train, kmeans.Load, (*kmeans.Model).NewClassifier)
	for i, names := range [][3]string{{"fuzzyart", "batch map", "mlp"}, {"artmap", "online map", "restarts"}} {
		a, s, m := art.DefaultConfig(), som.DefaultConfig(), mlp.DefaultConfig()
		a.Epochs, a.Shuffle, a.Beta, a.Vigilance = 3, true, 0.5, 0.7
		s.Width, s.Height, s.Epochs = 4, 3, 3
		m.Hidden, m.Epochs, m.Batch, m.Rate, m.Scheme = []int{5}, 4, 32, 0.05, mlp.Batched
		if i == 1 {
			a.Supervised, s.Mode = true, som.Online
			m.Epochs, m.Restarts, m.Keep, m.Validation, m.Patience, m.Rate, m.Scheme = 9, 6, 3, 0.3, 2, 0.2, ""
		}
		all[names[0]] = describe(new(art.Model), a, func(c *art.Config) *nets.Schedule { return &c.Schedule }, art.Train, art.Load,
			(*art.Model).NewClassifier)
		all[names[1]] = describe(new(som.Model), s, func(c *som.Config) *nets.Schedule { return &c.Schedule }, som.Train, som.Load, (*som.Model).NewClassifier)
		all[names[2]] = describe(new(mlp.Model), m, func(c *mlp.Config) *nets.Schedule { return &c.Schedule }, mlp.Train, mlp.Load, (*mlp.Model).NewClassifier)
	}
	return all
}

func rows() nets.Data {
	random, data := rand.New(rand.NewPCG(1, 2)), nets.Data{Matrix: nets.Matrix{Rows: 90, Cols: 3}}
	for i := range data.Rows {
		data.Values, data.Labels = append(data.Values, random.Float32()+float32(i%3)/2, random.Float32(), random.Float32()), append(data.Labels, strconv.Itoa(i%3))
	}
	return data
}

// onFastDevices leaves out the reference, whose maps keep more digits than their files.
func onFastDevices(t *testing.T, test func(*testing.T, string, net)) {
	for name, n := range allNets() {
		for _, device := range expect.Devices[1:] {
			t.Run(name+"/"+device, func(t *testing.T) { test(t, device, n) })
		}
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	expect.Is(t, err, want)
}

func second[T any](_ T, err error) error { return err }

func TestEveryCheckpointFinishesAsTheWholeRun(t *testing.T) {
	onFastDevices(t, func(t *testing.T, name string, n net) {
		device, data := nettest.Open(t, name), rows()
		if !n.pauses {
			checkResumingAddsRows(t, device, n)
			return
		}
		var checkpoints []nets.Predictor
		whole := nettest.Saved(expect.Must(n.train(t.Context(), device, data, func(s *nets.Schedule) {
			s.Checkpoint = func(m nets.Model) error {
				checkpoints = append(checkpoints, m.(nets.Predictor))
				return nil
			}
		})))
		if len(checkpoints) < 2 || !bytes.Equal(whole, nettest.Saved(expect.Must(n.train(t.Context(), device, data, nil)))) {
			t.Fatalf("there were %d checkpoints, or they changed the run", len(checkpoints))
		}
		for i, m := range checkpoints {
			expect.Must(m.Predict(t.Context(), device, data.Matrix))
			if !bytes.Equal(nettest.Saved(expect.Must(n.finish(t.Context(), device, data, nettest.Saved(m)))), whole) {
				t.Errorf("checkpoint %d ends in another model", i)
			}
		}
		data.Values[7] /= 2
		expect.Refused(t, second(n.finish(t.Context(), device, data, nettest.Saved(checkpoints[0]))), "give the same data")
		is(t, second(n.train(t.Context(), device, data, func(s *nets.Schedule) {
			s.Checkpoint = func(nets.Model) error { return io.ErrShortWrite }
		})), io.ErrShortWrite)
	})
}

// checkResumingAddsRows is for a net that keeps its rows: a file of the first part stands for its checkpoint.
func checkResumingAddsRows(t *testing.T, device *nets.Device, n net) {
	ctx, data := t.Context(), rows()
	classified := func(m nets.Predictor, err error) any {
		return expect.Must(expect.Must(m, err).Predict(ctx, device, data.Matrix))
	}
	first, whole := expect.Must(n.train(ctx, device, data.Slice(0, 20), nil)), classified(n.train(ctx, device, data, nil))
	expect.Equal(t, classified(n.finish(ctx, device, data.Slice(20, data.Rows), nettest.Saved(first))), whole)
	if reflect.DeepEqual(classified(first, nil), whole) {
		t.Error("the later rows make no difference")
	}
}

func TestManyGoroutinesShareAModelAndTheirData(t *testing.T) {
	onFastDevices(t, func(t *testing.T, name string, n net) {
		devices, data := []*nets.Device{nettest.Open(t, name), nettest.Open(t, name)}, rows()
		m := expect.Must(n.train(t.Context(), devices[0], data, nil))
		want := expect.Must(m.Predict(t.Context(), devices[0], data.Matrix))
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				for range 4 {
					expect.Equal(t, expect.Must(m.Predict(t.Context(), devices[i/7], data.Matrix)), want)
				}
				runtime.GC() // which closes the classifiers that the second device pushed out
				nettest.Saved(m)
			})
		}
		group.Wait()
		expect.Equal(t, data, rows())
	})
}

func TestOneQueryDoesNotPayForSettingUp(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), rows()
	data.Rows, data.Values, data.Labels = 100*data.Rows, slices.Repeat(data.Values, 100), slices.Repeat(data.Labels, 100)
	for name, n := range allNets() {
		m, query := expect.Must(n.train(t.Context(), device, data, nil)), nettest.Table(3, 1, 1, 1).Matrix
		expect.Must(m.Predict(t.Context(), device, query))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expect.Must(m.Predict(t.Context(), device, query))
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 40<<10 {
			t.Errorf("%s allocates %d bytes for a query", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestMistakesAreErrorsThatCanBeToldApart(t *testing.T) {
	onFastDevices(t, func(t *testing.T, name string, n net) {
		ctx, device, data := t.Context(), nettest.Open(t, name), rows()
		m := expect.Must(n.train(ctx, device, data, nil))
		for _, x := range []nets.Matrix{{}, {Rows: 2, Cols: 3}, {Rows: -1, Cols: 3}, {Rows: math.MaxInt/8 + 1, Cols: 3}, nettest.Table(3, 1, float32(math.NaN()), 1).Matrix} {
			is(t, second(n.train(ctx, device, nets.Data{Matrix: x}, nil)), nets.ErrInvalid)
			is(t, second(m.Predict(ctx, device, x)), nets.ErrInvalid)
		}
		is(t, second(m.Predict(ctx, device, nettest.Table(2, 1, 1).Matrix)), nets.ErrInvalid)
		is(t, second(n.zero.Predict(ctx, device, data.Matrix)), nets.ErrInvalid)
		is(t, n.zero.Save(io.Discard), nets.ErrInvalid)
		is(t, second(n.train(ctx, nil, data, nil)), nets.ErrInvalid)
		is(t, second(m.Predict(ctx, new(nets.Device), data.Matrix)), nets.ErrInvalid)
		expect.Must(m.Predict(ctx, device, nets.Matrix{Cols: 3}))
		expect.Must(0, n.once(ctx, device, m, data.Matrix))

		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		is(t, second(n.train(cancelled, device, data, nil)), context.Canceled)
		is(t, second(m.Predict(cancelled, device, data.Matrix)), context.Canceled)

		expect.Must(m.Predict(ctx, device, data.Matrix))
		expect.Must(0, device.Close())
		is(t, second(n.train(ctx, device, data, nil)), nets.ErrClosed)
		is(t, second(m.Predict(ctx, device, data.Matrix)), nets.ErrClosed)
		expect.Must(m.Predict(ctx, nettest.Open(t, name), data.Matrix))
	})
}
