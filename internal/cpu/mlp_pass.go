package cpu

import (
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// pass is one worker's scratch space for taking blocks of examples through a net and back.
type pass struct {
	layout
	stride          int
	outputs, deltas []panels
	block           []float32 // the examples, which may be in staged
	staged          []float32
	targetSums      []float32
}

func (l layout) newPass(rows int) *pass {
	stride := l.ExampleStride()
	return &pass{layout: l, stride: stride, outputs: l.newActivations(rows), deltas: l.newActivations(rows), staged: make([]float32, rows*stride), targetSums: make([]float32, rows)}
}

// take makes the examples order[first:first+count] the pass's block. A nil order is the examples' own.
func (p *pass) take(examples kernel.Input[float32], order []int32, first, count int) {
	if order == nil {
		p.block = examples.Range(first, count, p.stride, &p.staged)
		return
	}
	p.block = p.staged[:count*p.stride]
	if examples.Source != nil {
		examples.Source.FillListed(p.block, order[first:][:count])
		return
	}
	for i, row := range order[first:][:count] {
		copy(p.block[i*p.stride:][:p.stride], examples.Values[int(row)*p.stride:])
	}
}

// computeLoss runs the block forward and returns its summed loss. It sets the last layer's deltas, multiplied by scale.
func (p *pass) computeLoss(weights []float32, scale float32) (loss float64) {
	block := p.block
	rows, features := len(block)/p.stride, p.Features()
	sums := p.forward(weights, operand{block, p.stride, 1}, rows, p.outputs)
	if p.Linear {
		return p.linearLoss(sums, block, scale)
	}
	p.activateOutputs(sums, rows, func(i int, row []float32) { p.targetSums[i] = row[int(block[i*p.stride+features])] })
	for i := range rows {
		z, delta := p.outputRow(sums, i), p.outputRow(p.deltas[p.Count()-1], i)
		target, weight := int(block[i*p.stride+features])-(p.Classes()-len(z)), block[i*p.stride+features+1]
		gain, squares := float32(1), float32(0)
		if !p.Squared {
			total := sum(z)
			gain, loss = 1/total, loss+float64(weight)*(math.Log(float64(total))-float64(p.targetSums[i]))
		}
		for k, v := range z {
			residual := v * gain
			if k == target {
				residual--
			}
			if p.Squared {
				squares, residual = squares+residual*residual, residual*v*(1-v)
			}
			delta[k] = residual * weight * scale
			if abs(delta[k]) < 1e-25 { // products would be denormal, and slow
				delta[k] = 0
			}
		}
		loss += float64(weight * squares / 2)
	}
	return loss
}

func (p *pass) linearLoss(sums panels, block []float32, scale float32) (loss float64) {
	for i := range len(block) / p.stride {
		example, z, delta := block[i*p.stride:], p.outputRow(sums, i), p.outputRow(p.deltas[p.Count()-1], i)
		weight, squares := example[p.Features()+1], float32(0)
		for k, target := range p.Targets(example) {
			residual := z[k] - target
			squares, delta[k] = squares+residual*residual, residual*weight*scale
		}
		loss += float64(weight * squares / 2)
	}
	return loss
}

// propagate must follow computeLoss. It sets the deltas of the hidden layers.
func (p *pass) propagate(transposes []panels) {
	rows := len(p.block) / p.stride
	for i := p.Count() - 1; i > 0; i-- {
		multiply(p.deltas[i-1], zeros, p.deltas[i].operand(), transposes[i], rows, p.Sizes[i], p.Sizes[i+1])
		timesSlope(p.Activation, p.deltas[i-1].head(rows), p.outputs[i-1].head(rows))
	}
}

// weightBlock is some of a layer's parameters: those from a range of its inputs to a range of its outputs, which starts on a panel.
// The biases count as the last input's.
type weightBlock struct{ layer, firstInput, inputs, firstOutput, outputs int }

func (l layout) wholeLayer(i int) weightBlock {
	return weightBlock{layer: i, inputs: l.Sizes[i] + 1, outputs: l.Sizes[i+1]}
}

// addGradient must follow propagate. It adds the examples' gradient for a block of weights to gradient, or replaces that if
// overwrite is set.
func (p *pass) addGradient(gradient panels, b weightBlock, overwrite bool) {
	rows, x, deltas := len(p.block)/p.stride, operand{p.block, p.stride, 1}, p.deltas[b.layer].from(0, b.firstOutput)
	if b.layer > 0 {
		x = p.outputs[b.layer-1].operand()
	}
	add := func(to panels, inputs operand, count int) {
		before := to
		if overwrite {
			before = zeros
		}
		multiply(to, before, inputs, deltas, count, b.outputs, rows)
	}
	weights := min(b.inputs, p.Sizes[b.layer]-b.firstInput)
	if weights > 0 {
		add(gradient, operand{x.values[b.firstInput:], 1, x.row}, weights)
	}
	if weights < b.inputs {
		add(gradient.from(weights, 0), ones, 1)
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
