package knn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

// grid is rows whose values are first, first + step and so on. It keeps them in float64, as they would be written in a file.
type grid struct {
	rows    [][]float64
	classes []int
	targets []float64
}

const gridClasses = 3

func newGrid(seed uint64, rows, cols, levels int, first, step float64) (g grid) {
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range rows {
		row := make([]float64, cols)
		for j := range row {
			row[j] = first + step*float64(random.IntN(levels))
		}
		g.rows, g.classes, g.targets = append(g.rows, row), append(g.classes, i*gridClasses/rows), append(g.targets, random.NormFloat64())
	}
	return g
}

func (g grid) matrix() nets.Matrix {
	x := nets.Matrix{Rows: len(g.rows), Cols: len(g.rows[0])}
	for _, v := range slices.Concat(g.rows...) {
		x.Values = append(x.Values, float32(v))
	}
	return x
}

func (g grid) data(regression bool) nets.Data {
	data := nets.Data{Matrix: g.matrix()}
	if regression {
		data.Targets = [][]float64{g.targets}
		return data
	}
	for _, class := range g.classes {
		data.Labels = append(data.Labels, fmt.Sprint(class))
	}
	return data
}

// plainDistance is the definition, in float64.
func plainDistance(metric knn.Metric, scaling *nets.Scaling, a, b []float64) float64 {
	a, b = slices.Clone(a), slices.Clone(b)
	for _, row := range [][]float64{a, b} {
		floats.Sub(row, scaling.Offset)
		floats.Div(row, scaling.Span)
	}
	cosine := 0.0
	if lengths := floats.Norm(a, 2) * floats.Norm(b, 2); lengths > 0 {
		cosine = floats.Dot(a, b) / lengths
	}
	apart := math.Round((1-cosine)*1e14) / 1e14
	switch {
	case metric == knn.Cosine:
		return apart
	case scaling.Method == nets.Unit:
		return math.Sqrt(2 * apart)
	case metric == knn.Manhattan:
		return floats.Distance(a, b, 1)
	}
	return floats.Distance(a, b, 2)
}

// plainVote gives each row its share of the k votes, and returns the probabilities and the mean target.
func (g grid) plainVote(config knn.Config, scaling *nets.Scaling, x []float64) (probabilities []float64, mean float64) {
	distances, weights := make([]float64, len(g.rows)), make([]float64, len(g.rows))
	for i, row := range g.rows {
		distances[i] = plainDistance(config.Metric, scaling, x, row)
	}
	kth, left, tied := slices.Sorted(slices.Values(distances))[config.K-1], float64(config.K), []int{}
	for i, d := range distances {
		if math.Abs(d-kth) <= 1e-9*kth {
			tied = append(tied, i)
		} else if d < kth {
			weights[i], left = 1, left-1
		}
	}
	for _, i := range tied {
		weights[i] = left / float64(len(tied))
	}
	if config.Weights == knn.Distance {
		for i, d := range distances {
			weights[i] /= max(d, 1e-100)
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	probabilities = make([]float64, gridClasses)
	for i, class := range g.classes {
		probabilities[class] += weights[i]
	}
	return probabilities, floats.Dot(weights, g.targets)
}

func (g grid) check(t *testing.T, config knn.Config, scaling *nets.Scaling, queries grid, got nets.Prediction) {
	t.Helper()
	for q, x := range queries.rows {
		probabilities, mean := g.plainVote(config, scaling, x)
		if got.Values != nil {
			expect.Within(t, 1e-4, got.Values[0][q:q+1], mean)
			continue
		}
		expect.Within(t, 1e-4, got.Probabilities.Row(q), float32(probabilities[0]), float32(probabilities[1]), float32(probabilities[2]))
		expect.Equal(t, int(got.Classes[q]), slices.IndexFunc(probabilities, func(p float64) bool { return p > slices.Max(probabilities)-1e-9 }))
	}
}

var tiedCases = []struct {
	name               string
	rows, cols, levels int
	first, step        float64
	scale              nets.Scale
	metric             knn.Metric
}{
	{"a few values", 600, 2, 3, 0, 1, nets.Scale{Method: nets.Standard}, knn.Euclidean},
	{"years", 90, 2, 25, 2001, 1, nets.Scale{Method: nets.Standard}, knn.Euclidean},
	{"decimals", 90, 2, 15, 4.3, 0.1, nets.Scale{Method: nets.MinMax}, knn.Manhattan},
	{"large whole numbers", 60, 2, 12, 1e7, 1, nets.Scale{Method: nets.None}, knn.Euclidean},
	{"pixels", 300, 3, 9, 200, 1, nets.Scale{Method: nets.Range, High: 255}, knn.Euclidean},
	{"bits", 200, 12, 2, 0, 1, nets.Scale{Method: nets.None}, knn.Manhattan},
	{"counts by angle", 150, 4, 3, 0, 1, nets.Scale{Method: nets.None}, knn.Cosine},
	{"bits of unit length", 120, 3, 2, 0, 1, nets.Scale{Method: nets.Unit}, knn.Euclidean},
}

func TestTiedRowsShareTheirVotesInAnyOrder(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, c := range tiedCases {
			t.Run(c.name, func(t *testing.T) {
				g, queries := newGrid(1, c.rows, c.cols, c.levels, c.first, c.step), newGrid(2, 40, c.cols, c.levels, c.first, c.step)
				for i := range 4 {
					config := knn.Config{K: 6, Metric: c.metric, Weights: []knn.Weights{knn.Uniform, knn.Distance}[i%2], Scale: c.scale}
					data, ks := g.data(i >= 2), []int{1, 6, 31}
					m := nettest.Trained(knn.Train(t.Context(), device, data, config))
					got := expect.Must(m.Classify(t.Context(), device, queries.matrix()))
					g.check(t, config, m.Scaling(), queries, got)

					shuffled := nettest.Trained(knn.Train(t.Context(), device, data.Subset(rand.New(rand.NewPCG(3, 4)).Perm(c.rows)), config))
					each := expect.Must(shuffled.PredictEach(t.Context(), device, queries.matrix(), ks))
					for j, k := range ks {
						config.K = k
						g.check(t, config, m.Scaling(), queries, each[j])
					}
					if config.Weights == knn.Uniform {
						expect.Equal(t, []any{each[1].Probabilities, each[1].Values}, []any{got.Probabilities, got.Values})
					}
				}
			})
		}
	})
}

