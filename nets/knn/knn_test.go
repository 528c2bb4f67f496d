package knn_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

func Example() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	data := nets.Data{Matrix: nets.Matrix{Rows: 4, Cols: 1, Values: []float32{1, 2, 8, 9}}, Labels: []string{"low", "low", "high", "high"}}
	model, _, err := knn.Train(ctx, device, data, knn.Config{K: 3})
	if err != nil {
		log.Panic(err)
	}
	result, err := model.Classify(ctx, device, nets.Matrix{Rows: 1, Cols: 1, Values: []float32{3}})
	fmt.Println(model.Classes()[result.Classes[0]], result.Neighbors, err)
	// Output: low [1 0 2] <nil>
}

func TestOnATieTheEarlierRowIsListedAndTheLowerClassWins(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m, report, err := knn.Train(t.Context(), device, nettest.Labelled("c b", nettest.Table(1, 1, 0, -1)), knn.Config{K: 2})
		expect.Equal(t, expect.Must(report, err).Unlabelled, 1)
		m = nettest.Trained(m.Resume(t.Context(), device, nettest.Labelled("a", nettest.Table(1, 1)), m.Config()))
		got := expect.Must(m.Classify(t.Context(), device, nettest.Table(1, 0, 4).Matrix))
		expect.Equal(t, m.Classes(), []string{"a", "b", "c"})
		expect.Equal(t, got.Neighbors, []int32{0, 1, 0, 2})
		expect.Equal(t, got.NeighborDistances, []float32{1, 1, 3, 3})
		expect.Equal(t, got.Probabilities.Values, []float32{1.0 / 3, 1.0 / 3, 1.0 / 3, 0.5, 0, 0.5})
		expect.Equal(t, got.Classes, []int32{0, 0})
	})
}

func TestBadTrainingIsRefused(t *testing.T) {
	device, rows := nettest.Open(t, "cpu"), nettest.Table(1, 1, 2)
	expect.Refused(t, nettest.Failed(knn.Train(t.Context(), device, nettest.Labelled("ab", rows), knn.DefaultConfig())), "k is 5, and there are only 2 rows")
	expect.Refused(t, nettest.Failed(knn.Train(t.Context(), device, rows, knn.Config{})), "k 0")
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	m := expect.Must(knn.Load(bytes.NewReader(nettest.Released("knn-v1.bin"))))
	expect.Equal(t, m.Config(), knn.Config{K: 3, Metric: knn.Euclidean, Weights: knn.Uniform, Scale: nets.Scale{Method: nets.MinMax}})
	expect.Equal(t, m.Schema().Columns, []string{"depth", "flow"})
	expect.Equal(t, m.Rows(true).Labels, []string{"dry", "wet", "dry", "07"})
	expect.Within(t, 1e-5, m.Rows(true).Values, 0, 10, 8, 50, 2, 20, 4, 30)
}

func FuzzLoad(f *testing.F) {
	nettest.FuzzLoad(f, knn.Load, []string{"knn-v1.bin"}, func(t *testing.T, device *nets.Device, m, reloaded *knn.Model) {
		_, _ = m.Classify(t.Context(), device, m.Rows(true).Matrix) // may be out of range, but must not panic
		expect.Equal(t, reloaded.Rows(false), m.Rows(false))
	})
}

func TestAModelWithoutLabelsFindsNeighbours(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		const count = 5000
		line := make([]float32, count)
		for i := range line {
			line[i] = float32(count - 1 - i)
		}
		trained := nettest.Trained(knn.Train(t.Context(), device, nettest.Table(1, line...), knn.Config{K: 2, Scale: nets.Scale{Method: nets.None}}))
		m, queries := expect.Must(knn.Load(bytes.NewReader(nettest.Saved(trained)))), nettest.Table(1, -2, count).Matrix
		rows, distances, err := m.Neighbors(t.Context(), device, queries, count)
		expect.Equal(t, err, nil)
		for i := range count {
			expect.Equal(t, []int32{rows[i], rows[count+i]}, []int32{int32(count - 1 - i), int32(i)})
			expect.Within(t, 1e-6*float64(i+2), []float32{distances[i], distances[count+i]}, float32(i+2), float32(i+1))
		}
		result := expect.Must(m.Classify(t.Context(), device, queries))
		expect.Equal(t, []any{result.Classes, result.Probabilities}, []any{[]int32(nil), nets.Matrix{}})
		expect.Equal(t, result.Neighbors, []int32{count - 1, count - 2, 0, 1})
		expect.Equal(t, expect.Must(m.Predict(t.Context(), device, queries)).Winners, []int32{count - 1, 0})
		_, _, err = m.Neighbors(t.Context(), device, queries, count+1)
		expect.Refused(t, err, "want 1 to 5000")
	})
}
