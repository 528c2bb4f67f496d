package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// herd is nets whose parameters share a buffer, and go through each product together.
type herd struct {
	state       scratch
	first, nets int
}

// sheetValues bounds one layer's outputs for a herd, and so the rows that are taken at once.
const sheetValues = 1 << 23

// layered takes rows through nets by batched matrix products.
type layered struct {
	*backend
	kernel.Layers
	pacer pacer

	herds     []herd
	netStride int // from one net's weights to the next's
	sliceRows int
	outputs   []scratch // of each layer
	partials  scratch
}

// newLayered makes herds of at most so many nets, each net with so many planes of parameters.
func (b *backend) newLayered(layers kernel.Layers, nets, most, planes int) layered {
	const leastRows = 64
	l := layered{backend: b, Layers: layers, netStride: planes * layers.Parameters(), outputs: make([]scratch, layers.Count())}
	size := max(1, min(nets, most, b.blockValues/l.netStride, sheetValues/leastRows/layers.Widest()))
	for first := 0; first < nets; first += size {
		l.herds = append(l.herds, herd{first: first, nets: min(size, nets-first)})
	}
	l.sliceRows = max(1, min(sheetValues/(size*layers.Widest()), 4*sheetValues/layers.ExampleStride()))
	return l
}

// weights views a layer's part of one plane of a herd's state.
func (l *layered) weights(h herd, plane, layer int) matrices {
	return matrices{h.state, kernel.View{Offset: plane*l.Parameters() + l.Offset(layer), Row: l.Sizes[layer+1], Col: 1, Batch: l.netStride}}
}

// sheet makes room for a layer's values, for each net and row.
func (l *layered) sheet(s *stream, buffer *scratch, h herd, layer, rows int) matrices {
	s.reserve(buffer, h.nets*rows*l.Sizes[layer+1])
	return matrices{*buffer, kernel.Dense(rows, l.Sizes[layer+1], false)}
}

// forward returns x, each hidden layer's outputs, and the last layer's sums.
func (l *layered) forward(s *stream, h herd, x matrices, rows int) []matrices {
	values := []matrices{x}
	for i := range l.Count() {
		w := l.weights(h, 0, i)
		p := product{batch: h.nets, m: rows, n: l.Sizes[i+1], k: l.Sizes[i], a: values[i], b: w, extra: w, c: l.sheet(s, &l.outputs[i], h, i, rows), ending: biased}
		p.extra.Offset, p.extra.Row = w.At(0, p.k, 0), 0
		if i < l.Count()-1 {
			p.activation = l.Activation
		}
		s.multiply(p, &l.partials)
		values = append(values, p.c)
	}
	return values
}

func (l *layered) Close() {
	for _, h := range l.herds {
		h.state.Close()
	}
	closeAll(append(l.outputs, l.partials)...)
}

// outputTurns is the length of the loops over one row's outputs.
func outputTurns(layers kernel.Layers) int { return 3*layers.Outputs() + 8 }

type mlp struct {
	layered
	nets            int
	patterns, votes scratch
}

func (b *backend) NewMLP(layers kernel.Layers, weights []float32) (kernel.MLP, error) {
	size := layers.Parameters()
	m := &mlp{layered: b.newLayered(layers, len(weights)/size, maxLoopTurns/outputTurns(layers), 1), nets: len(weights) / size}
	s := b.newStream(context.Background(), &m.pacer)
	for i, h := range m.herds {
		s.upload(&m.herds[i].state, raw(weights[h.first*size:][:h.nets*size]))
	}
	return opened[kernel.MLP](s, m)
}

func (m *mlp) Predict(ctx context.Context, patterns, probabilities []float32) error {
	s, stride := m.newStream(ctx, &m.pacer), kernel.Stride(m.Features())
	for slice := range slices.Chunk(patterns, m.sliceRows*stride) {
		rows := len(slice) / stride
		s.upload(&m.patterns, raw(slice))
		s.zero(&m.votes, rows*m.Classes())
		for _, h := range m.herds {
			sums := m.forward(s, h, matrices{m.patterns, kernel.View{Row: stride, Col: 1}}, rows)[m.Count()]
			s.items(s.plain("mlp_vote", flag(m.Squared)), rows, 16*h.nets*m.Outputs(),
				[]int{h.nets, rows, m.Outputs(), bits(1 / float64(m.nets))}, sums.scratch, m.votes)
		}
		s.read(m.votes, raw(probabilities[:rows*m.Classes()]))
		probabilities = probabilities[rows*m.Classes():]
	}
	return s.finish()
}

func (m *mlp) Close() {
	m.layered.Close()
	closeAll(m.patterns, m.votes)
}
