package library_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/gemm"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/som"
)

// sortedByClass has clouds in turn, each of its own class. Every eleventh row is unlabelled.
func sortedByClass(rows, classes int) nets.Data {
	random, data := rand.New(rand.NewPCG(3, 4)), nets.Data{Matrix: nets.Matrix{Rows: rows, Cols: 3}}
	for i := range rows {
		class := i * classes / rows
		angle := 2 * math.Pi * float64(class) / float64(classes)
		data.Values = append(data.Values, float32(9*math.Cos(angle)+random.NormFloat64()/2), float32(9*math.Sin(angle)+random.NormFloat64()/2), 50+random.Float32())
		if data.Labels = append(data.Labels, strconv.Itoa(class)); i%11 == 5 {
			data.Labels[i] = ""
		}
	}
	return data
}

func asRegression(data nets.Data) nets.Data {
	data.Labels, data.Targets = nil, [][]float64{make([]float64, data.Rows), make([]float64, data.Rows)}
	for i := range data.Rows {
		if data.Targets[0][i], data.Targets[1][i] = 100+data.At(i, 0), data.At(i, 1)*data.At(i, 0)/50; i%13 == 0 {
			data.Targets[1][i] = math.NaN()
		}
	}
	return data
}

func changed(data nets.Data, change func(i int, v float32) float32) nets.Data {
	data.Values = slices.Clone(data.Values)
	for i, v := range data.Values {
		data.Values[i] = change(i, v)
	}
	return data
}

// streamCase is a training, with what it should give alike from any source.
type streamCase struct {
	data   nets.Data
	train  func(context.Context, *nets.Device, nets.Data) (nets.Predictor, any, error)
	serial bool
	// shuffles is set if a bound on memory changes the order.
	shuffles bool
}

func caseOf[M nets.Predictor, C, R any](data nets.Data, train func(context.Context, *nets.Device, nets.Data, C) (M, R, error), config C, change func(*C), details func(M, R) any) streamCase {
	change(&config)
	return streamCase{data: data, train: func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, any, error) {
		m, report, err := train(ctx, device, data, config)
		if err != nil {
			return nil, nil, err
		}
		return m, details(m, report), nil
	}}
}

