package vulkan

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// reduction is a tree over a vector: one pipeline reads values, the other reads its results.
type reduction struct {
	first, later pipeline[reducePush]
	entrySize    int // of a result
}

func (s shape) reduceConstants() reduceConstants {
	return reduceConstants{localSizeX: s.lanes, perLane: s.reducePerLane}
}

// vector is values in the host's memory or, if that is nil, on the device.
type vector struct {
	count    int
	host     []float32
	resident scratch
}

func (b *backend) Sum(ctx context.Context, values []float32) (float32, error) {
	return b.sum(ctx, vector{count: len(values), host: values})
}

func (b *backend) sum(ctx context.Context, values vector) (float32, error) {
	p, err := reduceSum.build(b, b.shape.reduceConstants())
	if err != nil {
		return 0, err
	}
	sum := make([]float32, 1)
	err = b.reduce(ctx, reduction{p, p, 4}, values, raw(sum))
	return sum[0], err
}

func (b *backend) Min(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return b.extreme(ctx, vector{count: len(values), host: values}, false)
}

func (b *backend) Max(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return b.extreme(ctx, vector{count: len(values), host: values}, true)
}

func (b *backend) extreme(ctx context.Context, values vector, greatest bool) (kernel.Extreme, error) {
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
func (b *backend) reduce(ctx context.Context, r reduction, values vector, result []byte) error {
	const chunk = chunkBytes / 4 // a multiple of fanIn
	fanIn := b.shape.lanes * b.shape.reducePerLane
	count := ceilDiv(values.count, fanIn)
	var input inputRing
	var level, nextLevel scratch
	defer func() { closeAll(append(input.buffers[:], level, nextLevel)...) }()
	s := b.newStream(ctx, new(pacer))
	s.reserve(&level, count*r.entrySize/4)
	s.reserve(&nextLevel, count*r.entrySize/4)
	for first := 0; first < values.count && s.err == nil; first += chunk {
		push := reducePush{count: min(chunk, values.count-first), firstOutput: first / fanIn, firstIndex: first}
		part := values.resident.Range(4*first, 4*push.count)
		if values.host != nil {
			part = s.uploadNext(&input, raw(values.host[first:][:push.count])).Range(0, 4*push.count)
		}
		s.dispatchWhole(r.first.program, groups(ceilDiv(push.count, fanIn)), push.count/4, pack(push), []vk.Range{part, level.All()})
	}
	for ; count > 1; count = ceilDiv(count, fanIn) {
		r.later.on(s, groups(ceilDiv(count, fanIn)), count, reducePush{count: count}, level, nextLevel)
		level, nextLevel = nextLevel, level
	}
	s.read(level, result)
	return s.finish()
}
