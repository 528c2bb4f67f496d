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