func streamCases() map[string]streamCase {
	plain := sortedByClass(400, 4)
	gaps := changed(plain, func(i int, v float32) float32 {
		return map[bool]float32{false: v, true: float32(math.NaN())}[i%7 == 0 || i%3 == 2 && i < 700]
	})
	tiny := changed(plain, func(_ int, v float32) float32 { return v * 1e-25 })
	stamps := changed(plain, func(i int, v float32) float32 { return map[bool]float32{false: v, true: 1.7e9}[i%3 == 2] })
	gaps.Gaps, tiny.Scale, stamps.Remainders = true, nets.Scale{Method: nets.None}, map[int][]float64{2: make([]float64, 400)}
	for i := range 400 {
		stamps.Remainders[2][i] = float64(i % 37)
	}
	pixels := plain
	pixels.Schema.Pattern = nets.Pixel
	aMap := func(data nets.Data, change func(*som.Config)) streamCase {
		c := som.DefaultConfig()
		c.Width, c.Height, c.Epochs = 4, 3, 3
		return caseOf(data, som.Train, c, change, func(m *som.Model, r som.Report) any {
			return []any{m.Weights().Values, m.Hits(), m.Values(), m.Clusters(), m.Label(0), m.Label(11), r}
		})
	}
	centres := func(data nets.Data, change func(*kmeans.Config)) streamCase {
		return caseOf(data, kmeans.Train, kmeans.DefaultConfig(), change, func(m *kmeans.Model, r kmeans.Report) any {
			return []any{m.Weights().Values, m.Hits(), m.Label(1), r}
		})
	}
	net := func(data nets.Data, change func(*mlp.Config)) streamCase {
		c := mlp.DefaultConfig()
		c.Hidden, c.Activation, c.Epochs, c.Batch, c.Rate, c.Shuffle, c.Scheme = []int{5}, nets.Tanh, 3, 50, 0.02, false, mlp.Batched
		return caseOf(data, mlp.Train, c, change, func(m *mlp.Model, r mlp.Report) any {
			r.HeldOut, r.Trials = nil, nil
			return []any{m.UnscaledNets()[0][1].Weights.Values, m.Curve(), m.Search(), r}
		})
	}
	categories := func(supervised bool) streamCase {
		return caseOf(plain, art.Train, art.DefaultConfig(), func(c *art.Config) {
			c.Supervised, c.Epochs, c.Scale, c.MaxCategories = supervised, 2, nets.Scale{Method: nets.Range, Low: -8, High: 51}, 3
		}, func(m *art.Model, r art.Report) any { return []any{m.Weights(), m.Label(1), r} })
	}
	// Over a long search, rounding could grow until it changed the number of epochs. On noise the search is short.
	inOrder, noisy := plain, nettest.Labelled(strings.Repeat("aabac", 18), nets.Data{Matrix: sortedByClass(90, 1).Matrix})
	inOrder.Split = nets.OrderedSplit
	cases := map[string]streamCase{
		"map": aMap(pixels, func(c *som.Config) { c.Clusters = som.AutoClusters }),
		"map, chosen grid": aMap(plain, func(c *som.Config) {
			c.Width, c.Height, c.Epochs, c.Init, c.Metric = 0, 0, 1, som.Random, som.Manhattan
		}),
		"map, gaps":         aMap(gaps, func(*som.Config) {}),
		"map, targets":      aMap(asRegression(stamps), func(c *som.Config) { c.Metric = som.Cosine }),
		"map, tiny values":  aMap(tiny, func(*som.Config) {}),
		"online map":        aMap(plain, func(c *som.Config) { c.Mode, c.Shuffle, c.Epochs = som.Online, false, 2 }),
		"k-means, restarts": centres(gaps, func(c *kmeans.Config) { c.Clusters, c.Restarts, c.Epochs = 3, 2, 4 }),
		"k-means, sampled":  centres(sortedByClass(17_000, 5), func(c *kmeans.Config) { c.Clusters, c.Epochs, c.Scale.Method = 5, 1, nets.None }),
		"k-means, empty": centres(plain, func(c *kmeans.Config) {
			c.Clusters, c.Epochs, c.InitWeights = 3, 2, nettest.Table(3, 0, 0, 0, 90, 0, 0, 0, 90, 0).Matrix
		}),
		"mlp": net(plain, func(c *mlp.Config) { c.Batch, c.Balanced = 20, true }),
		"mlp, full batch": net(plain, func(c *mlp.Config) {
			c.Batch, c.Optimizer, c.Momentum, c.L2, c.Restarts = mlp.FullBatch, mlp.SGD, 0.5, 0.01, 2
		}),
		"mlp, searched": net(noisy, func(c *mlp.Config) { c.Epochs, c.Patience, c.Batch = 0, 1, 16 }),
		"mlp, ordered":  net(inOrder, func(c *mlp.Config) { c.Validation = 0.4 }),
		"mlp, targets":  net(asRegression(stamps), func(c *mlp.Config) { c.Validation = 0.2 }),
		"mlp, shuffled": net(plain, func(c *mlp.Config) { c.Shuffle, c.Validation, c.Patience = true, 0.3, 1 }),
		"fuzzyart":      categories(false),
		"artmap":        categories(true),
	}
	for name, c := range cases {
		c.serial, c.shuffles = name == "online map" || name == "fuzzyart" || name == "artmap", name == "mlp, shuffled"
		cases[name] = c
	}
	return cases
}

// outcome flattens a model's input, scaling and details.
func (c streamCase) outcome(ctx context.Context, device *nets.Device, data nets.Data) (tokens []any, _ error) {
	m, details, err := c.train(ctx, device, data)
	if err != nil {
		return nil, err
	}
	s := m.Schema()
	decoder := json.NewDecoder(bytes.NewReader(expect.Must(json.Marshal([]any{s, s.Means, s.Least, s.Greatest, m.Classes(), m.Scaling(), details}))))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		tokens = append(tokens, token)
	}
	return tokens, nil
}

func alike(t *testing.T, what string, got, want []any, least float64) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		a, isNumber := got[i].(float64)
		if b, _ := want[i].(float64); got[i] != want[i] && !(isNumber && math.Abs(a-b) <= 2e-4*max(least, math.Abs(b))) {
			t.Fatalf("%s: value %d is %v, want %v, after %v", what, i, got[i], want[i], want[max(0, i-8):i])
		}
	}
	expect.Equal(t, len(got), len(want))
}

