package linkage

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func TestEqualsScikitLearn(t *testing.T) {
	want := nettest.Recorded[struct {
		Rows                 []float32
		Weights, Silhouettes []float64
		Cuts                 map[int][]int32
	}]("sklearn-clusters.json")
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, unit := range []float64{1, 0x1p-90} {
			backend, points := expect.Must(model.Backend(device)), model.Padded(model.Times(want.Rows[:300], unit), 3)
			tree := expect.Must(Ward(t.Context(), backend, points, want.Weights))
			for count, clusters := range want.Cuts {
				expect.Equal(t, tree.Cut(count), clusters)
			}
			cuts := map[int][]int32{}
			for i := range want.Silhouettes {
				cuts[2+i] = tree.Cut(2 + i)
			}
			scores := expect.Must(codebook.Silhouettes(t.Context(), backend, points, cuts))
			for i, score := range want.Silhouettes {
				expect.Within(t, 1e-4, []float64{scores[2+i]}, score)
			}
			expect.Equal(t, expect.Must(codebook.BestCount(ranks.OrAlone(nil), scores)), 4)
		}
	})
}

// A heavy point's cheapest merge is with a light one, beyond many heavy ones that are nearer.
func TestLooksBeyondTheNearest(t *testing.T) {
	points, weights := model.NewPatterns(41, 1), slices.Repeat([]float64{1e6}, 41)
	for i := range 40 {
		points.Row(i)[0] = float32(i)
	}
	points.Row(40)[0], weights[40] = 100, 1
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := merging{points, weights, seeded.Sequence(41), slices.Repeat([]merge{{b: -1}}, 41)}
		expect.Must(0, m.search(t.Context(), expect.Must(model.Backend(device))))
		expect.Equal(t, m.best[0].b, 40)
	})
}

func TestTiesAndCopiesDoNotStallIt(t *testing.T) {
	backend := expect.Must(model.Backend(nettest.Open(t, "cpu")))
	tree := expect.Must(Ward(t.Context(), backend, model.Padded([]float32{0, 1, 2, 3, 9, 9, 9, 9}, 1), slices.Repeat([]float64{1}, 8)))
	expect.Equal(t, tree.Cut(3), []int32{0, 0, 1, 1, 2, 2, 2, 2})
}
