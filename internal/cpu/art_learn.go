package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// artLearner learns one pattern after another. Once there are many categories, it first finds the winners of a whole block of patterns
// on all cores, against frozen weights. It then learns them in order, and rescores only the categories that have changed since.
type artLearner struct {
	*art
	clock     *kernel.Clock
	boxes     kernel.Boxes
	scratch   *searchScratch
	frozen    []kernel.Match
	changed   []int32
	recent    *art // the changed categories' boxes
	leastNorm int32
}

const block, longSearch = 128, 1 << 16

func (b backend) NewARTLearner(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTLearner, error) {
	all := newART(config, boxes)
	return &artLearner{
		art: all, scratch: all.newScratch(), boxes: boxes.Clone(), frozen: make([]kernel.Match, block), recent: newART(config, kernel.Boxes{}),
		clock: b.clock, leastNorm: slices.Min(append([]int32{math.MaxInt32}, all.norms...)),
	}, nil
}

func (l *artLearner) Boxes() (kernel.Boxes, error) { return l.boxes.Clone(), nil }

func (l *artLearner) Learn(ctx context.Context, patterns kernel.Input[int32], labels, winners []int32) error {
	defer l.clock.Computing()()
	for first := 0; first < len(winners) && ctx.Err() == nil; first += block {
		frozen := l.frozen[:min(block, len(winners)-first)]
		scoredAhead := len(l.norms) > 2*block && len(l.norms)*l.stride > longSearch
		l.changed, l.recent.norms = l.changed[:0], l.recent.norms[:0]
		if scoredAhead {
			if err := l.classify(ctx, patterns.Values[first*l.stride:], frozen); err != nil {
				return err
			}
		}
		for i, match := range frozen {
			x, label := l.pattern(patterns.Values, first+i), int32(0)
			if scoredAhead && !slices.Contains(l.changed, match.Category) {
				for _, m := range l.recent.resonant(l.scratch, x, l.config.MaxSpan) {
					match = l.better(match, kernel.Match{Category: l.changed[m.Category], Span: m.Span})
				}
			} else {
				match = l.search(l.scratch, x, l.config.MaxSpan)
			}
			if labels != nil {
				label = labels[first+i]
				for match.Category >= 0 && l.boxes.Labels[match.Category] != label && ctx.Err() == nil {
					match = l.search(l.scratch, x, match.Span-1)
				}
			}
			j, changed := l.learn(x, match, label)
			winners[first+i] = j
			if changed {
				l.updateSearchCopies(j, scoredAhead)
			}
		}
	}
	return ctx.Err()
}

// Search begins with a small span, which few categories pass, and widens it. Once there is a winner, its choice bounds the span that a
// better category can have.
func (l *artLearner) Search(ctx context.Context, patterns []int32, maxSpan int32, matches []kernel.Match) error {
	inputNorm := int64(l.config.InputNorm())
	for i := 0; i < len(matches) && ctx.Err() == nil; i++ {
		for searched, bound := int64(-1), int64(min(maxSpan, l.config.MaxSpan)); bound > searched; bound = min(bound, int64(maxSpan)) {
			match := l.search(l.scratch, l.pattern(patterns, i), int32(bound))
			matches[i], searched, bound = match, bound, bound+bound/2+inputNorm/64+1
			if match.Category >= 0 {
				bound = inputNorm - (inputNorm-int64(match.Span))*int64(l.leastNorm)/int64(l.norms[match.Category])
			}
		}
	}
	return ctx.Err()
}

// updateSearchCopies copies a box that has changed to where searches read it.
func (l *artLearner) updateSearchCopies(j int32, scoredAhead bool) {
	low, high := l.boxes.Corners(int(j), l.stride)
	l.set(int(j), low, high)
	l.leastNorm = min(l.leastNorm, l.norms[j])
	if scoredAhead {
		if !slices.Contains(l.changed, j) {
			l.changed = append(l.changed, j)
		}
		l.recent.set(slices.Index(l.changed, j), low, high)
	}
}

// learn grows the winner's box or creates one, and returns its index.
func (l *artLearner) learn(x []int32, match kernel.Match, label int32) (_ int32, changed bool) {
	j := match.Category
	if j < 0 {
		if len(l.norms) >= l.config.MaxCategories {
			return -1, false
		}
		l.boxes.Append(x, x, label)
		return int32(len(l.norms)), true
	}
	if match.Span == l.config.Alpha+l.config.InputNorm()-l.norms[j] { // the pattern is inside
		return j, false
	}
	timesBeta := func(distance int32) int32 {
		return int32((uint64(max(distance, 0))*uint64(l.config.Beta) + kernel.FullRate/2) / kernel.FullRate)
	}
	low, high := l.boxes.Corners(int(j), l.stride)
	growth := int32(0)
	for i, v := range x {
		down, up := timesBeta(low[i]-v), timesBeta(v-high[i])
		low[i], high[i], growth = low[i]-down, high[i]+up, growth+down+up
	}
	return j, growth > 0
}
