package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

type index struct {
	searcher
	pacer   pacer
	queries scratch
}

func (b *backend) NewIndex(rows kernel.Rows, metric kernel.Metric) (kernel.Index, error) {
	ix, s := b.newIndex(rows)
	ix.metric = metric
	if oftenRepeat(rows) {
		return finishSetup[kernel.Index](s, &repeatingIndex{all: ix, rows: rows})
	}
	return finishSetup[kernel.Index](s, ix)
}

// newIndex uploads the rows, on a stream that the caller finishes.
func (b *backend) newIndex(rows kernel.Rows) (*index, *stream) {
	ix, stride := &index{}, kernel.Stride(rows.Features)
	s := b.newStream(context.Background(), &ix.pacer)
	ix.stored = stored{backend: b, rows: s.feedChunks(inputOf(kernel.OnHost(rows.Padded()), stride)), features: rows.Features, quads: stride / 4}
	return ix, s
}

func (ix *index) Nearest(ctx context.Context, queries kernel.Input[float32], k int, found []kernel.Neighbor) error {
	s := ix.newStream(ctx, &ix.pacer)
	s.eachBatch(&ix.queries, queries, 4*ix.quads, ix.mostQueries(k), func(first, count int) {
		ix.search(s, search{queries: ix.queries, count: count, k: k})
		s.read(ix.found, raw(found[first*k:][:count*k]))
	})
	err := s.finish()
	// A device's square root need not be monotonic.
	for i := 1; i < len(found); i++ {
		if i%k > 0 {
			found[i].Distance = max(found[i].Distance, found[i-1].Distance)
		}
	}
	return err
}

func (ix *index) Close() {
	ix.close()
	closeAll(append(ix.rows.buffers, ix.queries)...)
}
