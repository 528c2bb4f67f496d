//go:build vulkan

package vulkan

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/vk"
	"github.com/vkann/vkann/vk/vktest"
)

// countedGPU has 132 multiprocessors, and runs nothing: these jobs' dispatches follow from their sizes alone.
type countedGPU struct {
	*backend
	t      *testing.T
	traced []Dispatch
}

func openCountedGPU(t *testing.T) *countedGPU {
	vktest.Replace(t, func(vktest.Call) int32 { return 0 }, "vkCmdDispatch")
	return openTracedGPU(t)
}

// openTracedGPU is the same, and does run its dispatches, for a job that reads their results.
func openTracedGPU(t *testing.T) *countedGPU {
	g := &countedGPU{t: t}
	g.backend = openBackend(t, Options{Multiprocessors: 132, Trace: func(d Dispatch) { g.traced = append(g.traced, d) }})
	return g
}

// count returns the dispatches and the waits of a job on a model that is already on the device, and closes the model.
func (g *countedGPU) count(model interface{ Close() }, job func() error) vk.Counters {
	defer model.Close()
	g.traced = nil
	before := g.Counters()
	expect.Must(0, job())
	return vk.Counters{Dispatches: g.Counters().Dispatches - before.Dispatches, Waits: g.Counters().Waits - before.Waits}
}

// expectFilled checks that nine tenths of the traced work had two workgroups for each multiprocessor.
func (g *countedGPU) expectFilled(job string) {
	filling, all := 0, 0
	for _, d := range g.traced {
		filling, all = filling+d.Work*oneIf(d.Workgroups >= 264), all+d.Work
	}
	if all == 0 || 10*filling < 9*all {
		g.t.Errorf("%s: %d of %d operations are in dispatches of 264 workgroups: %v", job, filling, all, g.traced[:min(len(g.traced), 20)])
	}
}

func zeroRows(count, features int) kernel.Rows {
	return kernel.Rows{Values: make([]float32, count*features), Features: features, Stride: features}
}

func (g *countedGPU) nearest(queries, rows, features, k int) vk.Counters {
	distinct := zeroRows(rows, features) // an index leaves copies out
	for i := range rows {
		distinct.Row(i)[0] = float32(i)
	}
	ix := expect.Must(g.NewIndex(distinct, kernel.Euclidean))
	return g.count(ix, func() error {
		return ix.Nearest(g.t.Context(), kernel.OnHost(zeroRows(queries, features).Values), k, make([]kernel.Neighbor, queries*k))
	})
}

func (g *countedGPU) parzen(queries, rows, features, classes int) {
	p := expect.Must(g.NewParzen(zeroRows(rows, features), slices.Repeat([]int{rows / classes}, classes)))
	g.count(p, func() error {
		// With this rate no query is far, whatever is read back.
		window := kernel.GaussianKernel{Rate: 0}
		return p.Estimate(g.t.Context(), kernel.OnHost(zeroRows(queries, features).Values), window, make([]float32, queries*classes), make([]kernel.Density, queries))
	})
}

func (g *countedGPU) newMap(side, features int) kernel.SOM {
	config := kernel.SOMConfig{Lattice: lattice.Lattice{Width: side, Height: side}, Features: features}
	return expect.Must(g.NewSOM(config, zeroRows(side*side, features).Values))
}

func (g *countedGPU) batchMap(rows, features, side, epochs int) vk.Counters {
	m := g.newMap(side, features)
	return g.count(m, func() error {
		return m.Batch(g.t.Context(), kernel.OnHost(zeroRows(rows, features).Values), slices.Repeat([]float64{float64(side) / 4}, epochs), func() error { return nil })
	})
}

func (g *countedGPU) onlineMap(rows, features, side int) vk.Counters {
	m := g.newMap(side, features)
	return g.count(m, func() error {
		return m.Online(g.t.Context(), kernel.OnHost(zeroRows(rows, features).Values), slices.Repeat([]kernel.SOMStep{{Rate: 0.1, Radius: 2}}, rows))
	})
}

func TestCopiesOfARowAddNoWorkToASearch(t *testing.T) {
	g, work := openTracedGPU(t), map[int]int{}
	for _, rows := range []int{3000, 200_000} {
		ix := expect.Must(g.NewIndex(zeroRows(rows, 4), kernel.Euclidean))
		g.count(ix, func() error {
			return ix.Nearest(t.Context(), kernel.OnHost(zeroRows(100, 4).Values), 5, make([]kernel.Neighbor, 500))
		})
		for _, d := range g.traced {
			work[rows] += d.Work
		}
	}
	expect.Equal(t, work[200_000], work[3000])
}

