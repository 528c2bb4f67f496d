package vulkan

import (
	"iter"

	"github.com/vkann/vkann/internal/kernel"
)

// stored is rows on the device, which glsl/scan.glsl or glsl/scan_tiles.glsl compares with queries a segment at a time.
type stored struct {
	*backend
	rows            chunks
	features, quads int
	metric          kernel.Metric
	gaps            bool // the queries may have missing values
}

// The sizes of glsl/scan_tiles.glsl.
const (
	tileLanes, tileRows, tileAcross = 128, 64, 8
	// minTileQuads is what the shader needs, and maxTileQuads keeps its loops short and a product's error small.
	minTileQuads, maxTileQuads = 3, 1 << 12
)

// suitsTiles reports whether segments of about this many rows should go through scan_tiles.glsl.
func (t stored) suitsTiles(rows int) bool {
	return t.shape.scanTiles && t.quads >= minTileQuads && t.quads <= maxTileQuads && rows >= tileRows/4
}

// tileQueries is the number of queries in a workgroup of scan_tiles.glsl.
func (t stored) tileQueries() int { return t.shape.tileHeld * tileLanes / tileAcross }

// maxTileRows is the longest segment that fits the loops of scan_tiles.glsl.
func (t stored) maxTileRows() int { return tileRows * (maxLoopIterations / (2*t.quads + 6)) }

// registerScan specialises scan.glsl.
func (t stored) registerScan() scanConstants {
	c := scanConstants{features: t.features, metric: t.summed(), held: max(1, 4*t.shape.scanHeld/max(4, t.quads)), quadsPerIteration: quadsPerIteration(t.quads)}
	if t.quads > maxRegisterQuads {
		c.held, c.tile = max(1, 4/c.quadsPerIteration), max(1, t.shape.scanTile/c.quadsPerIteration)
	}
	return c
}

// maxRegisterRows is the longest segment that fits the loops of scan.glsl.
func (t stored) maxRegisterRows() int {
	return maxLoopIterations / quadIterations(t.quads) * max(1, t.registerScan().tile)
}

// summed is the metric whose terms a scan adds up, with a flag for gaps. Cosine distance is Euclidean distance between directions.
func (t stored) summed() kernel.Metric {
	const withGaps = 4 // as in glsl/metric.glsl
	switch {
	case t.metric == kernel.Cosine:
		return kernel.Euclidean
	case t.gaps:
		return t.metric + withGaps
	}
	return t.metric
}

// batch is some of a call's patterns, on the device.
type batch struct {
	patterns     scratch
	first, count int
}

// batches feeds patterns to the device, up to most of them at a time. It ends at the stream's first error.
func (s *stream) batches(ring *inputRing, patterns kernel.Input[float32], stride, most int) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for first, part := range inputOf(patterns, stride).parts(min(chunkBytes/4/stride, most)) {
			if s.err != nil || !yield(batch{s.feedNext(ring, part), first, part.rows}) {
				return
			}
		}
	}
}
