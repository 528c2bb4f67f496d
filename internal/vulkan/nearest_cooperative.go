package vulkan

import "github.com/vkann/vkann/internal/kernel"

// The sizes of glsl/nearest_cooperative.comp and glsl/nearest_halves.comp.
const (
	slabFeatures, packFeatures = 32, 8
	cooperativeQueries         = 128
	cooperativeSharedBytes     = 25 << 10
	halvesTeam                 = 8
)

// matrixSize is M queries by N rows by K features.
type matrixSize struct{ m, n, k int }

// largestMatrix returns the largest of the offered sizes that divides nearest_cooperative's tiles, or zeros if none does.
func largestMatrix(offered [][3]int, subgroupSize int) (best matrixSize) {
	for _, size := range offered {
		m, n, k := size[0], size[1], size[2]
		fits := tileLanes%subgroupSize == 0 && subgroupSize%m == 0 && m >= 4 && (n == 8 || n == 16) && slabFeatures%k == 0 && k >= packFeatures
		if fits && m*n*k > best.m*best.n*best.k {
			best = matrixSize{m, n, k}
		}
	}
	return best
}

// halves is the float16 copies that a first pass on cooperative matrices reads.
type halves struct {
	queries scratch
	rows    []scratch // by chunk
}

// cooperativeMatrix is the size to use, or zeros.
func (b *backend) cooperativeMatrix() matrixSize {
	if b.device.Limits().SharedMemory < cooperativeSharedBytes {
		return matrixSize{}
	}
	return largestMatrix(b.features.CooperativeMatrices, b.features.SubgroupSize)
}

// A smaller search does not pay for rounding its vectors to float16.
const minCooperativeQueries, minCooperativeRows = 64, 256

func (e *searcher) suitsCooperativeMatrices(queries int) bool {
	return e.summed() == kernel.Euclidean && e.features >= slabFeatures && queries >= minCooperativeQueries && e.chunkRows() >= minCooperativeRows &&
		e.cooperativeMatrix() != matrixSize{}
}

func (e *searcher) packs() int {
	return ceilDiv(e.features, slabFeatures) * slabFeatures / packFeatures
}

// round records making a float16 copy of count vectors, each centred and scaled by a power of two.
func (e *searcher) round(s *stream, from scratch, count int, to *scratch) {
	s.reserve(to, 4*count*(e.packs()+1))
	nearestHalves.on(s, none{}).items(count*halvesTeam, 8*ceilDiv(e.quads, halvesTeam),
		halvesPush{count: count, quads: e.quads, packs: e.packs(), leastSquare: leastSquare}, from, e.centre, *to)
}

// listCooperatively is the first pass on cooperative matrices.
func (e *searcher) listCooperatively(s *stream, p firstPass, w *workspace) {
	normGain, lengthShare := w.push.allowForHalves()
	h := &e.halves
	if h.rows == nil {
		h.rows = make([]scratch, len(e.rows.buffers))
	}
	e.findCentre(s)
	for c := 0; c < len(h.rows) && !e.rounded; c++ {
		e.round(s, e.rows.buffers[c], e.rows.count(c), &h.rows[c])
	}
	e.rounded = true
	e.round(s, w.queries, w.count, &h.queries)
	list := nearestCooperative.withLanes(s, tileLanes, cooperativeConstants{p.depth, e.backend.features.SubgroupSize, e.cooperativeMatrix()})
	e.eachChunk(p, w.push.listLayout, func(workgroups, work int, scan blockScanPush) {
		list.groups(workgroups, work, cooperativePush{scan, e.packs(), normGain, lengthShare}, h.queries, h.rows[scan.chunk], w.lists)
	})
}
