package vulkan

import (
	"context"
	"fmt"
	"sync"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/vk"
)

// matrix is a [kernel.Matrix] in one buffer. Whoever holds mu may record work on its scratch buffers, and submits that
// work before letting go: the queue runs in order, so the next holder need not wait for it.
type matrix struct {
	*backend
	rows, cols int
	values     scratch

	mu     sync.Mutex
	closed bool
	pacer  pacer

	columns, rowWords, answer scratch // for scaling
	bias, partials            scratch // for a product into it
}

// DeviceOf returns the runtime's device under a back end, or nil if that is not this package's.
func DeviceOf(of kernel.Backend) *vk.Device {
	if b, ok := of.(*backend); ok {
		return b.device
	}
	return nil
}

// BufferOf does the same for a matrix.
func BufferOf(of kernel.Matrix) *vk.Buffer {
	if m, ok := of.(*matrix); ok {
		return m.values.Buffer
	}
	return nil
}

func (b *backend) NewMatrix(rows, cols int, values []float32) (kernel.Matrix, error) {
	if most := largestBinding(b.device) / 4; rows > most/cols {
		return nil, fmt.Errorf("%w: a matrix of %dx%d passes the %d values that the device allows in one binding; upload it in parts, or leave it on the host",
			vk.ErrOutOfMemory, rows, cols, most)
	}
	m := &matrix{backend: b, rows: rows, cols: cols}
	s := b.newStream(context.Background(), &m.pacer)
	if values == nil {
		s.zero(&m.values, rows*cols)
	} else {
		s.upload(&m.values, raw(values))
	}
	s.submit() // and later work comes after it, with no wait
	if s.err != nil {
		m.Close()
		return nil, s.err
	}
	return m, nil
}

func (m *matrix) Read(values []float32) error { return m.values.Read(0, raw(values)) }

// hold records work on the scratch buffers, and submits it.
func (m *matrix) hold(s *stream, record func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed && s.err == nil {
		s.err = fmt.Errorf("matrix %w", vk.ErrClosed)
	}
	if s.err == nil {
		record()
		s.submit()
	}
}

// run is hold on a stream of its own, which it finishes.
func (m *matrix) run(ctx context.Context, record func(*stream)) error {
	m.mu.Lock()
	speed := m.pacer
	m.mu.Unlock()
	s := m.newStream(ctx, &speed)
	m.hold(s, func() { record(s) })
	err := s.finish()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pacer = speed
	return err
}

func (m *matrix) FirstNotFinite(ctx context.Context) (int, error) {
	found := make([]int32, 1)
	err := m.run(ctx, func(s *stream) {
		s.check(matrixVariant(conformance.SmallFiniteCheck()))
		s.zero(&m.answer, 1)
		matrixFinite.on(s, none{}).items(m.rows*m.cols, 2, matrixFinitePush{count: m.rows * m.cols}, m.values, m.answer)
		s.read(m.answer, raw(found))
	})
	return int(^found[0]), err
}

func (m *matrix) vector() vector { return vector{count: m.rows * m.cols, resident: m.values} }

func (m *matrix) Sum(ctx context.Context) (float32, error) { return m.sum(ctx, m.vector()) }

func (m *matrix) Min(ctx context.Context) (kernel.Extreme, error) {
	return m.extreme(ctx, m.vector(), false)
}

func (m *matrix) Max(ctx context.Context) (kernel.Extreme, error) {
	return m.extreme(ctx, m.vector(), true)
}

func (m *matrix) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	closeAll(m.values, m.columns, m.rowWords, m.answer, m.bias, m.partials)
}

// productChain is the submissions of MultiplyInto that nothing has waited for. A later call does so, and learns their speed.
type productChain struct {
	mu      sync.Mutex
	pacer   pacer
	running []submission
}

func (b *backend) MultiplyInto(ctx context.Context, p kernel.Product, left, right kernel.Matrix, bias []float32, result kernel.Matrix) error {
	b.chain.mu.Lock()
	defer b.chain.mu.Unlock()
	s, c := b.newStream(ctx, &b.chain.pacer), result.(*matrix)
	s.running, s.started = b.chain.running, len(b.chain.running)
	aView, bView, cView := p.Views()
	q := product{
		batch: p.Batch, m: p.M, n: p.N, k: p.K, activation: p.Activation,
		a: matrices{left.(*matrix).values, aView}, b: matrices{right.(*matrix).values, bView}, c: matrices{c.values, cView},
	}
	c.hold(s, func() {
		if bias != nil {
			s.upload(&c.bias, raw(bias))
			q.epilogue, q.extra = addBias, matrices{c.bias, kernel.View{Col: 1, Batch: p.N}}
		}
		s.multiply(q, &c.partials)
	})
	b.chain.running = s.running
	return s.err
}
