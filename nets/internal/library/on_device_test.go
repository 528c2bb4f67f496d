package library_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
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
	"github.com/vkann/vkann/nets/validate"
)

// spreadRows has three classes, and columns of unlike sizes and offsets. Every tenth row has no label.
func spreadRows(count, cols int, size float32) nets.Data {
	random, data := rand.New(rand.NewPCG(3, 4)), nets.Data{Matrix: nets.Matrix{Rows: count, Cols: cols}, Labels: make([]string, count)}
	for i := range count {
		for j := range cols {
			data.Values = append(data.Values, size*(float32(j%3*7)+float32(1+j%2)*(float32((i+j)%3)+random.Float32()/2)))
		}
		if i%10 != 9 {
			data.Labels[i] = strconv.Itoa(i % 3)
		}
	}
	return data
}

func uploaded(device *nets.Device, data nets.Data) nets.Data {
	data.Matrix = expect.Must(device.Upload(data.Matrix)).Matrix()
	return data
}

// moved returns the bytes that go up and down during some work.
func moved(device *nets.Device, work func()) (up, down int) {
	before := nettest.Counters(device)
	work()
	after := nettest.Counters(device)
	return after.Uploaded - before.Uploaded, after.Downloaded - before.Downloaded
}

func predict(t *testing.T, device *nets.Device, m nets.Predictor, x nets.Matrix) nets.Prediction {
	return expect.Must(m.Predict(t.Context(), device, x))
}

func alikeToRounding(t *testing.T, got, want nets.Prediction) {
	t.Helper()
	if !slices.Equal(got.Winners, want.Winners) || !slices.Equal(got.Classes, want.Classes) {
		t.Error("the winners or their classes differ")
	}
	size := 1.0
	if len(want.Scores) > 0 {
		size = math.Abs(float64(max(slices.Max(want.Scores), -slices.Min(want.Scores))))
	}
	expect.Within(t, 1e-5*size, got.Scores, want.Scores...)
	expect.Within(t, 1e-5, got.Probabilities.Values, want.Probabilities.Values...)
	expect.Within(t, 1e-5, slices.Concat(got.Values...), slices.Concat(want.Values...)...)
}

// staysAndAgrees trains and predicts with the rows on the host and on the device, and returns the bytes that the second training downloaded.
func staysAndAgrees(t *testing.T, device *nets.Device, data nets.Data, train func(nets.Data) (nets.Predictor, error)) (downloaded int) {
	t.Helper()
	resident, bytes := uploaded(device, data), 4*len(data.Values)
	var fromHost, fromDevice nets.Predictor
	hostUp, hostDown := moved(device, func() { fromHost = expect.Must(train(data)) })
	up, down := moved(device, func() { fromDevice = expect.Must(train(resident)) })
	t.Logf("%d bytes of rows; training moved %d up and %d down, and from the host %d and %d", bytes, up, down, hostUp, hostDown)
	if hostUp >= bytes && down-hostDown < bytes && up > hostUp-bytes/2 {
		t.Errorf("training uploaded %d bytes, and from the host %d", up, hostUp)
	}
	expect.Equal(t, [][]float64{fromDevice.Schema().Least, fromDevice.Schema().Greatest}, [][]float64{fromHost.Schema().Least, fromHost.Schema().Greatest})

	want := predict(t, device, fromHost, data.Matrix)
	alikeToRounding(t, predict(t, device, fromDevice, data.Matrix), want)
	_, answers := moved(device, func() { predict(t, device, fromHost, data.Matrix) })
	queryUp, queryDown := moved(device, func() { alikeToRounding(t, predict(t, device, fromHost, resident.Matrix), want) })
	const scalingBytes = 2 * 32 // of each feature, to check the rows and then to scale them
	mostUp := max(bytes/20, scalingBytes*data.Cols)
	if fromHost.Kind() == "knn" { // it reads the few queries that may have a tie, and searches for them again
		mostUp *= 2
	}
	if queryUp > mostUp || queryDown > answers+64 {
		t.Errorf("predicting moved %d bytes up and %d down, for %d of rows and %d of answers", queryUp, queryDown, bytes, answers)
	}
	return down - hostDown
}

