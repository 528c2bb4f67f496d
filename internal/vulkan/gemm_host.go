package vulkan

import (
	"context"
	"math"
	"sync"

	"github.com/vkann/vkann/internal/kernel"
)

// block is a part of a batch of matrices in the host's memory.
type block struct {
	values              []float32
	view                kernel.View
	batches, rows, cols int
}

// runs passes on the parts of the block that are unbroken in the host's memory, and returns their view once they are joined.
func (b block) runs(each func(run []float32)) kernel.View {
	if b.view.Col != 1 {
		return block{b.values, b.view.Transposed(), b.batches, b.cols, b.rows}.runs(each).Transposed()
	}
	count, length := b.rows, b.cols
	if b.rows == 1 || b.view.Row == b.cols { // several matrices come only whole
		count, length = 1, b.batches*b.rows*b.cols
	}
	for i := range count {
		each(b.values[b.view.At(0, i, 0):][:length])
	}
	return kernel.Dense(b.rows, b.cols, false)
}

func (s *stream) send(to *scratch, b block) matrices {
	var joined []float32
	view := b.runs(func(run []float32) {
		if joined == nil {
			joined = run[:len(run):len(run)] // appending copies it
		} else {
			joined = append(joined, run...)
		}
	})
	s.upload(to, raw(joined))
	return matrices{*to, view}
}

func (s *stream) receive(from scratch, b block) {
	s.flush()
	offset := 0
	b.runs(func(run []float32) {
		if s.err == nil {
			s.err, offset = from.Read(offset, raw(run)), offset+4*len(run)
		}
	})
}

// hostProducts keeps the buffers and the pace of Multiply from one call to the next.
type hostProducts struct {
	mu             sync.Mutex
	pacer          pacer
	a, b, partials scratch
	sums           [2]scratch
}

// release frees the buffers if they hold much of the device's memory.
func (h *hostProducts) release(deviceMemory int) {
	buffers, held := []*scratch{&h.a, &h.b, &h.partials, &h.sums[0], &h.sums[1]}, 0
	for _, buffer := range buffers {
		if buffer.Buffer != nil {
			held += buffer.Size()
		}
	}
	for i := 0; i < len(buffers) && held > deviceMemory/16; i++ {
		buffers[i].Close()
		*buffers[i] = scratch{}
	}
}

// Multiply cuts the product into blocks that fit the device. A block that goes on with k takes the sums so far as its bias.
func (b *backend) Multiply(ctx context.Context, p kernel.Product, left, right, bias, result []float32) error {
	h := &b.products
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.release(b.device.Info().Memory)
	s := b.newStream(ctx, &h.pacer)
	aView, bView, cView := p.Views()

	blockValues := b.blockValues
	side := int(math.Sqrt(float64(blockValues)))
	k := min(p.K, max(side, blockValues/max(p.M, p.N)))
	n := min(p.N, blockValues/max(k, min(p.M, side)))
	m := min(p.M, blockValues/max(k, n))
	batch := 1
	if m == p.M && n == p.N && k == p.K {
		batch = blockValues / max(m*k, k*n, m*n)
	}
	for i := range ceilDiv(p.Batch, batch) * ceilDiv(p.M, m) * ceilDiv(p.N, n) {
		first, row, col := i/ceilDiv(p.N, n)/ceilDiv(p.M, m)*batch, i/ceilDiv(p.N, n)%ceilDiv(p.M, m)*m, i%ceilDiv(p.N, n)*n
		q := product{batch: min(batch, p.Batch-first), m: min(m, p.M-row), n: min(n, p.N-col)}
		part := func(values []float32, view kernel.View, row, col, rows, cols int) block {
			return block{values[view.At(first, row, col):], view, q.batch, rows, cols}
		}
		sums, earlier := &h.sums[0], &h.sums[1]
		if bias != nil {
			q.epilogue, q.extra = addBias, s.send(earlier, part(bias, kernel.Dense(1, p.N, false), 0, col, 1, q.n))
			q.extra.Row = 0
		}
		for step := 0; step < p.K; step, sums, earlier = step+k, earlier, sums {
			q.k = min(k, p.K-step)
			if step+k >= p.K {
				q.activation = p.Activation
			}
			q.a, q.b = s.send(&h.a, part(left, aView, row, step, q.m, q.k)), s.send(&h.b, part(right, bView, step, col, q.k, q.n))
			s.reserve(sums, q.batch*q.m*q.n)
			q.c = matrices{*sums, kernel.Dense(q.m, q.n, false)}
			s.multiply(q, &h.partials)
			q.epilogue, q.extra = addBias, q.c
		}
		s.receive(q.c.scratch, part(result, cView, row, col, q.m, q.n))
	}
	return s.finish()
}
