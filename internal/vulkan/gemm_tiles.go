package vulkan

import (
	"fmt"
	"slices"

	"github.com/vkann/vkann/vk"
)

// gemmTile is one size of a GEMM kernel.
type gemmTile struct {
	rows, cols, steps  int // that a workgroup takes at once
	lanes, sharedBytes int
	build              func(*stream, product) streamKernel[gemmPush]
}

func (t gemmTile) String() string {
	return fmt.Sprintf("%dx%dx%d on %d lanes", t.rows, t.cols, t.steps, t.lanes)
}

// count is the number of tiles that cover a product's results.
func (t gemmTile) count(p product) int { return p.batch * ceilDiv(p.m, t.rows) * ceilDiv(p.n, t.cols) }

func registerTile(rows, cols int) gemmTile {
	const lanes = 8
	return gemmTile{rows, cols * lanes, 1, lanes, 0, func(s *stream, p product) streamKernel[gemmPush] {
		return gemmRegisters.withLanes(s, lanes, registerTileConstants{gemmConstants: p.constants(), rows: rows, cols: cols})
	}}
}

func sharedTile(down, across, rowQuads, colQuads, steps int) gemmTile {
	rows, cols := 4*down*rowQuads, 4*across*colQuads
	return gemmTile{rows, cols, steps, down * across, 2 * steps * (rows + cols + 8) * 4, func(s *stream, p product) streamKernel[gemmPush] {
		c := sharedTileConstants{gemmConstants: p.constants(), rowQuads: rowQuads, colQuads: colQuads, steps: steps, across: across, onesRow: p.onesRow}
		c.aAlongK, c.aWide = p.a.loads(p.batch)
		c.bAlongK, c.bWide = p.b.transposed().loads(p.batch)
		c.cWide = p.n%4 == 0 && p.c.aligned(p.batch) && p.extra.aligned(p.batch)
		return gemmShared.withLanes(s, down*across, c)
	}}
}

// gemmClass is tiles of about one size. The first is the default, and tuning may choose another.
type gemmClass struct {
	name string
	typicalProduct
	candidates []gemmTile
}

// typicalProduct is what tuning times a class on, with m up to maxScale times as large.
type typicalProduct struct{ m, n, k, maxScale int }

// gemmShape sizes matrix products for a device. Costs are in the time of one multiprocessor's multiply-add.
type gemmShape struct {
	classes []gemmClass
	tiles   []gemmTile // one of each class

	minDepth    int // of a split of k: below it, summing the splits costs more than they save
	loadCost    int // of a value of A or B
	slabLatency int // the least that a slab takes, however small
	sumLatency  int // of the dispatch that adds up splits
	partialCost int // of writing one of their values, and reading it
}

func (g gemmShape) withClasses(classes ...gemmClass) gemmShape {
	g.classes = classes
	for _, class := range classes {
		g.tiles = append(g.tiles, class.candidates[0])
	}
	return g
}

var softwareGEMM = gemmShape{minDepth: 256, loadCost: 32}.withClasses(
	gemmClass{"large", typicalProduct{128, 1020, 508, 16}, []gemmTile{registerTile(16, 8), registerTile(8, 8), registerTile(16, 4)}},
	gemmClass{"narrow", typicalProduct{1024, 10, 132, 16}, []gemmTile{registerTile(16, 2)}},
	gemmClass{"small", typicalProduct{8, 6, 132, 1}, []gemmTile{registerTile(4, 1)}},
)

// gpuGEMM has the tiles that fit a device. mostTerms bounds the multiply-adds of a lane in one slab, which its need of registers follows.
// Its costs are estimates for 128 multiply-adds
// a cycle: about 800 cycles to reach memory, and 5,000 for a dispatch and its barrier.
func gpuGEMM(limits vk.Limits, mostTerms int) gemmShape {
	class := func(name string, typical typicalProduct, candidates ...gemmTile) gemmClass {
		return gemmClass{name, typical, slices.DeleteFunc(candidates, func(t gemmTile) bool {
			return t.lanes > min(limits.Invocations, limits.WorkgroupSize[0]) || t.sharedBytes > limits.SharedMemory || t.rows*t.cols*t.steps/t.lanes > mostTerms
		})}
	}
	return gemmShape{minDepth: 32, loadCost: 16, slabLatency: 100_000, sumLatency: 640_000, partialCost: 32}.withClasses(
		class("large", typicalProduct{256, 4092, 508, 16},
			sharedTile(16, 16, 2, 2, 8), sharedTile(16, 16, 2, 2, 16), sharedTile(16, 8, 2, 2, 8), sharedTile(16, 8, 2, 2, 16),
			sharedTile(8, 16, 2, 2, 8), sharedTile(16, 16, 2, 1, 16), sharedTile(16, 16, 2, 1, 8), sharedTile(8, 16, 2, 1, 8)),
		class("medium", typicalProduct{256, 1020, 508, 4},
			sharedTile(8, 16, 2, 1, 16), sharedTile(8, 16, 2, 1, 8), sharedTile(16, 16, 1, 1, 16), sharedTile(8, 8, 2, 2, 8)),
		class("small", typicalProduct{200, 252, 780, 1},
			sharedTile(8, 8, 1, 1, 16), sharedTile(8, 8, 1, 1, 32), sharedTile(8, 8, 1, 1, 8)),
		class("narrow", typicalProduct{1024, 10, 132, 64},
			sharedTile(16, 4, 1, 1, 16), sharedTile(32, 4, 1, 1, 16), sharedTile(16, 4, 2, 1, 8)),
	)
}