// Only a driver with cooperative matrices rounds the rows.
func TestAnIndexPreparesItsRowsOnceForCooperativeMatricesOrTiles(t *testing.T) {
	const queries, features = 70, 32
	g, rows := openTracedGPU(t), noiseRows(300, features)
	ix := expect.Must(g.NewIndex(rows, kernel.Euclidean))
	defer ix.Close()
	rounded := oneIf(g.cooperativeMatrix() != matrixSize{})
	for _, want := range [][2]int{{1, 2 * rounded}, {0, rounded}} { // the queries are rounded each time
		g.traced = nil
		found := make([]kernel.Neighbor, queries)
		expect.Must(0, ix.Nearest(t.Context(), kernel.OnHost(rows.Values[:queries*features]), 1, found))
		expect.Equal(t, [2]int{g.dispatchesOf("nearest_centre"), g.dispatchesOf("nearest_halves")}, want)
		expect.Equal(t, found[queries-1], kernel.Neighbor{Row: queries - 1})
	}
}

func TestSearchesFillAGPUOf132Multiprocessors(t *testing.T) {
	g := openCountedGPU(t)
	for name, job := range map[string]func(){
		"k-NN on Letter":             func() { g.nearest(4000, 16_000, 16, 5) },
		"k-NN, wide":                 func() { g.nearest(10_000, 60_000, 784, 10) },
		"k-NN, long":                 func() { g.nearest(10_000, 250_000, 128, 10) },
		"k-NN, few queries":          func() { g.nearest(16, 60_000, 128, 10) },
		"Parzen on Letter":           func() { g.parzen(4000, 26*615, 16, 26) },
		"Parzen, few queries":        func() { g.parzen(512, 26*615, 16, 26) },
		"Parzen, long":               func() { g.parzen(100_000, 200_000, 16, 2) },
		"Parzen, wide":               func() { g.parzen(1000, 16_000, 300, 10) },
		"a batch map of Letter":      func() { g.batchMap(16_000, 16, 40, 10) },
		"a batch map of wide rows":   func() { g.batchMap(16_000, 300, 20, 1) },
		"a batch map of a long file": func() { g.batchMap(1_000_000, 32, 50, 1) },
	} {
		job()
		g.expectFilled(name)
	}
}

func TestAnOnlineMapsWaitsDoNotGrowWithItsSteps(t *testing.T) {
	g := openCountedGPU(t)
	for name, counts := range map[string][2]vk.Counters{
		"large": {g.onlineMap(100, 40, 40), g.onlineMap(4000, 40, 40)},
		"small": {g.onlineMap(100, 16, 10), g.onlineMap(300_000, 16, 10)},
	} {
		if few, many := counts[0], counts[1]; many.Waits != 1 || few.Waits != 1 || many.Dispatches < 10*few.Dispatches {
			t.Errorf("%s: %+v for a short run, and %+v for a long one", name, few, many)
		}
	}
}

func (g *countedGPU) dispatchesOf(shader string) int {
	return len(slices.DeleteFunc(slices.Clone(g.traced), func(d Dispatch) bool { return d.Shader != shader }))
}

func TestABatchMapRunsDryOnceAnEpochAndRanksOnceABatch(t *testing.T) {
	const epochs = 3
	g := openCountedGPU(t)
	counts := g.batchMap(1_000_000, 32, 50, epochs)
	batches := g.dispatchesOf("som_gather")
	expect.Equal(t, []int{counts.Waits, g.dispatchesOf("nearest_rank"), min(batches, 10*epochs)}, []int{epochs + 1, batches, 10 * epochs})
}

func TestASearchOfManyBatchesRunsDryOnlyAtItsEnd(t *testing.T) {
	g := openCountedGPU(t)
	counts := g.nearest(500_000, 4000, 32, 5)
	expect.Equal(t, []int{counts.Waits, min(5, g.dispatchesOf("nearest_pick"))}, []int{1, 5})
}

func TestAnOnlineMapTakesAtMostADispatchASample(t *testing.T) {
	const samples = 2000
	g := openCountedGPU(t)
	for _, c := range []struct{ side, features, most int }{
		{10, 16, samples / 500}, {32, 16, samples / 200}, {4, 1000, samples / 200}, // one workgroup holds these
		{40, 40, samples + 1}, {512, 4, samples + 1}, // one more finds the first winner
	} {
		if got := g.onlineMap(samples, c.features, c.side).Dispatches; got == 0 || got > c.most {
			t.Errorf("%dx%d with %d features took %d dispatches, want at most %d", c.side, c.side, c.features, got, c.most)
		}
	}
}
