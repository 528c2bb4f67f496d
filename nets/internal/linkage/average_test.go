package linkage

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func TestAverageEqualsSciPy(t *testing.T) {
	cases := nettest.Recorded[[]struct {
		Points  []float32
		Heights []float64
		Cuts    map[int][]int32
	}]("scipy-linkage.json")
	expect.Equal(t, len(cases), 2)
	for _, want := range cases {
		tree := expect.Must(Average(t.Context(), model.Padded(want.Points, 3)))
		var heights []float64
		for _, m := range tree {
			heights = append(heights, m.cost)
		}
		expect.Within(t, 1e-12, heights, want.Heights...)
		for count, clusters := range want.Cuts {
			expect.Equal(t, tree.Cut(tree.Untied(count)), Renumber(clusters))
		}
	}
}
