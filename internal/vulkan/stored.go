package vulkan

import (
	"context"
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
		t.held, t.tile = max(1, 4/quadsPerTurn(t.quads)), max(1, b.shape.scanTile/quadsPerTurn(t.quads))
		t.segmentRows = min(t.segmentRows, maxLoopTurns/quadTurns(t.quads)*t.tile)
	}
	return t, s
}

// scan runs a kernel for every query and each of so many segments.
func (t *stored) scan(s *stream, name string, held, listed, queries, segments int, constants []int, buffers ...scratch) {
	scanner := s.plain(name, t.quads, held, t.tile, quadsPerTurn(t.quads), listed)
	s.groups(scanner, segments*ceilDiv(queries, held*scanner.lanes), held*scanner.lanes*t.segmentRows*(t.quads+2), constants, buffers...)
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

func (b *backend) NewKNN(features int, rows []float32) (kernel.KNN, error) {
	t, s := b.newStored(features, rows)
	return opened[kernel.KNN](s, t)
}

// mostListed is the number of neighbours that one pass keeps in registers.
const mostListed = 16

func (t *stored) Nearest(ctx context.Context, queries []float32, k int, found []kernel.Neighbor) error {
	s, listed := t.newStream(ctx, &t.pacer), ceilDiv(k, ceilDiv(k, mostListed))
	held := max(1, min(t.held, 2*mostListed/listed/max(1, t.tile/2)))
	return t.eachBatch(s, queries, 2*k, func(first, count int) {
		round := t.segmentRows * min(partialValues/(2*listed*count), maxLoopTurns/listed)
		s.reserve(&t.results, 2*k*count)
		for done := 0; done < k; done += listed {
			for c, chunk := range t.rows.buffers {
				for from := 0; from < t.rows.count(c); from += round {
					to := min(t.rows.count(c), from+round)
					segments := ceilDiv(to-from, t.segmentRows)
					s.reserve(&t.partials, 2*listed*count*segments)
					t.scan(s, "knn_scan", held, listed, count, segments, []int{count, from, to, t.segmentRows, c * t.rows.rows, done, k},
						t.queries, chunk, t.results, t.partials)
					s.items(s.plain("knn_merge", 0, 0, 0, 0, listed), count, 8*listed*segments,
						[]int{count, segments * listed, done, k, flag(c == 0 && from == 0)}, t.partials, t.results)
				}
			}
		}
		s.read(t.results, raw(found[first*k:][:count*k]))
	})
}
