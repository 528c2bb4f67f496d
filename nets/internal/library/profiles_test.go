package library_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/som"
)

// Neither a map's smoothed units, nor centres after one step or under unit scaling, are the means of their rows.
var clusterers = []struct {
	kind     string
	settings models.Settings
}{
	{"som", models.Settings{"grid": "4x3", "clusters": 3, "epochs": 2}},
	{"som", models.Settings{"grid": "4x3", "clusters": "auto", "linkage": "average", "epochs": 2}},
	{"kmeans", models.Settings{"clusters": 5, "epochs": 1}},
	{"kmeans", models.Settings{"clusters": 3, "scale": "unit", "restarts": 2}},
}

func profilesOf(m nets.Predictor) *nets.Profiles {
	return m.(interface{ Profiles() *nets.Profiles }).Profiles()
}

// expectRowMeans works out the means the plain way, for rows with their clusters.
func expectRowMeans(t *testing.T, got *nets.Profiles, x nets.Matrix, clusters []int32) {
	t.Helper()
	meansOf := func(wanted func(cluster int32) bool) (rows int, means []float64) {
		for j := range x.Cols {
			sum, count := 0.0, 0.0
			for i, cluster := range clusters {
				if wanted(cluster) && j == 0 {
					rows++
				}
				if v := x.At(i, j); wanted(cluster) && !math.IsNaN(v) && (x.Filled[j] == nil || !x.Filled[j][i]) {
					sum, count = sum+v, count+1
				}
			}
			means = append(means, sum/count)
		}
		return rows, means
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-11*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b) }
	for cluster := range max(len(got.Rows), int(slices.Max(clusters))+1) {
		rows, means := meansOf(func(c int32) bool { return int(c) == cluster })
		if got.Rows[cluster] != rows || !slices.EqualFunc(got.Means[cluster], means, near) {
			t.Errorf("cluster %d has %d rows with the means %v, want %d with %v", cluster, got.Rows[cluster], got.Means[cluster], rows, means)
		}
	}
	if _, means := meansOf(func(int32) bool { return true }); !slices.EqualFunc(got.Overall, means, near) {
		t.Errorf("all rows have the means %v, want %v", got.Overall, means)
	}
}

// awkwardRows has a column with gaps, one with filled values, and one of timestamps.
func awkwardRows() nets.Data {
	data := spreadRows(200, 4, 1)
	data.Gaps, data.Filled, data.Remainders = true, map[int][]bool{1: make([]bool, data.Rows)}, map[int][]float64{3: make([]float64, data.Rows)}
	for i := range data.Rows {
		data.Row(i)[3], data.Remainders[3][i], data.Filled[1][i] = 1.7e9, float64(i%3*10+i%7), i%5 == 0
		if i%7 == 0 {
			data.Row(i)[0] = float32(math.NaN())
		}
	}
	return data
}

func TestProfilesAreTheMeansOfTheRows(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, c := range clusterers {
			train := func(data nets.Data) (nets.Predictor, error) {
				m, _, err := models.Train(t.Context(), device, c.kind, data, c.settings)
				return m, err
			}
			check := func(m nets.Predictor, x nets.Matrix) {
				t.Helper()
				expectRowMeans(t, profilesOf(expect.Must(models.Load(bytes.NewReader(nettest.Saved(m))))), x, predict(t, device, m, x).Clusters)
			}
			plain, awkward := spreadRows(200, 4, 1), awkwardRows()
			check(expect.Must(train(uploaded(device, plain))), plain.Matrix)
			check(expect.Must(train(awkward)), awkward.Matrix)
			if c.settings["clusters"] == "auto" {
				continue
			}
			check(expect.Must(train(nettest.Streamed(awkward, 1<<10, nil))), awkward.Matrix)
			for _, m := range expect.Must(rankstest.Run(3, func(g ranks.Group) (nets.Predictor, error) { return train(nettest.Streamed(awkward, 0, g)) })) {
				check(m, awkward.Matrix)
			}
		}
	})
}

func TestManyRowsAreSummedInParts(t *testing.T) {
	device, data, config := nettest.Open(t, "cpu"), spreadRows(50_000, 8, 1), kmeans.DefaultConfig()
	config.Epochs = 1
	m := nettest.Trained(kmeans.Train(t.Context(), device, data, config))
	expectRowMeans(t, m.Profiles(), data.Matrix, predict(t, device, m, data.Matrix).Clusters)
}

func TestProfilesFollowMoreTraining(t *testing.T) {
	ctx, device, all := t.Context(), nettest.Open(t, "cpu"), spreadRows(300, 4, 1)
	first, later := all.Slice(0, 200), all.Slice(200, 300)
	config := som.DefaultConfig()
	config.Clusters = 3
	m := nettest.Trained(som.Train(ctx, device, first, config))
	before := predict(t, device, m, first.Matrix).Clusters

	learner := expect.Must(m.NewLearner(device))
	defer learner.Close()
	learned := expect.Must(learner.Learn(ctx, later))
	expectRowMeans(t, expect.Must(learner.Model(ctx)).Profiles(), all.Matrix, slices.Concat(before, learned.Clusters))
	expectRowMeans(t, m.Profiles(), first.Matrix, before)

	var checkpoint nets.Model
	config = m.Config()
	config.Clusters, config.Checkpoint = 4, func(m nets.Model) error { checkpoint = m; return nil }
	resumed := nettest.Trained(m.Resume(ctx, device, later, config))
	expectRowMeans(t, resumed.Profiles(), later.Matrix, predict(t, device, resumed, later.Matrix).Clusters)
	expect.Equal(t, checkpoint.(*som.Model).Profiles(), nil)

	config.Clusters = 0
	expect.Equal(t, nettest.Trained(m.Resume(ctx, device, later, config)).Profiles(), nil)
}