func TestALearnerSharesVotesAsAModelDoes(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for i, c := range tiedCases {
			g := newGrid(1, min(c.rows, 150), c.cols, c.levels, c.first, c.step)
			config := knn.Config{K: 4, Metric: c.metric, Weights: []knn.Weights{knn.Uniform, knn.Distance}[i%2], Scale: c.scale}
			data, start := g.data(i%3 == 2), len(g.rows)-45
			m := nettest.Trained(knn.Train(t.Context(), device, data.Slice(0, start), config))
			learner := expect.Must(m.NewLearner(device))
			learned := expect.Must(learner.Learn(t.Context(), data.Slice(start, data.Rows)))
			expect.Must(0, learner.Close())
			for row := start; row < data.Rows; row++ {
				probabilities, mean := grid{g.rows[:row], g.classes[:row], g.targets[:row]}.plainVote(config, m.Scaling(), g.rows[row])
				if learned.Values != nil {
					expect.Within(t, 1e-4, learned.Values[0][row-start:][:1], mean)
					continue
				}
				expect.Within(t, 1e-4, learned.Scores[row-start:][:1], float32(slices.Max(probabilities)))
				expect.Equal(t, learned.Labels[row-start], fmt.Sprint(slices.IndexFunc(probabilities, func(p float64) bool { return p > slices.Max(probabilities)-1e-9 })))
			}
		}
	})
}

func TestRowsOnADeviceHaveTheSameTies(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, c := range tiedCases {
			g, queries := newGrid(1, c.rows, c.cols, c.levels, c.first, c.step), newGrid(2, 40, c.cols, c.levels, c.first, c.step)
			config := knn.Config{K: 4, Metric: c.metric, Weights: knn.Distance, Scale: c.scale}
			m, x := nettest.Trained(knn.Train(t.Context(), device, g.data(false), config)), expect.Must(device.Upload(queries.matrix()))
			g.check(t, config, m.Scaling(), queries, expect.Must(m.Classify(t.Context(), device, x.Matrix())))
			expect.Must(0, x.Close())
		}
	})
}

func TestRowsThatOnlyFloat32CannotTellApartDoNotTie(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(knn.Train(t.Context(), device, nettest.Labelled("aab", nettest.Table(2, 1, 1e4, 1e4, 1, 1e4, 0)), knn.Config{K: 1}))
		got := expect.Must(m.Classify(t.Context(), device, nettest.Table(2, 0, 0, 1e14, 0).Matrix))
		expect.Equal(t, got.Probabilities.Values, []float32{0, 1, 0, 1})
	})
}

func TestAllOfManyEquallyFarRowsVote(t *testing.T) {
	const count = 300
	oneHot := nettest.Labelled(strings.Repeat("a", 100)+strings.Repeat("b", 200), nettest.Table(count+1, make([]float32, count*(count+1))...))
	for i := range count {
		oneHot.Row(i)[i] = 1
	}
	x := nettest.Table(count+1, make([]float32, count+1)...).Matrix
	x.Values[count] = 1
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		got := expect.Must(nettest.Trained(knn.Train(t.Context(), device, oneHot, knn.Config{K: 3})).Classify(t.Context(), device, x))
		expect.Equal(t, []any{got.Probabilities.Values, got.Neighbors}, []any{[]float32{1.0 / 3, 2.0 / 3}, []int32{0, 1, 2}})
	})
}

func TestWeightsThatAddUpAlikeTie(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, labels := range []string{"abb", "baa"} { // 1/2 = 1/3 + 1/6
			config := knn.Config{K: 3, Weights: knn.Distance, Scale: nets.Scale{Method: nets.Standard}}
			m := nettest.Trained(knn.Train(t.Context(), device, nettest.Labelled(labels, nettest.Table(1, 70.3, 69.8, 70.7)), config))
			got := expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 70.1).Matrix))
			expect.Equal(t, []any{got.Probabilities.Values, got.Classes}, []any{[]float32{0.5, 0.5}, []int32{0}})
		}
	})
}
