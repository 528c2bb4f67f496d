package vulkan

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/kernel"
)

// reduction is a tree over a vector: one pipeline reads values, the other reads its results.
type reduction struct {
	first, later pipeline[reducePush]
	entrySize    int // of a result
}

func (s shape) reduceConstants() reduceConstants {
	return reduceConstants{localSizeX: s.lanes, perLane: s.reducePerLane}
}

func (b *backend) Sum(ctx context.Context, values []float32) (float32, error) {
	p, err := reduceSum.build(b, b.shape.reduceConstants())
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
	first, firstErr := reduceExtreme.build(b, extremeConstants{reduceConstants: b.shape.reduceConstants(), greatest: greatest, firstLevel: true})
	later, laterErr := reduceExtreme.build(b, extremeConstants{reduceConstants: b.shape.reduceConstants(), greatest: greatest})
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
	var input inputRing
	var level, nextLevel scratch
	defer func() { closeAll(append(input.buffers[:], level, nextLevel)...) }()
	s := b.newStream(ctx, new(pacer))
	s.reserve(&level, count*r.entrySize/4)
	s.reserve(&nextLevel, count*r.entrySize/4)
	for first := 0; first < len(values); first += chunk {
		part := values[first:min(len(values), first+chunk)]
		push := reducePush{count: len(part), firstOutput: first / fanIn, firstIndex: first}
		r.first.on(s, groups(ceilDiv(len(part), fanIn)), len(part)/4, push, s.uploadNext(&input, raw(part)), level)
	}
	for ; count > 1; count = ceilDiv(count, fanIn) {
		r.later.on(s, groups(ceilDiv(count, fanIn)), count, reducePush{count: count}, level, nextLevel)
		level, nextLevel = nextLevel, level
	}
	s.read(level, result)
	return s.finish()
}