// onEachMatrixDevice runs Vulkan as the weakest GPU, with staging buffers, since other tests have its usual path.
func onEachMatrixDevice(t *testing.T, test func(*testing.T, *nets.Device)) {
	t.Setenv("VKANN_VULKAN", "validate,staging,minimum-limits")
	nettest.OnEachDevice(t, test)
}

func TestEveryNetTakesRowsOnItsDevice(t *testing.T) {
	onEachMatrixDevice(t, func(t *testing.T, device *nets.Device) {
		data := spreadRows(300, 10, 1)
		data.Scale = nets.Scale{Method: nets.MinMax}
		for name, n := range allNets() {
			t.Run(name, func(t *testing.T) {
				extra := staysAndAgrees(t, device, data, func(data nets.Data) (nets.Predictor, error) { return n.train(t.Context(), device, data, nil) })
				// So few rows are all of a start's sample, as they are all of a model that keeps them.
				copies := map[string]int{"knn": 1, "parzen": 1, "kmeans": 1, "batch map": 1, "online map": 1}[name]
				sums := map[string]int{"kmeans": 32 * data.Cols * kmeans.DefaultConfig().Clusters}[name] // of each cluster's rows
				if bytes := 4 * data.Rows * 12; extra > copies*bytes+sums+bytes/20 {
					t.Errorf("training downloaded %d bytes more, for %d of padded rows", extra, bytes)
				}
			})
		}
	})
}

func TestAStartDownloadsOnlyItsSample(t *testing.T) {
	ctx, device := t.Context(), nettest.Open(t, slices.Max(expect.Devices[1:]))
	data, k, s := spreadRows(70_000, 64, 1), kmeans.DefaultConfig(), som.DefaultConfig() // three batches of queries
	k.Clusters, k.Epochs, k.Restarts = 3, 2, 1
	s.Width, s.Height, s.Epochs = 2, 2, 1
	for name, train := range map[string]func(nets.Data) (nets.Predictor, error){
		"kmeans": func(data nets.Data) (nets.Predictor, error) { return modelOf(kmeans.Train(ctx, device, data, k)) },
		"som":    func(data nets.Data) (nets.Predictor, error) { return modelOf(som.Train(ctx, device, data, s)) },
	} {
		t.Run(name, func(t *testing.T) {
			if extra := staysAndAgrees(t, device, data, train); extra > 4<<20+4*len(data.Values)/50 {
				t.Errorf("training downloaded %d bytes more, for %d of rows", extra, 4*len(data.Values))
			}
		})
	}
}

func modelOf[M nets.Predictor, R any](m M, _ R, err error) (nets.Predictor, error) { return m, err }

