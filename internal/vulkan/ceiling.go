package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

func (b *backend) Ceilings(ctx context.Context) (c kernel.Ceilings, _ error) {
	var from, to scratch
	defer func() { closeAll(from, to) }()
	s, words := b.newStream(ctx, new(pacer)), min(b.blockValues, 1<<25)&^(1<<10-1)
	s.zero(&from, words)
	s.zero(&to, words)
	const turns, perTurn = 256, 2 * 4 * 3 * 16
	items := min(words/4, 8192*b.shape.fullGroups)
	c.Operations = kernel.BestRate(float64(items)*turns*perTurn, func() {
		s.items(s.plain("ceiling"), items, turns*perTurn/8, []int{turns, bits(0.5), bits(1)}, from, to)
		s.flush()
	})
	c.Bytes = kernel.BestRate(8*float64(words), func() {
		if s.err == nil {
			s.commands.Copy(to.All(), from.All())
			s.recorded++
			s.flush()
		}
	})
	return c, s.finish()
}

func (b *backend) Allocated() int { return b.device.Allocated() }
