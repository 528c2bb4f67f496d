package knn_test

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

func TestRowsWithinARadius(t *testing.T) {
	line := nettest.Table(1, make([]float32, 300)...)
	for i := range line.Values {
		line.Values[i] = float32(i)
	}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		search := expect.Must(nettest.Trained(knn.Train(t.Context(), device, line, knn.DefaultConfig())).NewClassifier(device))
		defer search.Close()
		queries := nettest.Table(1, -200, -98, 150, 30).Matrix
		g := expect.Must(search.Within(t.Context(), queries, 100, 335))
		expect.Equal(t, []any{g.Starts, g.Rows[:6], g.Distances[:6]}, []any{[]int64{0, 0, 3, 204, 335}, []int32{0, 1, 2, 150, 149, 151}, []float32{98, 99, 100, 0, 1, 1}})
		expect.Equal(t, expect.Must(search.Within(t.Context(), queries, 1e9, 1200)).Starts, []int64{0, 300, 600, 900, 1200})
		_, err := search.Within(t.Context(), queries, 100, 334)
		expect.Refused(t, err, "over 334 pairs")
	})
}

func TestAGraphDropsEachRowFromItsOwnList(t *testing.T) {
	g := knn.Graph{Starts: []int64{0, 2, 4, 6}, Rows: []int32{0, 1, 0, 1, 0, 1}, Distances: []float32{1, 2, 3, 4, 5, 6}}
	g.DropOwnRows()
	expect.Equal(t, g, knn.Graph{Starts: []int64{0, 1, 2, 3}, Rows: []int32{1, 0, 0}, Distances: []float32{2, 3, 5}})
}
