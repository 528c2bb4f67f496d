package som_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/som"
)

func TestTheSpanningTreeIsAsShortAsKruskals(t *testing.T) {
	m := train(t, nettest.Open(t, "cpu"), normal(300, 3, 2, 1), grid(6, 5))
	weights, all := m.Weights(), simple.NewWeightedUndirectedGraph(0, math.Inf(1))
	distance := func(a, b int) float64 { return floats.Distance(mat.Row(nil, a, weights), mat.Row(nil, b, weights), 2) }
	for a := range m.Len() {
		for b := range a {
			all.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(a), T: simple.Node(b), W: distance(a, b)})
		}
	}
	reached, length := []int{0}, 0.0
	for _, branch := range m.SpanningTree() {
		expect.Equal(t, []bool{slices.Contains(reached, branch.From), slices.Contains(reached, branch.To)}, []bool{true, false})
		expect.Within(t, 1e-9, []float64{branch.Length}, distance(branch.From, branch.To))
		reached, length = append(reached, branch.To), length+branch.Length
	}
	expect.Equal(t, len(reached), 30)
	expect.Within(t, 1e-9, []float64{length}, path.Kruskal(simple.NewWeightedUndirectedGraph(0, math.Inf(1)), all))
}

// The populations lie at corners of a cube, far apart, and the last are rare. That leaves many units without cells between them.
func TestAMapOfCellsGivesEachPopulationItsCluster(t *testing.T) {
	const cells, markers, populations = 1500, 8, 8
	device := nettest.Open(t, "cpu")
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		corners, truth := random.Perm(1<<markers), make([]int, cells)
		data := nettest.Table(markers, make([]float32, cells*markers)...)
		for cell := range truth {
			truth[cell] = min(random.IntN(populations), random.IntN(populations))
			for j := range markers {
				data.Row(cell)[j] = float32(4*float64(corners[truth[cell]]>>j&1) + 0.3*random.NormFloat64())
			}
		}
		data.Scale, data.Schema.Cytometry = nets.Scale{Method: nets.None}, &nets.Cytometry{Compensation: nets.NoneFound}
		m := train(t, device, data, grid(0, 0, func(c *som.Config) { c.Clusters = populations }))
		expect.Equal(t, []any{m.Len(), m.Config().Linkage, m.LastRun().Radius.To}, []any{100, som.Average, 0.0})
		pairs := map[[2]int]bool{}
		for cell, cluster := range expect.Must(m.Classify(t.Context(), device, data.Matrix)).Clusters {
			pairs[[2]int{truth[cell], int(cluster)}] = true
		}
		expect.Equal(t, []any{len(pairs), slices.Contains(m.Profiles().Rows, 0)}, []any{populations, false})
	}
}
