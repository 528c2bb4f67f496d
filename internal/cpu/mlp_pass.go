package cpu

import "math"

// pass is one worker's scratch space for taking blocks of examples through a net and back.
type pass struct {
	layout
	stride          int
	outputs, deltas []panels
	staged          []float32
	targetSums      []float32
}

func (l layout) newPass(rows int) *pass {
	stride := l.ExampleStride()
	return &pass{l, stride, l.newActivations(rows), l.newActivations(rows), make([]float32, rows*stride), make([]float32, rows)}
}

// block returns the examples order[first:first+count] contiguously. A nil order is the examples' own.
func (p *pass) block(examples []float32, order []int32, first, count int) []float32 {
	if order == nil {
		return examples[first*p.stride:][:count*p.stride]
	}
	for i, row := range order[first:][:count] {
		copy(p.staged[i*p.stride:][:p.stride], examples[int(row)*p.stride:])
	}
	return p.staged[:count*p.stride]
}

// computeLoss runs a block forward and returns its summed loss. It sets the last layer's deltas, multiplied by scale.
func (p *pass) computeLoss(weights, block []float32, scale float32) (loss float64) {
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

// backward must follow computeLoss. It adds the block's gradient to gradient, or replaces that if overwrite is set.
func (p *pass) backward(transposes []panels, block, gradient []float32, overwrite bool) {
	rows := len(block) / p.stride
	for i := p.Count() - 1; i >= 0; i-- {
		inputs, outputs, x := p.Sizes[i], p.Sizes[i+1], operand{block, p.stride, 1}
		if i > 0 {
			x = p.outputs[i-1].operand()
			multiply(p.deltas[i-1], zeros, p.deltas[i].operand(), transposes[i], rows, inputs, outputs)
			timesSlope(p.Activation, p.deltas[i-1].head(rows), p.outputs[i-1].head(rows))
		}
		weights := p.layer(gradient, i)
		biases := weights.from(inputs, 0)
		weightsBefore, biasesBefore := weights, biases
		if overwrite {
			weightsBefore, biasesBefore = zeros, zeros
		}
		multiply(weights, weightsBefore, x.transposed(), p.deltas[i], inputs, outputs, rows)
		multiply(biases, biasesBefore, ones, p.deltas[i], 1, outputs, rows)
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
