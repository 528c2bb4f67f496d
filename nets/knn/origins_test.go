package knn_test

import (
	"bytes"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

// named gives each row a letter as its label, and its name.
func named(labels string, numbers []int, names ...string) nets.Data {
	data := nettest.Labelled(labels, nettest.Table(1, make([]float32, len(labels))...))
	data.RowNumbers = numbers
	if names != nil {
		data.IDs = []nets.IDColumn{{Name: "name", Cells: names}}
	}
	return data
}

// hasOrigins checks the model, and its file.
func hasOrigins(t *testing.T, m *knn.Model, numbers []int, names ...string) {
	t.Helper()
	for _, m := range []*knn.Model{m, expect.Must(knn.Load(bytes.NewReader(nettest.Saved(m))))} {
		var got []int
		for row := range m.Len() {
			got = append(got, m.RowNumber(row))
		}
		expect.Equal(t, got, numbers)
		expect.Equal(t, m.IDs(), named("a", nil, names...).IDs)
	}
}

func TestRowsKeepTheirNumbersAndNames(t *testing.T) {
	ctx, device, config := t.Context(), nettest.Open(t, "cpu"), knn.Config{K: 1}
	m := nettest.Trained(knn.Train(ctx, device, named("a b", []int{0, 1, 3}, "A", "B", "\xff"), config))
	resumed := nettest.Trained(m.Resume(ctx, device, named(" ab", nil, "E", "", "G"), config))
	hasOrigins(t, resumed, []int{0, 3, 5, 6}, "A", "\xff", "", "G")

	l := expect.Must(m.NewLearner(device))
	defer l.Close()
	for _, part := range []nets.Data{named("a ", []int{1, 2}, "H", "I"), named("b", []int{5}), named("a", nil, "K")} {
		expect.Must(l.Learn(ctx, part))
	}
	hasOrigins(t, expect.Must(l.Model(ctx)), []int{0, 3, 5, 9, 10}, "A", "\xff", "H", "", "K")
	hasOrigins(t, m, []int{0, 3}, "A", "\xff")

	expect.Refused(t, nettest.Failed(knn.Train(ctx, device, named("ab", nil, "A"), config)), `identifier "name" has 1 cells for 2 rows`)
	expect.Refused(t, nettest.Failed(knn.Train(ctx, device, named("ab", []int{0, -1}), config)), "2 row numbers for 2 rows: want one for each, from 0 up")
}

func TestAnOldFileCountsItsOwnRows(t *testing.T) {
	old := expect.Must(knn.Load(bytes.NewReader(nettest.Released("knn-v2-rounding.bin"))))
	hasOrigins(t, old, []int{0, 1, 2, 3, 4})
	more := nettest.Labelled("a", nettest.Table(2, 3, 100))
	more.RowNumbers, more.IDs = []int{1}, []nets.IDColumn{{Name: "name", Cells: []string{"G"}}}
	hasOrigins(t, nettest.Trained(old.Resume(t.Context(), nettest.Open(t, "cpu"), more, old.Config())), []int{0, 1, 2, 3, 4, 6}, "", "", "", "", "", "G")
}
