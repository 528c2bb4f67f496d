package vulkan

import "github.com/vkann/vkann/internal/kernel"

// matrices is a batch of matrices on the device.
type matrices struct {
	scratch
	kernel.View
}

func (m matrices) transposed() matrices { return matrices{m.scratch, m.Transposed()} }

// epilogue is the last step, from a product's sums to its results, numbered as in glsl/gemm.glsl.
type epilogue int

const (
	plainSum epilogue = iota
	addBias
	timesSlope
	accumulate
)

// product is c = a·b, where a is m×k and b is k×n.
type product struct {
	batch, m, n, k int
	a, b, extra, c matrices
	onesRow        bool // a's last row is all ones, and is not stored
	epilogue       epilogue
	activation     kernel.Activation
}

// gemmTile is one size of a GEMM kernel.
type gemmTile struct {
	rows, cols int // of a workgroup
	build      func(*stream, gemmConstants) streamKernel[gemmPush]
}

func registerTile(rows, cols int) gemmTile {
	const lanes = 8
	return gemmTile{rows, cols * lanes, func(s *stream, c gemmConstants) streamKernel[gemmPush] {
		return gemmRegisters.withLanes(s, lanes, registerTileConstants{gemmConstants: c, rows: rows, cols: cols})
	}}
}

func sharedTile(down, across, rowQuads, colQuads, steps int) gemmTile {
	return gemmTile{4 * down * rowQuads, 4 * across * colQuads, func(s *stream, c gemmConstants) streamKernel[gemmPush] {
		return gemmShared.withLanes(s, down*across, sharedTileConstants{gemmConstants: c, rowQuads: rowQuads, colQuads: colQuads, steps: steps, across: across})
	}}
}

// Bounds on one split of k: below the first, summing the splits costs more than they save; the second keeps loops short.
const minDepth, maxDepth = 256, 1 << 14

// plan picks the tile with the lowest estimated cost, and cuts k so that the device is filled.
func (s shape) plan(p product) (best gemmTile, splits int) {
	least := 0
	for _, tile := range s.gemmTiles {
		tiles := p.batch * ceilDiv(p.m, tile.rows) * ceilDiv(p.n, tile.cols)
		cuts := max(ceilDiv(p.k, maxDepth), min(s.fullGroups/tiles, p.k/minDepth))
		cost := max(tiles*cuts, s.fullGroups) * ceilDiv(p.k, cuts) * (tile.rows*tile.cols + s.rowLoad*tile.rows + s.colLoad*tile.cols)
		if least == 0 || cost < least {
			best, splits, least = tile, cuts, cost
		}
	}
	return best, splits
}

func (p product) constants() gemmConstants {
	return gemmConstants{activation: p.activation, epilogue: p.epilogue}
}

func (p product) push(depth, splits int) gemmPush {
	return gemmPush{
		m: p.m, n: p.n, k: p.k, storedRows: p.m - oneIf(p.onesRow), depth: depth, splits: splits, batches: p.batch,
		a: p.a.View, b: p.b.View, extra: p.extra.View, c: p.c.View,
	}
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
		first.c, first.epilogue, first.activation = matrices{*partials, kernel.Dense(p.m, p.n, false)}, plainSum, kernel.Identity
	}
	tile.build(s, first.constants()).groups(
		splits*p.batch*ceilDiv(p.m, tile.rows)*ceilDiv(p.n, tile.cols), tile.rows*tile.cols*(depth+16)/4,
		first.push(depth, splits), p.a.scratch, p.b.scratch, p.extra.scratch, first.c.scratch)
	if splits > 1 {
		gemmSum.on(s, p.constants()).items(p.batch*p.m*p.n, 4*splits,
			p.push(depth, splits), *partials, p.b.scratch, p.extra.scratch, p.c.scratch)
	}
}