func TestAStreamAndRanksGiveWhatMemoryDoes(t *testing.T) {
	for name, c := range streamCases() {
		t.Run(name, func(t *testing.T) {
			nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
				least, bound := 1.0, int64(c.data.Rows*24)
				if name == "map, tiny values" {
					least = 1e-25
				}
				want := expect.Must(c.outcome(t.Context(), device, c.data))
				for _, memory := range []int64{0, bound} {
					alone := expect.Must(c.outcome(t.Context(), device, nettest.Streamed(c.data, memory, nil)))
					if memory > 0 && c.shuffles {
						want = alone
					}
					alike(t, fmt.Sprint("memory ", memory), alone, want, least)
					shares, err := rankstest.Run(2+2*min(1, int(memory)), func(g ranks.Group) ([]any, error) {
						return c.outcome(t.Context(), device, nettest.Streamed(c.data, memory, g))
					})
					if c.serial {
						expect.Refused(t, err, "cannot be shared among ranks, since each row")
						continue
					}
					alike(t, fmt.Sprint("ranks, memory ", memory), expect.Must(shares, err)[0], want, least)
					expect.Equal(t, shares[1], shares[0])
				}
			})
		})
	}
}

func accuracy(t *testing.T, device *nets.Device, m nets.Predictor, data nets.Data) (share float64) {
	labelled := 0.0
	for i, class := range expect.Must(m.Predict(t.Context(), device, data.Matrix)).Classes {
		if data.Labels[i] != "" {
			labelled++
		}
		if class >= 0 && m.Classes()[class] == data.Labels[i] {
			share++
		}
	}
	return share / labelled
}

func TestShufflingLearnsFromAStreamThatIsSortedByClass(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), sortedByClass(30_000, 12)
	streamed := nettest.Streamed(data, 48<<10, nil)
	for _, shuffle := range []bool{true, false} {
		net, grid := mlp.DefaultConfig(), som.DefaultConfig()
		net.Hidden, net.Epochs, net.Rate, net.Batch, net.Shuffle = []int{16}, 1, 0.05, 50, shuffle
		grid.Width, grid.Height, grid.Mode, grid.Epochs, grid.Shuffle, grid.Scale.Method = 6, 6, som.Online, 1, shuffle, nets.None
		for _, m := range []nets.Predictor{nettest.Trained(mlp.Train(t.Context(), device, streamed, net)), nettest.Trained(som.Train(t.Context(), device, streamed, grid))} {
			if got := accuracy(t, device, m, data); got > 0.95 != shuffle {
				t.Errorf("%s, shuffle %v: accuracy %v", m.Kind(), shuffle, got)
			}
		}
	}
}

func TestRowsPastMemoryAreHeldOutAlikeOnAnyRanks(t *testing.T) {
	device, data, config := nettest.Open(t, "cpu"), sortedByClass(1<<19+1, 3), mlp.DefaultConfig()
	config.Hidden, config.Epochs, config.Batch, config.Validation, config.Optimizer = nil, 1, mlp.FullBatch, 0.5, mlp.SGD
	var curves [][]float64
	for _, size := range []int{1, 3} {
		point := expect.Must(rankstest.Run(size, func(g ranks.Group) (*mlp.Model, error) {
			m, _, err := mlp.Train(t.Context(), device, nettest.Streamed(data, 1<<20, g), config)
			return m, err
		}))[0].Curve()[0]
		curves = append(curves, []float64{point.Loss, point.Validation})
	}
	expect.Within(t, 1e-6, curves[1], curves[0]...)
	inMemory := nettest.Trained(mlp.Train(t.Context(), device, data, config)).Curve()[0]
	expect.Within(t, 5e-3, curves[0], inMemory.Loss, inMemory.Validation)
}

