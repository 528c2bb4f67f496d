package vulkan

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// Speeds are what decides whether a job is faster on a device than on the cores. Times are in seconds.
type Speeds struct {
	// Operations is the rate of a large matrix product, and Bytes that of uploads.
	Operations float64 `json:"operations_per_second"`
	Bytes      float64 `json:"bytes_per_second"`
	// Step is the time of a small dispatch that depends on the one before, and RoundTrip that of submitting one and waiting for it.
	Step      float64 `json:"step_seconds"`
	RoundTrip float64 `json:"round_trip_seconds"`
}

// MeasureSpeeds takes about a tenth of a second, besides building one shader.
func MeasureSpeeds(of kernel.Backend) (Speeds, error) {
	b := of.(*backend)
	var buffers [3]scratch
	defer func() { closeAll(buffers[:]...) }()
	s := b.newStream(context.Background(), new(pacer))

	// best gives the least time of some work by the device's clock, and by the host's.
	best := func(record func()) (onDevice, onHost float64) {
		const tries = 3
		onDevice, onHost = math.Inf(1), math.Inf(1)
		for range tries {
			before, start := b.Counters().DeviceTime, time.Now()
			record()
			s.flush()
			onDevice, onHost = min(onDevice, (b.Counters().DeviceTime-before).Seconds()), min(onHost, time.Since(start).Seconds())
		}
		return cmp.Or(onDevice, onHost), onHost
	}

	var speeds Speeds
	const depth, longestSide, longEnough = 256, 4096, 0.004
	for side, onHost := 128, 0.0; side <= longestSide && onHost < longEnough; side *= 2 {
		s.zero(&buffers[0], side*depth)
		s.zero(&buffers[1], side*side)
		operand := matrices{buffers[0], kernel.Dense(side, depth, false)}
		p := product{batch: 1, m: side, n: side, k: depth, a: operand, b: operand.transposed(), c: matrices{buffers[1], kernel.Dense(side, side, false)}}
		plan := s.checkedPlan(p, func(g gemmShape) gemmPlan { return gemmPlan{g.tiles[0], 1, depth} })
		var onDevice float64
		onDevice, onHost = best(func() { s.multiplyBy(p, plan, nil) })
		speeds.Operations = 2 * depth * float64(side*side) / onDevice
	}

	const steps = 64
	sum := reduceSum.on(s, b.shape.reduceConstants())
	step := func(i int) { sum.dispatch(groups(1), 1, reducePush{count: 1}, buffers[i%2], buffers[1-i%2]) }
	_, speeds.RoundTrip = best(func() { step(0) })
	speeds.Step, _ = best(func() {
		for i := range steps {
			step(i)
		}
	})
	speeds.Step /= steps

	data := vk.Bytes(slices.Repeat([]float32{1}, chunkBytes/4))
	_, upload := best(func() { s.upload(&buffers[2], data) })
	speeds.Bytes = chunkBytes / upload
	return speeds, s.finish()
}
