package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

// wideARTClassifier classifies with training's search, which keeps no pattern in registers.
type wideARTClassifier struct {
	*artRounds
	decide pipeline[artRoundPush]
}

func (b *backend) newWideARTClassifier(layout artLayout, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	decide, err := artDecide.build(b, artDecideConstants{features: layout.Features, localSizeX: b.shape.lanes})
	if err != nil {
		return nil, err
	}
	rounds, err := b.newARTRounds(layout, boxes)
	if err != nil {
		return nil, err
	}
	return wideARTClassifier{rounds, decide}, nil
}

func (c wideARTClassifier) Classify(ctx context.Context, patterns kernel.Input[int32], matches []kernel.Match, pending *kernel.Pending) error {
	s, left := c.newStream(ctx, &c.pacer), inputOf(patterns, c.Stride())
	for len(matches) > 0 && s.err == nil {
		rows := min(len(matches), c.chunkRows(), max(c.shape.searchRows, c.pacer.budget()/c.searchCost()))
		c.load(s, left.part(0, rows))
		c.record(s, round{block: rows, consumer: c.decide, consumerGroups: ceilDiv(rows, c.shape.lanes)}, 1)
		s.readAt(c.state, stateBytes, raw(matches[:rows]))
		left, matches = left.part(rows, left.rows-rows), matches[rows:]
	}
	return s.finishLater(pending)
}
