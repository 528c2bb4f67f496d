package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

// netGroup is nets whose parameters share a buffer, and go through each product together.
type netGroup struct {
	state       scratch
	first, nets int
}

// maxLayerValues bounds one layer's outputs for a group of nets, and so the rows that are taken at once.
const maxLayerValues = 1 << 23

// layered takes rows through nets by batched matrix products.
type layered struct {
	*backend
	kernel.Layers
	pacer pacer

	netGroups []netGroup
	netStride int // from one net's weights to the next's, in whole quads
	sliceRows int
	outputs   []scratch // of each layer
	partials  scratch
}

// newLayered makes groups of at most maxNets nets. A net has planes values for each parameter.
func (b *backend) newLayered(layers kernel.Layers, nets, maxNets, planes int) layered {
	const minRows = 64
	l := layered{backend: b, Layers: layers, netStride: kernel.Stride(planes * layers.Parameters()), outputs: make([]scratch, layers.Count())}
	size := max(1, min(nets, maxNets, b.blockValues/l.netStride, maxLayerValues/minRows/layers.Widest()))
	for first := 0; first < nets; first += size {
		l.netGroups = append(l.netGroups, netGroup{first: first, nets: min(size, nets-first)})
	}
	l.sliceRows = max(1, min(maxLayerValues/(size*layers.Widest()), 4*maxLayerValues/layers.ExampleStride()))
	return l
}

// uploadState takes planes that each have one net's parameters after another's.
func (l *layered) uploadState(s *stream, planes ...[]float32) {
	size := l.Parameters()
	for i, g := range l.netGroups {
		state := make([]float32, g.nets*l.netStride)
		for net := range g.nets {
			for p, plane := range planes {
				copy(state[net*l.netStride+p*size:][:size], plane[(g.first+net)*size:])
			}
		}
		s.upload(&l.netGroups[i].state, raw(state))
	}
}

// weights views one layer of a group of nets.
func (l *layered) weights(g netGroup, layer int) matrices {
	return matrices{g.state, kernel.View{Offset: l.Offset(layer), Row: l.Sizes[layer+1], Col: 1, Batch: l.netStride}}
}

// layerValues makes room for a layer's activations or deltas, for each net and row.
func (l *layered) layerValues(s *stream, buffer *scratch, g netGroup, layer, rows int) matrices {
	s.reserve(buffer, g.nets*rows*l.Sizes[layer+1])
	return matrices{*buffer, kernel.Dense(rows, l.Sizes[layer+1], false)}
}

// forward returns x, each hidden layer's outputs, and the last layer's sums.
func (l *layered) forward(s *stream, g netGroup, x matrices, rows int) []matrices {
	values := []matrices{x}
	for i := range l.Count() {
		w := l.weights(g, i)
		p := product{batch: g.nets, m: rows, n: l.Sizes[i+1], k: l.Sizes[i], a: values[i], b: w, extra: w, c: l.layerValues(s, &l.outputs[i], g, i, rows), epilogue: addBias}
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
	for _, g := range l.netGroups {
		g.state.Close()
	}
	closeAll(append(l.outputs, l.partials)...)
}

// outputLayer is as in glsl/mlp_output.glsl.
func outputLayer(layers kernel.Layers) int { return max(oneIf(layers.Squared), 2*oneIf(layers.Linear)) }

// outputIterations is the length of the loops over one row's outputs.
func outputIterations(layers kernel.Layers) int { return 3*layers.Outputs() + 8 }

type mlp struct {
	layered
	nets     int
	patterns inputRing
	votes    scratch
}

func (b *backend) NewMLP(layers kernel.Layers, weights []float32) (kernel.MLP, error) {
	size := layers.Parameters()
	m := &mlp{layered: b.newLayered(layers, len(weights)/size, maxLoopIterations/outputIterations(layers), 1), nets: len(weights) / size}
	s := b.newStream(context.Background(), &m.pacer)
	s.check(predictionVariant(layers, m.nets))
	m.uploadState(s, weights)
	return finishSetup[kernel.MLP](s, m)
}

func (m *mlp) Predict(ctx context.Context, patterns kernel.Input[float32], probabilities []float32, pending *kernel.Pending) error {
	s, stride := m.newStream(ctx, &m.pacer), kernel.Stride(m.Features())
	for _, slice := range inputOf(patterns, stride).parts(m.sliceRows) {
		rows, patterns := slice.rows, s.feedNext(&m.patterns, slice)
		s.zero(&m.votes, rows*m.Results())
		for _, g := range m.netGroups {
			sums := m.forward(s, g, matrices{patterns, kernel.View{Row: stride, Col: 1}}, rows)[m.Count()]
			mlpVote.on(s, outputConstants{outputLayer(m.Layers)}).items(rows, 16*g.nets*m.Outputs(),
				mlpVotePush{nets: g.nets, rows: rows, outputs: m.Outputs(), share: 1 / float64(m.nets)}, sums.scratch, m.votes)
		}
		s.read(m.votes, raw(probabilities[:rows*m.Results()]))
		probabilities = probabilities[rows*m.Results():]
	}
	return s.finishLater(pending)
}

func (m *mlp) Close() {
	m.layered.Close()
	m.patterns.Close()
	m.votes.Close()
}
