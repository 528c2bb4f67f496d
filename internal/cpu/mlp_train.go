package cpu

import (
	"context"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// learner holds the weights and the optimizer's state, in any layout.
type learner struct{ weights, a, b []float32 }

// step applies a gradient, which it may change, to the values from first on.
func (l learner) step(t *kernel.MLPTraining, first int, gradient, decays []float32, rate float32) {
	weights := l.weights[first:][:len(gradient)]
	if t.L2 != 0 {
		simd.AddProduct(gradient, decays[first:], weights)
	}
	switch {
	case t.Optimizer == kernel.Adam:
		simd.Adam(weights, gradient, l.a[first:], l.b[first:], rate)
	case t.Optimizer == kernel.RPROP:
		simd.RPROP(weights, gradient, l.a[first:], l.b[first:])
	case t.Momentum != 0 && t.Optimizer == kernel.Nesterov:
		simd.Momentum(weights, gradient, l.a[first:], rate*float32(t.Momentum), float32(t.Momentum))
		simd.Descend(weights, gradient, rate)
	case t.Momentum != 0:
		simd.Momentum(weights, gradient, l.a[first:], rate, float32(t.Momentum))
	default:
		simd.Descend(weights, gradient, rate)
	}
}

// matrixTrainer trains by matrix products over blocks of rows. The cores divide the nets among them or, if there are few nets, the
// parts of a batch. The parts depend only on the batch's size, so the results do not depend on the number of cores.
type matrixTrainer struct {
	kernel.MLPTraining
	clock                   *kernel.Clock
	layout                  layout
	examples                kernel.Input[float32]
	decays                  []float32
	nets                    []learner
	kept                    [][]float32
	steps                   int
	passes, sums, gradients sync.Pool
	weightBlocks            []weightBlock
}

// batchSums is what one net needs during a batch.
type batchSums struct {
	// A small batch keeps each part's pass, and a large one each part's gradient. They are made when they are first needed.
	passes     []*pass
	gradients  [][]float32
	losses     []float64
	transposes []panels // of each layer's weights but the first's
}

// passRows is the most rows in a block.
const passRows = 192

func (b backend) NewMLPTrainer(training kernel.MLPTraining, examples kernel.Input[float32], state kernel.MLPState) (kernel.MLPTrainer, error) {
	if training.Scheme == kernel.PerInvocation || training.Scheme == kernel.AnyScheme && lanesAreFaster(training) {
		return b.newLaneTrainer(training, examples.All(training.ExampleStride()), state), nil
	}
	t := b.newMatrixTrainer(training, state, examples.Len(training.ExampleStride()))
	t.examples = examples
	return t, nil
}

func (b backend) newMatrixTrainer(training kernel.MLPTraining, state kernel.MLPState, mostRows int) *matrixTrainer {
	l := newLayout(training.Layers)
	t := &matrixTrainer{clock: b.clock, MLPTraining: training, layout: l, decays: l.pack(training.Decays()), steps: state.Steps}
	for first := 0; first < len(state.Weights); first += l.Parameters() {
		t.nets = append(t.nets, learner{l.pack(state.Weights[first:]), l.pack(state.A[first:]), l.pack(state.B[first:])})
	}
	t.kept = slices.Repeat([][]float32{make([]float32, l.size())}, t.Nets)
	t.passes.New = func() any { return l.newPass(min(passRows, mostRows)) }
	t.gradients.New = func() any { return new(blockGradients) }
	t.weightBlocks = l.cutWeights()
	t.sums.New = func() any { return t.newSums() }
	return t
}

// parts is the number of parts that a batch is cut into. It is a power of two, which divides evenly among most machines' cores.
func (t *matrixTrainer) parts(rows int) int {
	const most, leastRows, leastWork = 16, 64, 1 << 20
	return 1 << (bits.Len(uint(max(1, min(most, rows/leastRows, limits.Product(rows, t.layout.size())/leastWork)))) - 1)
}

func (t *matrixTrainer) newSums() *batchSums {
	s := &batchSums{losses: make([]float64, t.parts(t.Batch)), transposes: make([]panels, t.Count())}
	for i := 1; i < t.Count(); i++ {
		s.transposes[i] = packed(make([]float32, packedSize(t.Sizes[i+1], t.Sizes[i])), t.Sizes[i+1])
	}
	return s
}

// loop is parallel.For, or a serial loop with its signature.
type loop func(ctx context.Context, n, itemCost int, work func(from, to int)) error

func serially(ctx context.Context, n, _ int, work func(from, to int)) error {
	work(0, n)
	return ctx.Err()
}

// eachNet calls work for each net. Either this loop is parallel, or the inner loop that it passes to work is.
func (t *matrixTrainer) eachNet(ctx context.Context, rows int, work func(net int, inner loop)) error {
	outer, inner := loop(parallel.For), loop(serially)
	if t.Nets < min(runtime.GOMAXPROCS(0), t.parts(rows)) {
		outer, inner = inner, outer
	}
	return outer(ctx, t.Nets, limits.Product(rows, t.layout.size()), func(from, to int) {
		for net := from; net < to; net++ {
			work(net, inner)
		}
	})
}

// eachBlock cuts count rows into len(losses) parts, and each part into blocks. It returns the sum of what work returns for them.
func (t *matrixTrainer) eachBlock(ctx context.Context, over loop, count int, losses []float64, work func(p *pass, part, first, rows int, overwrite bool) float64) (total float64) {
	_ = over(ctx, len(losses), limits.Product(count/len(losses), t.layout.size()), func(from, to int) { // the caller sees any cancellation
		p := t.passes.Get().(*pass)
		defer t.passes.Put(p)
		for part := from; part < to; part++ {
			start, end := parallel.Cut(count, part, len(losses)), parallel.Cut(count, part+1, len(losses))
			losses[part] = 0
			for first := start; first < end && ctx.Err() == nil; first += passRows {
				losses[part] += work(p, part, first, min(passRows, end-first), first == start)
			}
		}
	})
	for _, loss := range losses {
		total += loss
	}
	return total
}

func (t *matrixTrainer) Learn(ctx context.Context, epochs int, order []int32, losses []float64) error {
	defer t.clock.Computing()()
	clear(losses)
	err := t.eachNet(ctx, t.Batch, func(net int, inner loop) {
		sums := t.sums.Get().(*batchSums)
		defer t.sums.Put(sums)
		for step := 0; step < epochs*t.StepsPerEpoch() && ctx.Err() == nil; step++ {
			rows, first := order, step%t.StepsPerEpoch()*t.Batch
			if order != nil {
				rows = order[step/t.StepsPerEpoch()*t.Rows:]
			}
			losses[net] += t.learnBatch(ctx, inner, t.nets[net], sums, rows, first, t.steps+step) / float64(epochs*t.Rows)
		}
	})
	t.steps += epochs * t.StepsPerEpoch()
	return err
}

// transposeWeights readies sums for taking deltas back through a net.
func (t *matrixTrainer) transposeWeights(net learner, sums *batchSums) {
	for i := 1; i < t.Count(); i++ {
		weights, transpose := t.layout.layer(net.weights, i), sums.transposes[i]
		for output := 0; output < t.Sizes[i+1]; output += panelWidth {
			run := operand{weights.from(0, output).values, 1, panelWidth}
			transpose.from(output, 0).fill(run, min(panelWidth, t.Sizes[i+1]-output), t.Sizes[i])
		}
	}
}

// backward puts each part's gradient, multiplied by scale, in sums.gradients. It returns the summed loss of the count rows.
func (t *matrixTrainer) backward(ctx context.Context, over loop, net learner, sums *batchSums, order []int32, start, count int, scale float32) float64 {
	for len(sums.gradients) < t.parts(count) {
		sums.gradients = append(sums.gradients, make([]float32, t.layout.size()))
	}
	t.transposeWeights(net, sums)
	return t.eachBlock(ctx, over, count, sums.losses[:t.parts(count)], func(p *pass, part, first, rows int, overwrite bool) float64 {
		p.take(t.examples, order, start+first, rows)
		loss := p.computeLoss(net.weights, scale)
		p.propagate(sums.transposes)
		for i := range t.Count() {
			p.addGradient(t.layout.layer(sums.gradients[part], i), t.layout.wholeLayer(i), overwrite)
		}
		return loss
	})
}

func (t *matrixTrainer) learnBatch(ctx context.Context, over loop, net learner, sums *batchSums, order []int32, start, step int) float64 {
	count := min(t.Batch, t.Rows-start)
	if count <= passRows*t.parts(count) {
		return t.learnSmallBatch(ctx, over, net, sums, order, start, count, float32(t.RateAt(step)))
	}
	loss, parts, rate := t.backward(ctx, over, net, sums, order, start, count, 1/float32(count)), t.parts(count), float32(t.RateAt(step))
	_ = over(ctx, t.layout.size(), 2*parts, func(from, to int) { // the caller sees any cancellation
		gradient := sums.gradients[0][from:to]
		for _, other := range sums.gradients[1:parts] {
			simd.Add(gradient, other[from:])
		}
		net.step(&t.MLPTraining, from, gradient, t.decays, rate)
	})
	return loss
}

func (t *matrixTrainer) Measure(ctx context.Context, start, count int, losses []float64) error {
	defer t.clock.Computing()()
	return t.eachNet(ctx, count, func(net int, inner loop) {
		losses[net] = t.eachBlock(ctx, inner, count, make([]float64, t.parts(count)), func(p *pass, _, first, rows int, _ bool) float64 {
			p.take(t.examples, nil, start+first, rows)
			return p.computeLoss(t.nets[net].weights, 1)
		}) / float64(count)
	})
}

func (t *matrixTrainer) Keep(_ context.Context, chosen []bool) error {
	for k, net := range t.nets {
		if chosen[k] {
			t.kept[k] = slices.Clone(net.weights)
		}
	}
	return nil
}

func (t *matrixTrainer) Kept() (weights []float32, _ error) {
	for _, kept := range t.kept {
		weights = t.layout.appendUnpacked(weights, kept)
	}
	return weights, nil
}

func (t *matrixTrainer) State() (kernel.MLPState, error) {
	s, l := kernel.MLPState{Steps: t.steps}, t.layout
	for _, net := range t.nets {
		s.Weights, s.A, s.B = l.appendUnpacked(s.Weights, net.weights), l.appendUnpacked(s.A, net.a), l.appendUnpacked(s.B, net.b)
	}
	return s, nil
}

func (*matrixTrainer) Close() {}
