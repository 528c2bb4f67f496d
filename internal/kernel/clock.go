package kernel

import (
	"context"
	"time"
)

type clockKey struct{}

// WithClock returns a context under which back ends add to total the time that they spend
// computing, without preparing data or moving it. It is for one goroutine's calls.
func WithClock(ctx context.Context, total *time.Duration) context.Context {
	return context.WithValue(ctx, clockKey{}, total)
}

// Computing starts such a span of time, and returns what ends it.
func Computing(ctx context.Context) (done func()) {
	total, timed := ctx.Value(clockKey{}).(*time.Duration)
	if !timed {
		return func() {}
	}
	start := time.Now()
	return func() { *total += time.Since(start) }
}

// Computed adds a span that a device has measured.
func Computed(ctx context.Context, elapsed time.Duration) {
	if total, timed := ctx.Value(clockKey{}).(*time.Duration); timed {
		*total += elapsed
	}
}

// Timed reports whether a context has such a clock.
func Timed(ctx context.Context) bool { return ctx.Value(clockKey{}) != nil }

// Measurable is a back end that can be measured.
type Measurable interface {
	Ceilings(context.Context) (Ceilings, error)
	// Allocated is the device memory in use, in bytes.
	Allocated() int
}

// Ceilings are the most that a device was seen to do in a second: float32 operations, and bytes read or written.
type Ceilings struct{ Operations, Bytes float64 }

// BestRate is an amount over the least time that work took, in enough tries to outlast a busy spell.
func BestRate(amount float64, work func()) (rate float64) {
	for tries, first := 0, time.Now(); tries < 8 || time.Since(first) < time.Second; tries++ {
		start := time.Now()
		work()
		rate = max(rate, amount/time.Since(start).Seconds())
	}
	return rate
}
