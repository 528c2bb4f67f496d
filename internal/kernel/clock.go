package kernel

import (
	"context"
	"sync/atomic"
	"time"
)

// Clock adds up the time that a back end spends computing, without preparing data or moving it.
type Clock struct {
	running atomic.Bool
	total   atomic.Int64 // nanoseconds
}

// Time runs work, and returns how long the back end computed meanwhile, for work or for any other caller.
func (c *Clock) Time(work func() error) (time.Duration, error) {
	c.total.Store(0)
	c.running.Store(true)
	defer c.running.Store(false)
	err := work()
	return time.Duration(c.total.Load()), err
}

// Running reports whether a call of Time is in progress. A nil clock never runs.
func (c *Clock) Running() bool { return c != nil && c.running.Load() }

// Add counts a span that a device has measured.
func (c *Clock) Add(elapsed time.Duration) { c.total.Add(int64(elapsed)) }

// Computing starts a span of work on the host, and returns the function that ends it.
func (c *Clock) Computing() (done func()) {
	if !c.Running() {
		return func() {}
	}
	start := time.Now()
	return func() { c.Add(time.Since(start)) }
}

// Measurable is a back end that can be measured.
type Measurable interface {
	Clock() *Clock
	Ceilings(context.Context) (Ceilings, error)
	// Allocated is the device memory in use, in bytes.
	Allocated() int
}

// Ceilings are the most that a device was seen to do in a second: float32 operations, and bytes read or written.
type Ceilings struct{ Operations, Bytes float64 }

// BestRate is an amount over the least time that work took, in at least eight tries. A span of a second outlasts a busy spell.
func BestRate(amount float64, span time.Duration, work func()) (rate float64) {
	for tries, first := 0, time.Now(); tries < 8 || time.Since(first) < span; tries++ {
		start := time.Now()
		work()
		rate = max(rate, amount/time.Since(start).Seconds())
	}
	return rate
}
