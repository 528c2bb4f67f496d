package vulkan

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// stored holds the rows of a Parzen or a k-NN model, which glsl/scan.glsl reads a segment at a time.
// A round of segments leaves partial results for each query, and a second kernel merges them.
type stored struct {
	*backend
	pacer pacer
	rows  chunks

	quads, held, tile, segmentRows int

	queries, partials, results scratch
}

// partialValues bounds the partial results of one round.
const partialValues = 1 << 22

func (b *backend) newStored(features int, rows []float32) (*stored, *stream) {
	t := &stored{backend: b, quads: kernel.Stride(features) / 4}
	s := b.newStream(context.Background(), &t.pacer)
	t.rows, t.held, t.segmentRows = s.uploadChunks(rows, 4*t.quads), b.shape.rowsInRegisters(t.quads), b.shape.segmentRows
	if t.quads > maxRegisterQuads {
		t.held, t.tile = max(1, 4/quadsPerIteration(t.quads)), max(1, b.shape.scanTile/quadsPerIteration(t.quads))
		t.segmentRows = min(t.segmentRows, maxLoopIterations/quadIterations(t.quads)*t.tile)
	}
	return t, s
}

// scanConstants specialise a scan whose invocations each hold so many queries.
func (t *stored) scanConstants(held int) scanConstants {
	return scanConstants{quads: t.quads, held: held, tile: t.tile, quadsPerIteration: quadsPerIteration(t.quads)}
}

// scanSize gives the workgroups of a scan over so many queries and segments, and the work of each.
func (t *stored) scanSize(held, queries, segments int) (workgroups, work int) {
	perGroup := held * t.shape.lanes
	return segments * ceilDiv(queries, perGroup), perGroup * t.segmentRows * (t.quads + 2)
}

// eachBatch uploads the queries a part at a time, for results of so many values each.
func (t *stored) eachBatch(s *stream, queries []float32, values int, work func(first, count int)) error {
	stride, first := 4*t.quads, 0
	for batch := range slices.Chunk(queries, stride*max(1, min(chunkBytes/4/stride, partialValues/values))) {
		s.upload(&t.queries, raw(batch))
		work(first, len(batch)/stride)
		first += len(batch) / stride
	}
	return s.finish()
}

func (t *stored) Close() { closeAll(append(t.rows.buffers, t.queries, t.partials, t.results)...) }

func (b *backend) NewIndex(rows kernel.Rows) (kernel.Index, error) {
	t, s := b.newStored(rows.Features, rows.Padded())
	return finishSetup[kernel.Index](s, t)
}

// maxListLength is the number of neighbours that one pass keeps in registers.
const maxListLength = 16

func (t *stored) Nearest(ctx context.Context, queries []float32, k int, found []kernel.Neighbor) error {
	s, listLength := t.newStream(ctx, &t.pacer), ceilDiv(k, ceilDiv(k, maxListLength))
	held := max(1, min(t.held, 2*maxListLength/listLength/max(1, t.tile/2)))
	defer func() {
		for i := range found {
			found[i].Distance = float32(math.Sqrt(float64(found[i].Distance)))
		}
	}()
	return t.eachBatch(s, queries, 2*k, func(first, count int) {
		round := t.segmentRows * min(partialValues/(2*listLength*count), maxLoopIterations/listLength)
		s.reserve(&t.results, 2*k*count)
		for done := 0; done < k; done += listLength {
			for c, chunk := range t.rows.buffers {
				for from := 0; from < t.rows.count(c); from += round {
					to := min(t.rows.count(c), from+round)
					segments := ceilDiv(to-from, t.segmentRows)
					s.reserve(&t.partials, 2*listLength*count*segments)
					push := knnScanPush{queryCount: count, firstRow: from, endRow: to, segmentRows: t.segmentRows, chunkStart: c * t.rows.rows, found: done, k: k}
					workgroups, work := t.scanSize(held, count, segments)
					knnScan.on(s, knnScanConstants{scanConstants: t.scanConstants(held), listLength: listLength}).
						groups(workgroups, work, push, t.queries, chunk, t.results, t.partials)
					knnMerge.on(s, knnMergeConstants{listLength: listLength}).items(count, 8*listLength*segments,
						knnMergePush{queryCount: count, entries: segments * listLength, found: done, k: k, fresh: c == 0 && from == 0}, t.partials, t.results)
				}
			}
		}
		s.read(t.results, raw(found[first*k:][:count*k]))
	})
}
