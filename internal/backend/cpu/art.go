package cpu

import (
	"context"
	"math/bits"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/parallel"
	"github.com/vkann/vkann/internal/simd"
)

// art holds categories, for learning or for classifying.
type art struct {
	config kernel.ARTConfig
	stride int
	groups []int32 // the boxes, as simd.FirstResonant reads them
	norms  []int32 // α + |w|
}

const boxLanes = simd.BoxLanes

func newART(config kernel.ARTConfig, boxes kernel.Boxes) *art {
	a := &art{config: config, stride: config.Stride()}
	for j := range boxes.Len() {
		low, high := boxes.Corners(j, a.stride)
		a.set(j, low, high)
	}
	return a
}

// set replaces a box, or adds one after the last.
func (a *art) set(j int, low, high []int32) {
	size := 2 * boxLanes * a.stride
	if j == len(a.norms) {
		if a.norms = append(a.norms, 0); j%boxLanes == 0 {
			a.groups = append(a.groups[:j/boxLanes*size], make([]int32, size)...)
		}
	}
	a.norms[j] = a.config.Norm(low, high)
	for i, lane := 0, a.groups[j/boxLanes*size+j%boxLanes:]; i < len(low); i++ {
		lane[2*i*boxLanes], lane[(2*i+1)*boxLanes] = low[i], high[i]
	}
}

func (backend) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	return newART(config, boxes), nil
}

func (a *art) Close() {}

func (a *art) pattern(patterns []int32, i int) []int32 { return patterns[i*a.stride:][:a.stride] }

func (a *art) Classify(ctx context.Context, patterns []int32, matches []kernel.Match) error {
	defer kernel.Computing(ctx)()
	return a.classify(ctx, patterns, matches)
}

func (a *art) classify(ctx context.Context, patterns []int32, matches []kernel.Match) error {
	return parallel.For(ctx, len(matches), a.stride*len(a.norms)/4+16, func(from, to int) {
		spans := new([boxLanes]int32)
		for i := from; i < to; i++ {
			matches[i] = a.search(spans, a.pattern(patterns, i), a.config.MaxSpan)
		}
	})
}

// eachResonant passes on the categories whose span is at most maxSpan.
func (a *art) eachResonant(spans *[boxLanes]int32, x []int32, maxSpan int32, use func(kernel.Match)) {
	for first := 0; first < len(a.norms); first += boxLanes {
		skipped, lanes := simd.FirstResonant(spans, x, a.groups[2*first*a.stride:], maxSpan)
		for first += skipped * boxLanes; lanes != 0; lanes &= lanes - 1 {
			if lane := bits.TrailingZeros(uint(lanes)); first+lane < len(a.norms) {
				use(kernel.Match{Category: int32(first + lane), Span: spans[lane]})
			}
		}
	}
}

// search finds the winner among them.
func (a *art) search(spans *[boxLanes]int32, x []int32, maxSpan int32) kernel.Match {
	best := kernel.NoMatch
	a.eachResonant(spans, x, maxSpan, func(match kernel.Match) { best = a.better(best, match) })
	return best
}

// better picks the higher choice, and on a tie the older category. Only p may be NoMatch.
func (a *art) better(p, q kernel.Match) kernel.Match {
	if p.Category < 0 {
		return q
	}
	inputNorm := a.config.InputNorm()
	left := int64(inputNorm-p.Span) * int64(a.norms[q.Category])
	right := int64(inputNorm-q.Span) * int64(a.norms[p.Category])
	if left > right || left == right && p.Category < q.Category {
		return p
	}
	return q
}
