package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

// artClassifier runs art_classify.comp.
type artClassifier struct {
	artLayout
	*backend
	categories int
	perPage    int
	pacer      pacer

	patterns              inputRing
	pages, matches, norms scratch
}

func (b *backend) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	layout := artLayout{config}
	if layout.quads() > maxRegisterQuads {
		rounds, err := b.newARTRounds(layout, boxes, wideARTVariant(config.Features))
		if err != nil {
			return nil, err
		}
		return wideARTClassifier{rounds}, nil
	}
	c := &artClassifier{
		artLayout: layout, backend: b, categories: boxes.Len(), perPage: uniformBytes / 4 / layout.recordWords(),
	}
	pages := make([]int32, ceilDiv(c.categories, c.perPage)*uniformBytes/4)
	for j := range c.categories {
		layout.pack(pages[j/c.perPage*uniformBytes/4+j%c.perPage*layout.recordWords():], boxes, j)
	}
	s := b.newStream(context.Background(), &c.pacer)
	s.upload(&c.pages, raw(pages))
	return finishSetup[kernel.ARTClassifier](s, c)
}

func (c *artClassifier) Classify(ctx context.Context, patterns kernel.Input[int32], matches []kernel.Match, pending *kernel.Pending) error {
	s := c.newStream(ctx, &c.pacer)
	for _, chunk := range inputOf(patterns, c.Stride()).parts(c.chunkRows()) {
		rows := chunk.rows
		rowsPerGroup := c.shape.spread(rows, c.shape.rowsInRegisters(c.quads())*c.shape.lanes, c.shape.classifyLeast)
		s.check(c.variant(rowsPerGroup))
		lanes := min(rowsPerGroup, c.shape.lanes)
		classify := artClassify.withLanes(s, lanes, artClassifyConstants{features: c.Features, rows: rowsPerGroup / lanes})
		s.reserve(&c.matches, 2*rows)
		s.reserve(&c.norms, rows)
		input := s.feedNext(&c.patterns, chunk)
		for first := 0; first < c.categories && s.err == nil; first += c.perPage {
			count := min(c.perPage, c.categories-first)
			push := artClassifyPush{
				patternCount: rows, firstCategory: first, categoryCount: count,
				inputNorm: int(c.InputNorm()), maxSpan: int(c.MaxSpan), lastPage: first+count == c.categories,
			}
			classify.groupsOver(ceilDiv(rows, rowsPerGroup), rowsPerGroup*count*c.quads(), push,
				input.All(), c.pages.Range(first/c.perPage*uniformBytes, uniformBytes), c.matches.All(), c.norms.All())
		}
		s.read(c.matches, raw(matches[:rows]))
		matches = matches[rows:]
	}
	return s.finishLater(pending)
}

func (c *artClassifier) Close() {
	c.patterns.Close()
	closeAll(c.pages, c.matches, c.norms)
}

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
