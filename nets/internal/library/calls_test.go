package library_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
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

// caller is a trained model and its classifier, on one device.
type caller struct {
	nets.Classifier
	model  nets.Predictor
	device *nets.Device
}

// plain asks the model itself, and not its classifier.
func (c caller) plain(ctx context.Context, x nets.Matrix) error {
	return second(c.model.Predict(ctx, c.device, x))
}

func (c caller) classify(ctx context.Context, x nets.Matrix) *nets.Prediction {
	return new(expect.Must(c.model.Predict(ctx, c.device, x)))
}

// callCase trains on cpu, and opens a classifier on any device.
type callCase struct {
	name    string
	data    nets.Data
	open    func(testing.TB, *nets.Device) caller
	typical bool // it is benchmarked
}

func newCallCase[M nets.Predictor, K nets.Classifier, C, Report any](name string, data nets.Data, config C,
	train func(context.Context, *nets.Device, nets.Data, C) (M, Report, error), open func(M, *nets.Device) (K, error),
) callCase {
	return callCase{name: name, data: data, open: func(t testing.TB, device *nets.Device) caller {
		m := nettest.Trained(train(t.Context(), nettest.Open(t, "cpu"), data, config))
		c := expect.Must(open(m, device))
		t.Cleanup(func() { expect.Must(0, c.Close()) })
		return caller{c, m, device}
	}}
}

func randomRows(cols int) nets.Data {
	const rows = 600
	random, data := rand.New(rand.NewPCG(3, 4)), nets.Data{Matrix: nets.Matrix{Rows: rows, Cols: cols}}
	for i := range rows {
		data.Labels = append(data.Labels, strconv.Itoa(i%3))
		for j := range cols {
			data.Values = append(data.Values, random.Float32()+float32((i+j)%3)/2)
		}
	}
	return data
}

// callCases has each kind, and then each other way through the cpu's kernels.
func callCases() []callCase {
	data, wide := randomRows(4), randomRows(40)
	plain, numbers := nets.Data{Matrix: data.Matrix}, nets.Data{Matrix: data.Matrix, Targets: make([][]float64, 5)}
	gaps, timed := randomRows(4), randomRows(4)
	gaps.Gaps, timed.Remainders, timed.Schema.Precise = true, map[int][]float64{0: make([]float64, 600)}, map[int]float64{0: 0}
	for i := range data.Rows {
		for t := range numbers.Targets {
			numbers.Targets[t] = append(numbers.Targets[t], float64(data.Row(i)[t%4])*float64(t))
		}
		timed.Row(i)[0], timed.Remainders[0][i] = 1<<30, float64(i%50)
		if i%3 == 1 {
			gaps.Row(i)[2] = float32(math.NaN())
		}
	}
	tied := randomRows(4)
	for i, v := range tied.Values {
		tied.Values[i] = float32(int(v))
	}
	fuzzy, small, net := art.DefaultConfig(), som.DefaultConfig(), mlp.DefaultConfig()
	small.Width, small.Height, small.Epochs, net.Hidden, net.Epochs = 10, 10, 2, []int{16}, 2
	supervised, large, cosine := fuzzy, small, small
	supervised.Supervised, large.Width, large.Height, cosine.Metric = true, 30, 30, som.Cosine
	openART := (*art.Model).NewClassifier
	openMap, openNet, openWindows, openRows := (*som.Model).NewClassifier, (*mlp.Model).NewClassifier, (*parzen.Model).NewClassifier, (*knn.Model).NewClassifier
	window, five := parzen.Config{Sigma: 0.3}, knn.Config{K: 5}
	cases := []callCase{
		newCallCase("fuzzyart", data, fuzzy, art.Train, openART),
		newCallCase("artmap", data, supervised, art.Train, openART),
		newCallCase("som", data, small, som.Train, openMap),
		newCallCase("kmeans", data, kmeans.DefaultConfig(), kmeans.Train, (*kmeans.Model).NewClassifier),
		newCallCase("mlp", data, net, mlp.Train, openNet),
		newCallCase("parzen", data, window, parzen.Train, openWindows),
		newCallCase("knn", data, five, knn.Train, openRows),
	}
	for i := range cases {
		cases[i].typical = true
	}
	return append(cases,
		newCallCase("wide fuzzyart", wide, fuzzy, art.Train, openART),
		newCallCase("fuzzyart of timestamps", timed, fuzzy, art.Train, openART),
		newCallCase("large som", data, large, som.Train, openMap),
		newCallCase("cosine som", data, cosine, som.Train, openMap),
		newCallCase("som with gaps", gaps, small, som.Train, openMap),
		newCallCase("wide mlp", wide, net, mlp.Train, openNet),
		newCallCase("mlp of timestamps", timed, net, mlp.Train, openNet),
		newCallCase("mlp regression", numbers, net, mlp.Train, openNet),
		newCallCase("parzen density", plain, window, parzen.Train, openWindows),
		newCallCase("parzen with far rows", data, parzen.Config{Sigma: 1e-4}, parzen.Train, openWindows),
		newCallCase("parzen with anomalies", plain, parzen.Config{Sigma: 0.3, Contamination: 0.1}, parzen.Train, openWindows),
		newCallCase("parzen with lonely rows", wide, parzen.Config{Sigma: 0.3, Contamination: 0.1}, parzen.Train, openWindows),
		newCallCase("parzen regression", numbers, window, parzen.Train, openWindows),
		newCallCase("wide knn", wide, five, knn.Train, openRows),
		newCallCase("knn that ranks all", data, knn.Config{K: 200}, knn.Train, openRows),
		newCallCase("knn with ties", tied, knn.Config{K: 5, Weights: knn.Distance}, knn.Train, openRows),
		newCallCase("cosine knn", tied, knn.Config{K: 5, Metric: knn.Cosine, Scale: nets.Scale{Method: nets.None}}, knn.Train, openRows),
		newCallCase("knn without labels", plain, five, knn.Train, openRows),
		newCallCase("knn regression", numbers, five, knn.Train, openRows),
	)
}

