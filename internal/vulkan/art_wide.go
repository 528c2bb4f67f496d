package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

// wideARTClassifier classifies with training's search, which keeps no pattern in registers.
type wideARTClassifier struct{ *artRounds }

func (c wideARTClassifier) Classify(ctx context.Context, patterns kernel.Input[int32], matches []kernel.Match, pending *kernel.Pending) error {
	s, left := c.newStream(ctx, &c.pacer), inputOf(patterns, c.Stride())
	decide := artDecide.on(s, artDecideConstants{features: c.Features, localSizeX: c.shape.lanes})
	for len(matches) > 0 && s.err == nil {
		rows := min(len(matches), c.chunkRows(), max(c.shape.searchRows, c.pacer.budget()/c.searchCost()))
		c.load(s, left.part(0, rows))
		c.record(s, round{block: rows, consumer: decide, consumerGroups: ceilDiv(rows, c.shape.lanes)}, 1)
		s.readAt(c.state, stateBytes, raw(matches[:rows]))
		left, matches = left.part(rows, left.rows-rows), matches[rows:]
	}
	return s.finishLater(pending)
}