func TestACheckpointOfAStreamFinishesFromAnySource(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), rows()
	for name, n := range allNets() {
		t.Run(name, func(t *testing.T) {
			streamed := nettest.Streamed(data, 2<<10, nil)
			if !n.pauses {
				expect.Refused(t, second(n.train(t.Context(), device, streamed, nil)), "the rows are needed in memory")
				return
			}
			var checkpoints [][]byte
			whole := nettest.Saved(expect.Must(n.train(t.Context(), device, streamed, func(s *nets.Schedule) {
				s.Checkpoint = func(m nets.Model) error {
					checkpoints = append(checkpoints, nettest.Saved(m))
					return nil
				}
			})))
			for i, checkpoint := range checkpoints {
				if !bytes.Equal(nettest.Saved(expect.Must(n.finish(t.Context(), device, streamed, checkpoint))), whole) {
					t.Errorf("checkpoint %d ends in another model", i)
				}
			}
			expect.Must(n.finish(t.Context(), device, data, checkpoints[0]))
			other := changed(data, func(i int, v float32) float32 { return v + float32(i/269) })
			expect.Refused(t, second(n.finish(t.Context(), device, nettest.Streamed(other, 0, nil), checkpoints[0])), "give the same data")
		})
	}
}

func TestAStreamsMatrixGetsTheAnswersOfItsRows(t *testing.T) {
	for _, test := range callCases() {
		t.Run(test.name, func(t *testing.T) {
			ctx, c, x := t.Context(), test.open(t, nettest.Open(t, "cpu")), test.queries()
			streamed, reused := nettest.Streamed(nets.Data{Matrix: x}, 0, nil).Matrix, c.classify(ctx, test.data.Matrix)
			expect.Must(0, c.ClassifyInto(ctx, streamed, reused))
			expect.Equal(t, []*nets.Prediction{c.classify(ctx, streamed), reused}, slices.Repeat([]*nets.Prediction{c.classify(ctx, x)}, 2))
			if m, ok := c.model.(*knn.Model); ok {
				expect.Equal(t, fmt.Sprint(m.Neighbors(ctx, c.device, streamed, 3)), fmt.Sprint(m.Neighbors(ctx, c.device, x, 3)))
				expect.Equal(t, fmt.Sprint(m.PredictEach(ctx, c.device, streamed, []int{1, 3})), fmt.Sprint(m.PredictEach(ctx, c.device, x, []int{1, 3})))
			}
			x.Row(7)[1] = float32(math.Inf(1))
			expect.Refused(t, c.plain(ctx, streamed), "starts at row 6: row 3, feature 2 is +Inf")
			expect.Refused(t, c.plain(ctx, new(nets.Stream).Matrix(x.Cols)), "a stream needs its Batches")
			expect.Refused(t, second(gemm.Multiply(ctx, c.device, streamed, x, gemm.Options{})), "needed in memory")
		})
	}
}

func TestAStreamThatChangesOrFailsEndsTraining(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), rows()
	relabelled := data
	relabelled.Labels = slices.Repeat([]string{"new"}, data.Rows)
	for name, n := range allNets() {
		for cause, later := range map[string]nets.Data{
			"values": changed(data, func(i int, v float32) float32 { return v + float32(i/269) }), "labels": relabelled,
			"fewer": data.Subset([]int{0, 1}), "more": data.Subset(make([]int, 200)), "failure": {},
		} {
			passes, streamed := 0, nettest.Streamed(data, 2<<10, nil)
			streamed.Stream.Batches = func(ctx context.Context) iter.Seq2[nets.Data, error] {
				if passes++; passes == 1 {
					return nettest.Streamed(data, 0, nil).Stream.Batches(ctx)
				}
				return func(yield func(nets.Data, error) bool) {
					yield(later, map[string]error{"failure": io.ErrNoProgress}[cause])
				}
			}
			t.Run(name+"/"+cause, func(t *testing.T) {
				if err := second(n.train(t.Context(), device, streamed, nil)); n.pauses && cause == "failure" {
					is(t, err, io.ErrNoProgress)
				} else if n.pauses {
					expect.Refused(t, err, "other rows than in its first pass")
				}
			})
		}
	}
	bad := changed(data, func(i int, v float32) float32 { return v / float32(i-3*50) })
	expect.Refused(t, second(allNets()["mlp"].train(t.Context(), device, nettest.Streamed(bad, 0, nil), nil)), "starts at row 19: row 33, feature 1 is +Inf")
}
