package vulkan

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// reduction is a tree over a vector: one pipeline reads values, the other reads its results.
type reduction struct {
	first, later *vk.Pipeline
	entrySize    int // of a result
}

func (b *backend) Sum(ctx context.Context, values []float32) (float32, error) {
	p, err := b.pipeline("reduce_sum", b.shape.lanes, b.shape.reducePerLane)
	if err != nil {
		return 0, err
	}
	sum := make([]float32, 1)
	err = b.reduce(ctx, reduction{p, p, 4}, values, raw(sum))
	return sum[0], err
}

func (b *backend) Min(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return b.extreme(ctx, values, false)
}

func (b *backend) Max(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return b.extreme(ctx, values, true)
}

func (b *backend) extreme(ctx context.Context, values []float32, greatest bool) (kernel.Extreme, error) {
	first, firstErr := b.pipeline("reduce_extreme", b.shape.lanes, b.shape.reducePerLane, flag(greatest), flag(true))
	later, laterErr := b.pipeline("reduce_extreme", b.shape.lanes, b.shape.reducePerLane, flag(greatest), flag(false))
	if err := errors.Join(firstErr, laterErr); err != nil {
		return kernel.Extreme{}, err
	}
	found := make([]kernel.Extreme, 1)
	err := b.reduce(ctx, reduction{first, later, 8}, values, raw(found))
	return found[0], err
}

// reduce passes the values through the first level a chunk at a time, then folds what that left.
func (b *backend) reduce(ctx context.Context, r reduction, values []float32, result []byte) error {
	const chunk = chunkBytes / 4 // a multiple of fanIn
	fanIn := b.shape.lanes * b.shape.reducePerLane
	count := ceilDiv(len(values), fanIn)
	var input, level, nextLevel scratch
	defer func() { closeAll(input, level, nextLevel) }()
	if err := errors.Join(level.reserve(b.device, count*r.entrySize), nextLevel.reserve(b.device, count*r.entrySize)); err != nil {
		return err
	}

	for first := 0; first < len(values); first += chunk {
		part := values[first:min(len(values), first+chunk)]
		if err := errors.Join(ctx.Err(), input.upload(b.device, raw(part))); err != nil {
			return err
		}
		commands := b.device.NewCommands()
		commands.Dispatch(r.first, groups(ceilDiv(len(part), fanIn)), push(len(part), first/fanIn, first), input.All(), level.All())
		if err := commands.Run(); err != nil {
			return err
		}
	}
	commands := b.device.NewCommands()
	for ; count > 1; count = ceilDiv(count, fanIn) {
		commands.Dispatch(r.later, groups(ceilDiv(count, fanIn)), push(count, 0, 0), level.All(), nextLevel.All())
		level, nextLevel = nextLevel, level
	}
	if err := commands.Run(); err != nil {
		return err
	}
	return level.Read(0, result)
}
