package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

type index struct {
	searcher
	pacer   pacer
	queries inputRing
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
	job := ix.checkedSearch(s, queries.Len(4*ix.quads), k)
	ix.searchAll(s, job, s.batches(&ix.queries, queries, 4*ix.quads, ix.mostQueries(job)), func(w *workspace) {
		s.read(w.found, raw(found[w.first*k:][:w.count*k]))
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
	ix.queries.Close()
	closeAll(ix.rows.buffers...)
}
