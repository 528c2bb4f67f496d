package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/parallel"
)

// art holds categories, for learning or for classifying.
type art struct {
	config kernel.ARTConfig
	stride int
	boxes  kernel.Boxes
	norms  []int32 // α + |w|
}

func newART(config kernel.ARTConfig, boxes kernel.Boxes) *art {
	a := &art{config: config, stride: config.Stride(), boxes: boxes, norms: make([]int32, boxes.Len())}
	for j := range a.norms {
		a.norms[j] = config.Norm(boxes.Corners(j, a.stride))
	}
	return a
}

func (backend) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	return newART(config, boxes), nil
}

func (a *art) Close() {}

func (a *art) pattern(patterns []int32, i int) []int32 { return patterns[i*a.stride:][:a.stride] }

func (a *art) Classify(ctx context.Context, patterns []int32, matches []kernel.Match) error {
	return parallel.For(ctx, len(matches), a.stride*len(a.norms), func(from, to int) {
		for i := from; i < to; i++ {
			matches[i] = a.search(a.pattern(patterns, i), a.config.MaxSpan)
		}
	})
}

// search finds the winner among the categories whose span is at most maxSpan.
func (a *art) search(x []int32, maxSpan int32) kernel.Match {
	best := kernel.NoMatch
	for j := 0; j < len(a.norms); j++ {
		skipped, span := firstResonant(x, a.boxes.Low[j*a.stride:], a.boxes.High[j*a.stride:], maxSpan)
		if j += skipped; j < len(a.norms) {
			best = a.better(best, kernel.Match{Category: int32(j), Span: span})
		}
	}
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

// firstResonant returns the index and span of the first box whose span is at most
// maxSpan, or the number of boxes. Most boxes fail within a few features.
func firstResonant(x, low, high []int32, maxSpan int32) (index int, span int32) {
	for at := 0; at < len(low); at, index = at+len(x), index+1 {
		span = 0
		for i := 0; i < len(x) && span <= maxSpan; i += 4 {
			a, l, h := (*[4]int32)(x[i:]), (*[4]int32)(low[at+i:]), (*[4]int32)(high[at+i:])
			span += max(a[0], h[0]) - min(a[0], l[0]) + max(a[1], h[1]) - min(a[1], l[1]) +
				max(a[2], h[2]) - min(a[2], l[2]) + max(a[3], h[3]) - min(a[3], l[3])
		}
		if span <= maxSpan {
			break
		}
	}
	return index, span
}
