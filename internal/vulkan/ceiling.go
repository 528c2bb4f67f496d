package vulkan

import (
	"context"
	"time"

	"github.com/vkann/vkann/internal/kernel"
)

func (b *backend) Ceilings(ctx context.Context) (c kernel.Ceilings, _ error) {
	var from, to scratch
	defer func() { closeAll(from, to) }()
	s, words := b.newStream(ctx, new(pacer)), min(b.blockValues, 1<<25)&^(1<<10-1)
	s.zero(&from, words)
	s.zero(&to, words)
	const iterations, perIteration = 256, 2 * 4 * 3 * 16
	items := min(words/4, 8192*b.shape.fullGroups)
	c.Operations = kernel.BestRate(float64(items)*iterations*perIteration, time.Second, func() {
		ceiling.on(s, none{}).items(items, iterations*perIteration/8, ceilingPush{iterations: iterations, gain: 0.5, shift: 1}, from, to)
		s.flush()
	})
	c.Bytes = kernel.BestRate(8*float64(words), time.Second, func() {
		if s.err == nil {
			s.commands.Copy(to.All(), from.All())
			s.add(load{})
			s.flush()
		}
	})
	return c, s.finish()
}

func (b *backend) Allocated() int { return b.device.Allocated() }

func (b *backend) Clock() *kernel.Clock { return &b.clock }
