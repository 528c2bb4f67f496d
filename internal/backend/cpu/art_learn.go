package cpu

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// artLearner scores a block of patterns on all cores against frozen weights, then
// learns them in order, rescoring only the categories that have changed since.
type artLearner struct {
	*art
	frozen  []kernel.Match
	changed []int32
}

const minBlock, maxBlock = 16, 4096

func (backend) NewARTLearner(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTLearner, error) {
	return &artLearner{art: newART(config, boxes.Clone()), frozen: make([]kernel.Match, maxBlock)}, nil
}

func (l *artLearner) Boxes() (kernel.Boxes, error) { return l.boxes.Clone(), nil }

func (l *artLearner) Learn(ctx context.Context, patterns, labels, winners []int32) error {
	for first, block := 0, minBlock; first < len(winners); {
		frozen := l.frozen[:min(block, len(winners)-first)]
		if err := l.Classify(ctx, patterns[first*l.stride:], frozen); err != nil {
			return err
		}
		l.changed = l.changed[:0]
		for i, match := range frozen {
			if err := ctx.Err(); err != nil {
				return err
			}
			x, label := l.pattern(patterns, first+i), int32(0)
			match = l.refresh(x, match)
			if labels != nil {
				label = labels[first+i]
				for match.Category >= 0 && l.boxes.Labels[match.Category] != label {
					match = l.search(x, match.Span-1)
				}
			}
			winners[first+i] = l.learn(x, match, label)
		}
		first += len(frozen)
		// Rescoring is serial, so keep it to a small share of the categories.
		if 16*len(l.changed) > len(l.norms) {
			block = max(minBlock, block/2)
		} else {
			block = min(maxBlock, block*2)
		}
	}
	return nil
}

// refresh turns the winner under frozen weights into the winner now.
func (l *artLearner) refresh(x []int32, match kernel.Match) kernel.Match {
	maxSpan := l.config.MaxSpan
	if slices.Contains(l.changed, match.Category) {
		return l.search(x, maxSpan)
	}
	for _, j := range l.changed {
		low, high := l.boxes.Corners(int(j), l.stride)
		if skipped, span := firstResonant(x, low, high, maxSpan); skipped == 0 {
			match = l.better(match, kernel.Match{Category: j, Span: span})
		}
	}
	return match
}

// learn grows the winner's box or creates one, and returns its index.
func (l *artLearner) learn(x []int32, match kernel.Match, label int32) int32 {
	j := match.Category
	if j < 0 {
		if len(l.norms) >= l.config.MaxCategories {
			return -1
		}
		j = int32(len(l.norms))
		l.boxes.Append(x, x, label)
		l.norms, l.changed = append(l.norms, l.config.Norm(x, x)), append(l.changed, j)
		return j
	}
	rated := func(distance int32) int32 {
		return int32((uint64(max(distance, 0))*uint64(l.config.Beta) + kernel.FullRate/2) / kernel.FullRate)
	}
	low, high := l.boxes.Corners(int(j), l.stride)
	growth := int32(0)
	for i, v := range x {
		down, up := rated(low[i]-v), rated(v-high[i])
		low[i], high[i], growth = low[i]-down, high[i]+up, growth+down+up
	}
	l.norms[j] -= growth
	if growth > 0 && !slices.Contains(l.changed, j) {
		l.changed = append(l.changed, j)
	}
	return j
}
