package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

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
	level := reduceSum.on(b.newStream(ctx, new(pacer)), b.shape.reduceConstants()) // which was checked at opening
	return reduce[float32](level, level, values)
}

func (b *backend) Min(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return b.extreme(ctx, vector{count: len(values), host: values}, false)
}

func (b *backend) Max(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return b.extreme(ctx, vector{count: len(values), host: values}, true)
}

func (b *backend) extreme(ctx context.Context, values vector, greatest bool) (kernel.Extreme, error) {
	s := b.newStream(ctx, new(pacer))
	s.check(extremesVariant)
	first := reduceExtreme.on(s, extremeConstants{reduceConstants: b.shape.reduceConstants(), greatest: greatest, firstLevel: true})
	later := reduceExtreme.on(s, extremeConstants{reduceConstants: b.shape.reduceConstants(), greatest: greatest})
	return reduce[kernel.Extreme](first, later, values)
}

// reduce is a tree over a vector. The values go through firstLevel a chunk at a time, and laterLevel folds the results until one is left.
func reduce[Result any](firstLevel, laterLevel pipeline[reducePush], values vector) (Result, error) {
	const chunk = chunkBytes / 4 // a multiple of fanIn
	s, result := firstLevel.stream, make([]Result, 1)
	fanIn := s.shape.lanes * s.shape.reducePerLane
	count := ceilDiv(values.count, fanIn)
	var ring inputRing
	var level, nextLevel scratch
	defer func() { closeAll(append(ring.buffers[:], level, nextLevel)...) }()
	s.reserve(&level, count*len(raw(result))/4)
	s.reserve(&nextLevel, count*len(raw(result))/4)
	for first := 0; first < values.count && s.err == nil; first += chunk {
		push := reducePush{count: min(chunk, values.count-first), firstOutput: first / fanIn, firstIndex: first}
		part := values.resident.Range(4*first, 4*push.count)
		if values.host != nil {
			part = s.feedNext(&ring, inputOf(kernel.OnHost(values.host[first:][:push.count]), 1)).Range(0, 4*push.count)
		}
		s.dispatchWhole(firstLevel.compiled, groups(ceilDiv(push.count, fanIn)), load{work: push.count / 4}, pack(push), []vk.Range{part, level.All()})
	}
	for ; count > 1; count = ceilDiv(count, fanIn) {
		laterLevel.dispatch(groups(ceilDiv(count, fanIn)), count, reducePush{count: count}, level, nextLevel)
		level, nextLevel = nextLevel, level
	}
	s.read(level, raw(result))
	err := s.finish()
	return result[0], err
}