func TestRowsOnADeviceTakeEachRarerPath(t *testing.T) {
	onEachMatrixDevice(t, func(t *testing.T, device *nets.Device) {
		ctx, plain := t.Context(), spreadRows(400, 6, 1)
		unit, tiny, targets := plain, spreadRows(400, 6, 1e-25), plain
		unit.Scale, tiny.Scale = nets.Scale{Method: nets.Unit}, nets.Scale{Method: nets.None}
		targets.Labels, targets.Targets = nil, [][]float64{make([]float64, plain.Rows), make([]float64, plain.Rows)}
		for i := range plain.Rows {
			targets.Targets[0][i], targets.Targets[1][i] = plain.At(i, 0)*2, float64(i%3)
		}
		m, k, far, s := mlp.DefaultConfig(), kmeans.DefaultConfig(), kmeans.DefaultConfig(), som.DefaultConfig()
		m.Hidden, m.Epochs, m.Validation, m.Scheme = []int{4}, 2, 0.2, mlp.Batched
		k.Clusters, k.Restarts = 3, 1
		far.Clusters, far.Restarts, far.InitWeights = 2, 1, nettest.Table(6, 0, 0, 0, 0, 0, 0, 99, 0, 0, 0, 0, 0).Matrix
		s.Width, s.Height, s.Epochs, s.Init, s.Clusters = 3, 2, 2, som.Random, som.AutoClusters
		narrow := nettest.Trained(art.Train(ctx, device, plain.Subset([]int{0, 1, 2}), art.DefaultConfig()))
		agrees := func(name string, data nets.Data, train func(nets.Data) (nets.Predictor, error)) {
			t.Run(name, func(t *testing.T) { staysAndAgrees(t, device, data, train) })
		}
		fuzzy := func(data nets.Data) (nets.Predictor, error) {
			return modelOf(art.Train(ctx, device, data, art.DefaultConfig()))
		}
		agrees("unit scaling", unit, fuzzy)
		agrees("wide rows", spreadRows(400, 70, 1), fuzzy)
		agrees("resuming with values to clamp", plain, func(data nets.Data) (nets.Predictor, error) {
			return modelOf(narrow.Resume(ctx, device, data, narrow.Config()))
		})
		agrees("regression", targets, func(data nets.Data) (nets.Predictor, error) { return modelOf(mlp.Train(ctx, device, data, m)) })
		agrees("tiny values", tiny, func(data nets.Data) (nets.Predictor, error) { return modelOf(kmeans.Train(ctx, device, data, k)) })
		agrees("an empty cluster", plain, func(data nets.Data) (nets.Predictor, error) { return modelOf(kmeans.Train(ctx, device, data, far)) })
		agrees("a map's clusters", plain, func(data nets.Data) (nets.Predictor, error) { return modelOf(som.Train(ctx, device, data, s)) })

		resident := uploaded(device, plain)
		clamped := expect.Must(narrow.Classify(ctx, device, plain.Matrix)).Clamped
		expect.Equal(t, []any{expect.Must(narrow.Classify(ctx, device, resident.Matrix)).Clamped, clamped > 0}, []any{clamped, true})
		for _, c := range []struct {
			data  nets.Data
			sigma float64
		}{{plain, 1e-4}, {targets, 1e-4}, {tiny, 1e-26}} { // queries that are far from all rows, and rows that are magnified
			window := nettest.Trained(parzen.Train(ctx, device, c.data.Subset([]int{0, 1, 2, 3, 4, 5}), parzen.Config{Sigma: c.sigma}))
			alikeToRounding(t, predict(t, device, window, uploaded(device, c.data).Matrix), predict(t, device, window, c.data.Matrix))
		}
	})
}

func TestACheckpointOfRowsOnADeviceFinishesOnTheHost(t *testing.T) {
	onEachMatrixDevice(t, func(t *testing.T, device *nets.Device) {
		n, data := allNets()["fuzzyart"], rows()
		var checkpoint nets.Model
		whole := expect.Must(n.train(t.Context(), device, uploaded(device, data), func(s *nets.Schedule) {
			s.Checkpoint = func(m nets.Model) error {
				checkpoint = m
				return nil
			}
		}))
		finished := expect.Must(n.finish(t.Context(), device, data, nettest.Saved(checkpoint)))
		alikeToRounding(t, predict(t, device, finished, data.Matrix), predict(t, device, whole, data.Matrix))
	})
}

func TestBadRowsOnADeviceGetTheHostsErrors(t *testing.T) {
	onEachMatrixDevice(t, func(t *testing.T, device *nets.Device) {
		ctx, cpu := t.Context(), nettest.Open(t, "cpu")
		for name, n := range allNets() {
			m := expect.Must(n.train(ctx, cpu, rows(), nil))
			t.Run(name, func(t *testing.T) {
				sameError := func(bad float32, call func(*nets.Device, nets.Data) error) {
					t.Helper()
					data := rows()
					data.Scale, data.Values[100], data.Values[200] = nets.Scale{Method: nets.None}, bad, bad
					if want := call(cpu, data); want != nil { // Fuzzy ART clamps what is only large
						got := call(device, uploaded(device, data))
						expect.Equal(t, []any{fmt.Sprint(got), errors.Is(got, nets.ErrInvalid)}, []any{want.Error(), true})
					}
				}
				classify := func(device *nets.Device, data nets.Data) error {
					return second(m.Predict(ctx, device, data.Matrix))
				}
				train := func(device *nets.Device, data nets.Data) error { return second(n.train(ctx, device, data, nil)) }
				for _, bad := range []float32{float32(math.NaN()), float32(math.Inf(-1)), 3e38} {
					sameError(bad, classify)
					sameError(bad, train)
				}

				closed, reshaped := uploaded(device, rows()), uploaded(device, rows())
				closed.Backing().(*nets.DeviceMatrix).Close()
				reshaped.Rows, reshaped.Labels = 91, make([]string, 91)
				for _, call := range []func(*nets.Device, nets.Data) error{classify, train} {
					is(t, call(device, closed), nets.ErrClosed)
					is(t, call(device, reshaped), nets.ErrInvalid)
					is(t, call(cpu, uploaded(device, rows())), nets.ErrInvalid)
				}
			})
		}
	})
}

