package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
)

// With a small batch, writing each part's gradient to memory and reading it back would take as long as computing it. So the step is
// fused: the cores first divide the rows to find their deltas, and then divide the weights, and move each block of those while its
// gradient is in the first-level cache. The sums are taken in the same order as for a large batch.

// A block of weights has up to this many inputs and outputs.
const blockInputs, blockOutputs = 48, 4 * panelWidth

// blockGradients has room for a block's gradient, and for one part's.
type blockGradients struct {
	total, part [blockInputs * blockOutputs]float32
}

// cutWeights lists the blocks of every layer. Consecutive ones have the same outputs, and so read the same deltas.
func (l layout) cutWeights() (blocks []weightBlock) {
	for i := range l.Count() {
		whole := l.wholeLayer(i)
		for output := 0; output < whole.outputs; output += blockOutputs {
			for input := 0; input < whole.inputs; input += blockInputs {
				blocks = append(blocks, weightBlock{i, input, min(blockInputs, whole.inputs-input), output, min(blockOutputs, whole.outputs-output)})
			}
		}
	}
	return blocks
}

// learnSmallBatch takes a step on count rows, whose parts each fit one pass. It returns their summed loss. The caller sees any
// cancellation.
func (t *matrixTrainer) learnSmallBatch(ctx context.Context, over loop, net learner, sums *batchSums, order []int32, start, count int, rate float32) (loss float64) {
	parts := t.parts(count)
	for len(sums.passes) < parts {
		sums.passes = append(sums.passes, t.passes.New().(*pass))
	}
	t.transposeWeights(net, sums)
	if over(ctx, parts, limits.Product(count/parts, t.layout.size()), func(from, to int) {
		for part := from; part < to; part++ {
			p, first := sums.passes[part], parallel.Cut(count, part, parts)
			p.take(t.examples, order, start+first, parallel.Cut(count, part+1, parts)-first)
			sums.losses[part] = p.computeLoss(net.weights, 1/float32(count))
			p.propagate(sums.transposes)
		}
	}) != nil {
		return 0
	}
	_ = over(ctx, len(t.weightBlocks), count*(t.layout.size()/len(t.weightBlocks))/32, func(from, to int) {
		gradients := t.gradients.Get().(*blockGradients)
		defer t.gradients.Put(gradients)
		for _, b := range t.weightBlocks[from:to] {
			t.stepBlock(net, b, sums.passes[:parts], gradients, rate)
		}
	})
	for _, part := range sums.losses[:parts] {
		loss += part
	}
	return loss
}

func (t *matrixTrainer) stepBlock(net learner, b weightBlock, passes []*pass, g *blockGradients, rate float32) {
	total, panelSize := g.total[:packedSize(b.inputs, b.outputs)], b.inputs*panelWidth
	passes[0].addGradient(packed(total, b.inputs), b, true)
	for _, p := range passes[1:] {
		p.addGradient(packed(g.part[:], b.inputs), b, true)
		simd.Add(total, g.part[:])
	}
	layerPanel := (t.Sizes[b.layer] + 1) * panelWidth
	for panel := range len(total) / panelSize {
		first := t.layout.offsets[b.layer] + (b.firstOutput/panelWidth+panel)*layerPanel + b.firstInput*panelWidth
		net.step(&t.MLPTraining, first, total[panel*panelSize:][:panelSize], t.decays, rate)
	}
}
