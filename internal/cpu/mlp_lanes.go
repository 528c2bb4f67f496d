package cpu

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// laneTrainer trains tiny nets side by side, one in each vector lane. A group of tileRows nets takes one row at a time. Each parameter
// or value is stored as a cell, which is tileRows numbers, one for each net of the group.
type laneTrainer struct {
	kernel.MLPTraining
	clock            *kernel.Clock
	examples, decays []float32
	groups           []learner
	kept             []float32
	steps            int
}

// lanesAreFaster compares the two trainers by a rough count of cycles for one row. It ignores the number of cores, so that every
// machine makes the same choice and gets the same result.
func lanesAreFaster(t kernel.MLPTraining) bool {
	const mostParameters = 512 // so that a group stays in the cache
	inLanes, byMatrices := ceilDiv(t.Nets, tileRows)*(35*t.Parameters()+300), t.Nets*(newLayout(t.Layers).size()/4+60+1500/t.Batch)
	return t.Parameters() <= mostParameters && inLanes < byMatrices
}

func (b backend) newLaneTrainer(training kernel.MLPTraining, examples []float32, state kernel.MLPState) *laneTrainer {
	size := training.Parameters()
	t := &laneTrainer{clock: b.clock, MLPTraining: training, examples: examples, decays: make([]float32, size*tileRows), kept: make([]float32, len(state.Weights)), steps: state.Steps}
	simd.Spread(t.decays, training.Decays())
	for first := 0; first < t.Nets; first += tileRows {
		interleaved := func(plane []float32) []float32 {
			group := tiles{values: make([]float32, size*tileRows), features: size}
			for lane := range min(tileRows, t.Nets-first) {
				group.set(lane, plane[(first+lane)*size:])
			}
			return group.values
		}
		t.groups = append(t.groups, learner{interleaved(state.Weights), interleaved(state.A), interleaved(state.B)})
	}
	return t
}

// lanePass is one worker's scratch space for taking a row through a group and back.
type lanePass struct {
	kernel.Layers
	offsets          []int       // of each layer's parameters
	values, deltas   [][]float32 // of each layer; the values end with a cell of ones, for the biases
	gradient, losses []float32
	weighted         []float32 // a cell of residuals, times half the weight
}

func (t *laneTrainer) newPass() *lanePass {
	p := &lanePass{Layers: t.Layers, gradient: make([]float32, t.Parameters()*tileRows), losses: make([]float32, tileRows), weighted: make([]float32, tileRows)}
	for i, size := range t.Sizes {
		p.values, p.deltas = append(p.values, withOnes(size)), append(p.deltas, make([]float32, size*tileRows))
		p.offsets = append(p.offsets, t.Offset(i)*tileRows)
	}
	return p
}

// computeLoss runs a row forward and adds its loss to p.losses. It sets the last layer's deltas, multiplied by scale.
func (p *lanePass) computeLoss(weights, example []float32, scale float32) {
	last, features := len(p.Sizes)-1, p.Sizes[0]
	simd.Spread(p.values[0], example[:features])
	for i := 1; i < last; i++ {
		y := p.values[i][:len(p.deltas[i])]
		simd.LaneDots(y, p.values[i-1], weights[p.offsets[i-1]:], 1, p.Sizes[i])
		activate(p.Activation, y)
	}
	z, outputs, class, weight := p.deltas[last], p.Sizes[last], int(example[features]), example[features+1]
	simd.LaneDots(z, p.values[last-1], weights[p.offsets[last-1]:], 1, outputs)
	if p.Linear {
		for k, target := range p.Targets(example) {
			residuals := z[k*tileRows:][:tileRows]
			simd.Affine(residuals, 1, -target)
			copy(p.weighted, residuals)
			simd.Affine(p.weighted, weight/2, 0)
			simd.AddProduct(p.losses, p.weighted, residuals)
		}
		simd.Affine(z, weight*scale, 0)
		return
	}
	if !p.Squared {
		simd.LaneSoftmax(z, p.losses, class, weight)
		simd.Affine(z[class*tileRows:][:tileRows], 1, -1)
		simd.Affine(z, weight*scale, 0)
		return
	}
	simd.Sigmoid(z)
	for k := range outputs {
		target := float32(0)
		if k == class-(max(2, outputs)-outputs) {
			target = 1
		}
		simd.SquaredError(z[k*tileRows:][:tileRows], p.losses, target, weight, weight*scale)
	}
}

