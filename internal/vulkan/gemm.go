package vulkan

import (
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// matrices is a batch of matrices on the device.
type matrices struct {
	scratch
	kernel.View
}

func (m matrices) transposed() matrices { return matrices{m.scratch, m.Transposed()} }

// ending is what becomes of a product's sums, numbered as in glsl/gemm.glsl.
type ending int

const (
	plain ending = iota
	biased
	backward
	added
)

// product is c = a·b, where a is m×k and b is k×n.
type product struct {
	batch, m, n, k int
	a, b, extra, c matrices
	onesRow        bool // a's last row is all ones, and is not stored
	ending         ending
	activation     kernel.Activation
}

// gemmTile is one size of a GEMM kernel.
type gemmTile struct {
	shader     string
	lanes      int
	rows, cols int // of a workgroup
	constants  []int
}

func registerTile(rows, cols int) gemmTile {
	const lanes = 8
	return gemmTile{"gemm_registers", lanes, rows, cols * lanes, []int{rows, cols}}
}

func sharedTile(down, across, rowQuads, colQuads, steps int) gemmTile {
	return gemmTile{"gemm_shared", down * across, 4 * down * rowQuads, 4 * across * colQuads, []int{rowQuads, colQuads, steps, across}}
}

// Bounds on one split of k: the least that repays summing the splits, and the most that keeps loops short.
const leastDepth, mostDepth = 256, 1 << 14

// plan picks the tile that should be soonest done, and cuts k so that the device is filled.
func (s shape) plan(p product) (best gemmTile, splits int) {
	least := 0
	for _, tile := range s.gemmTiles {
		tiles := p.batch * ceilDiv(p.m, tile.rows) * ceilDiv(p.n, tile.cols)
		cuts := max(ceilDiv(p.k, mostDepth), min(s.fullGroups/tiles, p.k/leastDepth))
		cost := max(tiles*cuts, s.fullGroups) * ceilDiv(p.k, cuts) * (tile.rows*tile.cols + s.rowLoad*tile.rows + s.colLoad*tile.cols)
		if least == 0 || cost < least {
			best, splits, least = tile, cuts, cost
		}
	}
	return best, splits
}

func (p product) constants(depth, splits int) []int {
	constants := []int{p.m, p.n, p.k, p.m - flag(p.onesRow), depth, splits, p.batch}
	for _, m := range []matrices{p.a, p.b, p.extra, p.c} {
		constants = append(constants, m.Offset, m.Row, m.Col, m.Batch)
	}
	return constants
}

// multiply records a product. If k is cut, the splits' sums go through partials.
func (s *stream) multiply(p product, partials *scratch) {
	if p.extra.Buffer == nil {
		p.extra = p.b
	}
	tile, splits := s.shape.plan(p)
	first, depth := p, ceilDiv(p.k, splits)
	splits = ceilDiv(p.k, depth)
	if splits > 1 {
		s.reserve(partials, splits*p.batch*p.m*p.n)
		first.c, first.ending, first.activation = matrices{*partials, kernel.Dense(p.m, p.n, false)}, plain, kernel.Identity
	}
	s.groups(s.shader(tile.shader, tile.lanes, slices.Concat([]int{int(first.activation), int(first.ending)}, tile.constants)...),
		splits*p.batch*ceilDiv(p.m, tile.rows)*ceilDiv(p.n, tile.cols), tile.rows*tile.cols*(depth+16)/4,
		first.constants(depth, splits), p.a.scratch, p.b.scratch, p.extra.scratch, first.c.scratch)
	if splits > 1 {
		s.items(s.plain("gemm_sum", int(p.activation), int(p.ending)), p.batch*p.m*p.n, 4*splits,
			p.constants(depth, splits), *partials, p.b.scratch, p.extra.scratch, p.c.scratch)
	}
}
