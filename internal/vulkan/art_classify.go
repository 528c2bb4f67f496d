package vulkan

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// artClassifier runs art_classify.comp.
type artClassifier struct {
	artLayout
	device       *vk.Device
	pipeline     pipeline[artClassifyPush]
	rowsPerGroup int
	categories   int
	perWindow    int
	pacer        pacer

	windows, patterns, matches, norms scratch
}

func (b *backend) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	layout := artLayout{config}
	if layout.quads() > maxRegisterQuads {
		return b.newWideARTClassifier(layout, boxes)
	}
	rows := b.shape.rowsInRegisters(layout.quads())
	pipeline, err := artClassify.build(b, artClassifyConstants{features: config.Features, localSizeX: b.shape.lanes, rows: rows})
	if err != nil {
		return nil, err
	}
	c := &artClassifier{
		artLayout: layout, device: b.device, pipeline: pipeline, rowsPerGroup: rows * b.shape.lanes,
		categories: boxes.Len(), perWindow: windowBytes / 4 / layout.recordWords(),
	}
	windows := make([]int32, ceilDiv(c.categories, c.perWindow)*windowBytes/4)
	for j := range c.categories {
		layout.pack(windows[j/c.perWindow*windowBytes/4+j%c.perWindow*layout.recordWords():], boxes, j)
	}
	if err := c.windows.upload(b.device, raw(windows)); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *artClassifier) Classify(ctx context.Context, patterns []int32, matches []kernel.Match) error {
	for len(matches) > 0 {
		rows := min(len(matches), c.chunkRows())
		if err := c.classifyChunk(ctx, patterns[:rows*c.Stride()], matches[:rows]); err != nil {
			return err
		}
		patterns, matches = patterns[rows*c.Stride():], matches[rows:]
	}
	return nil
}

func (c *artClassifier) classifyChunk(ctx context.Context, patterns []int32, matches []kernel.Match) error {
	rows := len(matches)
	if err := errors.Join(
		c.patterns.upload(c.device, raw(patterns)), c.matches.reserve(c.device, 8*rows), c.norms.reserve(c.device, 4*rows),
	); err != nil {
		return err
	}
	if err := c.pacer.each(ctx, c.device, ceilDiv(c.categories, c.perWindow), func(commands *vk.Commands, window int) int {
		first := window * c.perWindow
		count := min(c.perWindow, c.categories-first)
		push := artClassifyPush{
			patternCount: rows, firstCategory: first, categoryCount: count,
			inputNorm: int(c.InputNorm()), maxSpan: int(c.MaxSpan), lastWindow: first+count == c.categories,
		}
		c.pipeline.dispatch(commands, groups(ceilDiv(rows, c.rowsPerGroup)), push,
			c.patterns.All(), c.windows.Range(window*windowBytes, windowBytes), c.matches.All(), c.norms.All())
		return rows * count * c.quads()
	}); err != nil {
		return err
	}
	return c.matches.Read(0, raw(matches))
}

func (c *artClassifier) Close() { closeAll(c.windows, c.patterns, c.matches, c.norms) }