// backward adds the row's gradient to sums. For plain SGD, sums is the weights themselves.
func (p *lanePass) backward(weights, sums []float32) {
	for i := len(p.Sizes) - 2; i >= 0; i-- {
		if i > 0 {
			simd.LaneDots(p.deltas[i], p.deltas[i+1], weights[p.offsets[i]:], p.Sizes[i+1], 1)
			timesSlope(p.Activation, p.deltas[i], p.values[i])
		}
		simd.LaneOuter(sums[p.offsets[i]:], p.values[i], p.deltas[i+1])
	}
}

// present calls begin for each group, and then the function that it returns for each of count rows. It sets each net's mean loss.
func (t *laneTrainer) present(ctx context.Context, count int, losses []float64, begin func(*lanePass, learner) (work func(i int))) error {
	const run = 1024 // rows whose losses are summed in float32
	clear(losses)
	return parallel.With(ctx, len(t.groups), limits.Product(count, t.Parameters(), tileRows), t.newPass, func(p *lanePass, group int) {
		work := begin(p, t.groups[group])
		for first := 0; first < count && ctx.Err() == nil; first += run {
			clear(p.losses)
			for i := first; i < min(count, first+run); i++ {
				work(i)
			}
			for net := group * tileRows; net < min(t.Nets, (group+1)*tileRows); net++ {
				losses[net] += float64(p.losses[net%tileRows]) / float64(count)
			}
		}
	})
}

func (t *laneTrainer) Learn(ctx context.Context, epochs int, order []int32, losses []float64) error {
	defer t.clock.Computing()()
	stride, rates := t.ExampleStride(), make([]float32, epochs*t.StepsPerEpoch())
	for step := range rates {
		rates[step] = float32(t.RateAt(t.steps + step))
	}
	t.steps += len(rates)
	inPlace := t.Batch == 1 && t.Optimizer == kernel.SGD && t.Momentum == 0 && t.L2 == 0 // each row is a step of its own
	return t.present(ctx, epochs*t.Rows, losses, func(p *lanePass, group learner) func(int) {
		place, start, step := 0, 0, 0
		return func(i int) {
			row, end := place, min(t.Rows, start+t.Batch)
			if order != nil {
				row = int(order[i])
			}
			if inPlace {
				p.computeLoss(group.weights, t.examples[row*stride:], -rates[step])
				p.backward(group.weights, group.weights)
			} else {
				p.computeLoss(group.weights, t.examples[row*stride:], 1/float32(end-start))
				p.backward(group.weights, p.gradient)
			}
			place++
			if place == end {
				if !inPlace {
					group.step(&t.MLPTraining, 0, p.gradient, t.decays, rates[step])
					clear(p.gradient)
				}
				step++
				if place == t.Rows {
					place = 0
				}
				start = place
			}
		}
	})
}

func (t *laneTrainer) Measure(ctx context.Context, first, count int, losses []float64) error {
	defer t.clock.Computing()()
	stride := t.ExampleStride()
	return t.present(ctx, count, losses, func(p *lanePass, group learner) func(int) {
		return func(i int) { p.computeLoss(group.weights, t.examples[(first+i)*stride:], 1) }
	})
}

// copyLane copies one net's lane of a group's plane to its place among all nets' parameters.
func (t *laneTrainer) copyLane(to, plane []float32, net int) {
	size := len(plane) / tileRows
	tiles{values: plane, features: size}.get(net%tileRows, to[net*size:])
}

func (t *laneTrainer) Keep(_ context.Context, chosen []bool) error {
	for net := range chosen {
		if chosen[net] {
			t.copyLane(t.kept, t.groups[net/tileRows].weights, net)
		}
	}
	return nil
}

func (t *laneTrainer) Kept() ([]float32, error) { return slices.Clone(t.kept), nil }

func (t *laneTrainer) State() (kernel.MLPState, error) {
	s := kernel.NewMLPState(len(t.kept), t.steps)
	for net := range t.Nets {
		group := t.groups[net/tileRows]
		t.copyLane(s.Weights, group.weights, net)
		t.copyLane(s.A, group.a, net)
		t.copyLane(s.B, group.b, net)
	}
	return s, nil
}

func (*laneTrainer) Close() {}
