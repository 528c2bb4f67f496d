package cpu

import (
	"context"
	"slices"
	"sync"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// layout keeps each layer's parameters as packed panels, so that no product has to pack them.
type layout struct {
	kernel.Layers
	offsets []int // of each layer, and of the end
}

func newLayout(layers kernel.Layers) layout {
	l := layout{layers, []int{0}}
	for i := range l.Count() {
		l.offsets = append(l.offsets, l.offsets[i]+packedSize(l.Sizes[i]+1, l.Sizes[i+1]))
	}
	return l
}

func (l layout) size() int { return l.offsets[l.Count()] }

func (l layout) layer(values []float32, i int) panels {
	return packed(values[l.offsets[i]:], l.Sizes[i]+1)
}

// pack lays out one net's parameters.
func (l layout) pack(parameters []float32) []float32 {
	values := make([]float32, l.size())
	for i := range l.Count() {
		l.layer(values, i).fill(operand{parameters[l.Offset(i):], l.Sizes[i+1], 1}, l.Sizes[i]+1, l.Sizes[i+1])
	}
	return values
}

// appendUnpacked undoes pack.
func (l layout) appendUnpacked(parameters, values []float32) []float32 {
	l.eachRun(values, func(_ int, run []float32) { parameters = append(parameters, run...) })
	return parameters
}

// eachRun visits packed values in the order of the unpacked parameters. A run is contiguous in both layouts, and first is its unpacked
// index.
func (l layout) eachRun(values []float32, use func(first int, run []float32)) {
	first := 0
	for i := range l.Count() {
		layer := l.layer(values, i)
		for row := range l.Sizes[i] + 1 {
			for col := 0; col < l.Sizes[i+1]; col += panelWidth {
				run := layer.from(row, col).values[:min(panelWidth, l.Sizes[i+1]-col)]
				use(first, run)
				first += len(run)
			}
		}
	}
}

// newActivations allocates every layer's outputs for a block of rows.
func (l layout) newActivations(rows int) (activations []panels) {
	for _, size := range l.Sizes[1:] {
		activations = append(activations, newRowMajor(rows, size))
	}
	return activations
}

// forward fills outputs for a block of rows, and returns the last layer's sums.
func (l layout) forward(weights []float32, x operand, rows int, outputs []panels) panels {
	for i, y := range outputs {
		w := l.layer(weights, i)
		multiply(y, w.repeated(l.Sizes[i]), x, w, rows, l.Sizes[i+1], l.Sizes[i])
		if i < l.Count()-1 {
			activate(l.Activation, y.head(rows))
		}
		x = y.operand()
	}
	return outputs[l.Count()-1]
}

func (l layout) outputRow(sums panels, i int) []float32 {
	return sums.values[i*sums.row:][:l.Outputs()]
}

// activateOutputs turns sums into sigmoids, or into softmax's numerators. It calls shifted with each row after subtracting its maximum.
func (l layout) activateOutputs(sums panels, rows int, shifted func(i int, row []float32)) {
	if l.Squared {
		simd.Sigmoid(sums.head(rows))
		return
	}
	for i := range rows {
		row := l.outputRow(sums, i)
		most := row[0]
		for _, v := range row {
			if v > most {
				most = v
			}
		}
		for k := range row {
			row[k] -= most
		}
		shifted(i, row)
	}
	simd.Decay(sums.head(rows))
}

func sum(values []float32) (total float32) {
	for _, v := range values {
		total += v
	}
	return total
}

type mlp struct {
	layout
	clock       *kernel.Clock
	nets        [][]float32
	activations sync.Pool
}

func (b backend) NewMLP(layers kernel.Layers, weights []float32) (kernel.MLP, error) {
	if isNarrow(layers) {
		return narrowMLP{&vision{clock: b.clock, PixelNets: kernel.PixelNets{Layers: layers, Weights: slices.Clone(weights)}}}, nil
	}
	m := &mlp{clock: b.clock, layout: newLayout(layers)}
	for one := range slices.Chunk(weights, layers.Parameters()) {
		m.nets = append(m.nets, m.pack(one))
	}
	m.activations.New = func() any { return new(m.newActivations(blockRows)) }
	return m, nil
}

func (m *mlp) Share() func() kernel.MLP { return func() kernel.MLP { return m } }

func (m *mlp) Predict(ctx context.Context, patterns kernel.Input[float32], probabilities []float32, _ *kernel.Pending) error {
	defer m.clock.Computing()()
	blocks, cost := ceilDiv(len(patterns.Values)/kernel.Stride(m.Features()), blockRows), blockRows*len(m.nets)*m.size()/16
	if !parallel.Small(blocks, cost) {
		return parallel.For(ctx, blocks, cost, func(from, to int) { m.predictBlocks(patterns.Values, probabilities, from, to) })
	}
	m.predictBlocks(patterns.Values, probabilities, 0, blocks)
	return ctx.Err()
}

func (m *mlp) predictBlocks(patterns, probabilities []float32, from, to int) {
	stride, classes := kernel.Stride(m.Features()), m.Results()
	count, activations := len(patterns)/stride, m.activations.Get().(*[]panels)
	defer m.activations.Put(activations)
	for first := from * blockRows; first < min(count, to*blockRows); first += blockRows {
		rows := min(blockRows, count-first)
		votes := probabilities[first*classes:][:rows*classes]
		clear(votes)
		for _, weights := range m.nets {
			m.vote(m.forward(weights, operand{patterns[first*stride:], stride, 1}, rows, *activations), votes)
		}
	}
}

// vote adds one net's share of the results.
func (m *mlp) vote(sums panels, votes []float32) {
	classes, share := m.Results(), 1/float32(len(m.nets))
	if m.Linear {
		for i := range len(votes) / classes {
			for k, z := range m.outputRow(sums, i) {
				votes[i*classes+k] += share * z
			}
		}
		return
	}
	m.activateOutputs(sums, len(votes)/classes, func(int, []float32) {})
	for i := range len(votes) / classes {
		z, p := m.outputRow(sums, i), votes[i*classes:][:classes]
		if len(z) == 1 {
			p[0], p[1] = p[0]+share*(1-z[0]), p[1]+share*z[0]
			continue
		}
		gain := share / sum(z)
		for k, v := range z {
			p[k] += gain * v
		}
	}
}

func (*mlp) Close() {}