// queries are the first training rows, moved so that some are out of range and resonate with nothing.
func (c callCase) queries() nets.Matrix {
	x := c.data.Select([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22})
	for i := range x.Rows {
		x.Row(i)[1] += float32(i%4) / 3
		x.Row(i)[3] -= float32(i%5) / 3
	}
	return x
}

// rowsOf lists a result's entries for some of its rows. Its counts are left out.
func rowsOf(result reflect.Value, rows, from, to int) (entries []any) {
	switch result = reflect.Indirect(result); {
	case result.Kind() == reflect.Struct:
		for _, field := range result.Fields() {
			entries = append(entries, rowsOf(field, rows, from, to)...)
		}
	case result.Kind() != reflect.Slice:
	case result.Type().Elem().Kind() == reflect.Slice:
		for _, column := range result.Seq2() {
			entries = append(entries, rowsOf(column, rows, from, to)...)
		}
	default:
		entries = append(entries, result.Slice(result.Len()/rows*from, result.Len()/rows*to).Interface())
	}
	return entries
}

func TestCallsGiveTheSameBitsForAnyNumberOfRows(t *testing.T) {
	for _, test := range callCases() {
		t.Run(test.name, func(t *testing.T) {
			ctx, c, x := t.Context(), test.open(t, nettest.Open(t, "cpu")), test.queries()
			whole, result := reflect.ValueOf(c.classify(ctx, x)), new(nets.Prediction)
			for range 2 { // before and after a search has built all of its passes
				for _, count := range []int{1, 2, 7, 1, x.Rows} {
					for from := 0; from+count <= x.Rows; from += count {
						part := x.Slice(from, from+count)
						expect.Must(0, c.ClassifyInto(ctx, part, result))
						expect.Equal(t, result, c.classify(ctx, part))
						expect.Equal(t, rowsOf(reflect.ValueOf(result), count, 0, count), rowsOf(whole, x.Rows, from, from+count))
					}
				}
				for range 4 {
					expect.Must(0, c.ClassifyInto(ctx, test.data.Matrix, result))
				}
			}
		})
	}
}

func TestCallsOfSeveralBatchesPutEachRowInItsPlace(t *testing.T) {
	for _, test := range callCases() {
		if !test.typical && !strings.HasSuffix(test.name, "regression") {
			continue
		}
		c, few := test.open(t, nettest.Open(t, "cpu")), test.queries()
		copies := 1<<21/len(few.Values) + 2 // a batch has at most 2²¹ values
		many := nets.Matrix{Rows: copies * few.Rows, Cols: few.Cols, Values: slices.Repeat(few.Values, copies)}
		got, want := reflect.ValueOf(c.classify(t.Context(), many)), reflect.ValueOf(c.classify(t.Context(), few))
		for _, first := range []int{0, many.Rows - few.Rows} {
			expect.Equal(t, rowsOf(got, many.Rows, first, first+few.Rows), rowsOf(want, few.Rows, 0, few.Rows))
		}
	}
}