func TestCallsThatReadRowsOnTheHostSaySo(t *testing.T) {
	onEachMatrixDevice(t, func(t *testing.T, device *nets.Device) {
		ctx, k, s := t.Context(), kmeans.DefaultConfig(), som.DefaultConfig()
		m := nettest.Trained(knn.Train(ctx, device, rows(), knn.DefaultConfig()))
		learner := expect.Must(m.NewLearner(device))
		defer learner.Close()
		s.Width, s.Height = 9, 10
		trial := func(context.Context, *nets.Device, nets.Data) (nets.Predictor, error) { return m, nil }
		streamed := nets.Data{Matrix: nettest.Streamed(rows(), 0, nil).Matrix}
		for message, data := range map[string]nets.Data{"Download it": uploaded(device, rows()), "needed in memory": streamed} {
			started := s
			k.InitWeights, started.InitWeights = data.Matrix, data.Matrix
			for _, err := range []error{
				second(learner.Learn(ctx, data)),
				second(m.Classify(ctx, device, data.Slice(1, 3).Matrix)),
				second(m.Classify(ctx, device, m.Scaling().Apply(data.Matrix))),
				second(m.Classify(ctx, device, m.Scaling().Invert(data.Matrix))),
				nettest.Failed(knn.Train(ctx, device, data.Subset([]int{4, 3, 2, 1, 0}), knn.DefaultConfig())),
				second(som.NewLearner(ctx, device, data, s)),
				second(validate.PermutationImportance(ctx, device, m, data, 1, nil)),
				nettest.Failed(validate.Tune(ctx, device, data, []validate.Trial{trial}, validate.Config{Folds: 2})),
				nettest.Failed(kmeans.Train(ctx, device, rows(), k)),
				nettest.Failed(som.Train(ctx, device, rows(), started)),
			} {
				expect.Refused(t, err, message)
			}
		}
		unread := nets.Data{Matrix: new(nets.Stream).Matrix(3)} // a pass over it would give another error
		expect.Refused(t, nettest.Failed(m.Resume(ctx, device, unread, m.Config())), "needed in memory")
		expect.Refused(t, nettest.Failed(parzen.Train(ctx, device, unread, parzen.DefaultConfig())), "needed in memory")
	})
}

func TestAMatrixMayCloseWhileGoroutinesReadIt(t *testing.T) {
	onEachMatrixDevice(t, func(t *testing.T, device *nets.Device) {
		data := uploaded(device, rows())
		var started, readers sync.WaitGroup
		for k := 1; k <= 3; k++ {
			m := nettest.Trained(knn.Train(t.Context(), device, rows(), knn.Config{K: k}))
			want := predict(t, device, m, rows().Matrix)
			started.Add(1)
			readers.Go(func() {
				for done := sync.OnceFunc(started.Done); ; done() {
					got, err := m.Predict(t.Context(), device, data.Matrix)
					if err != nil {
						done()
						is(t, err, nets.ErrClosed)
						return
					}
					expect.Equal(t, got, want)
				}
			})
		}
		started.Wait()
		data.Backing().(*nets.DeviceMatrix).Close()
		readers.Wait()
	})
}