func TestCallsIntoAnotherModelsResultLeaveNothingOfIt(t *testing.T) {
	device, result := nettest.Open(t, "cpu"), new(nets.Prediction)
	for _, test := range callCases() {
		c := test.open(t, device)
		expect.Must(0, c.ClassifyInto(t.Context(), test.queries(), result))
		expect.Equal(t, result, c.classify(t.Context(), test.queries()))
	}
}

func TestCallsSideBySideEndInErrorsAtClose(t *testing.T) {
	for _, name := range expect.Devices[1:] {
		for i, test := range callCases() {
			if name != "cpu" && !test.typical {
				continue
			}
			t.Run(test.name+"/"+name, func(t *testing.T) {
				device := nettest.Open(t, name)
				c, closing := test.open(t, device), make(chan bool, 4)
				var group sync.WaitGroup
				for _, x := range []nets.Matrix{test.queries().Slice(0, 1), test.queries().Slice(1, 3), test.queries(), test.data.Matrix} {
					want, result := c.classify(t.Context(), x), new(nets.Prediction)
					group.Go(func() {
						ready := sync.OnceFunc(func() { closing <- true })
						defer ready()
						for calls := 1; ; calls++ {
							if err := c.ClassifyInto(t.Context(), x, result); err != nil {
								is(t, err, nets.ErrClosed)
								return
							}
							expect.Equal(t, result, want)
							if calls == 6 {
								ready()
							}
						}
					})
				}
				for range cap(closing) {
					<-closing
				}
				if i%2 == 0 {
					expect.Must(0, c.Close())
				} else {
					expect.Must(0, device.Close())
				}
				group.Wait()
			})
		}
	}
}

// heldContext stops a call at its first look at the context.
type heldContext struct {
	context.Context
	hold func()
}

func (c heldContext) Err() error {
	c.hold()
	return c.Context.Err()
}

func TestCallsOnCPUDoNotWaitForEachOther(t *testing.T) {
	for _, test := range callCases() {
		c := test.open(t, nettest.Open(t, "cpu"))
		for _, x := range []nets.Matrix{test.queries().Slice(0, 1), test.data.Matrix} {
			inner := errors.New("no call was made inside the other")
			held := heldContext{t.Context(), sync.OnceFunc(func() { inner = c.plain(t.Context(), x) })} // a lock would deadlock
			expect.Must(0, c.plain(held, x))
			expect.Must(0, inner)
		}
	}
}

func TestCallsIntoAResultRefuseMistakes(t *testing.T) {
	for _, test := range callCases() {
		ctx, c, x := t.Context(), test.open(t, nettest.Open(t, "cpu")), test.queries().Slice(0, 2)
		result, want := new(nets.Prediction), c.classify(ctx, x)
		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		is(t, c.ClassifyInto(cancelled, x, result), context.Canceled)
		expect.Refused(t, c.ClassifyInto(ctx, x, nil), "the result is nil")
		expect.Refused(t, c.ClassifyInto(ctx, nets.Matrix{Rows: math.MaxInt, Cols: x.Cols}, result), "cannot have 0 values")
		bad := x.Select([]int{0, 1})
		bad.Gaps, bad.Row(1)[2] = false, float32(math.Inf(1))
		expect.Refused(t, c.ClassifyInto(ctx, bad, result), "row 2, feature 3 is +Inf")
		expect.Must(0, c.ClassifyInto(ctx, x, result))
		expect.Equal(t, result, want)
	}
}

func BenchmarkOneRow(b *testing.B) {
	for _, test := range callCases() {
		if !test.typical {
			continue
		}
		ctx, c, x := context.Background(), test.open(b, nettest.Open(b, "cpu")), test.queries().Slice(1, 2)
		b.Run(test.name+"/plain", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				expect.Must(0, c.plain(ctx, x))
			}
		})
		b.Run(test.name+"/into", func(b *testing.B) {
			b.ReportAllocs()
			for result := new(nets.Prediction); b.Loop(); {
				expect.Must(0, c.ClassifyInto(ctx, x, result))
			}
		})
		b.Run(test.name+"/parallel", func(b *testing.B) {
			b.ReportAllocs()
			b.RunParallel(func(calls *testing.PB) {
				for result := new(nets.Prediction); calls.Next(); {
					expect.Must(0, c.ClassifyInto(ctx, x, result))
				}
			})
		})
	}
}
