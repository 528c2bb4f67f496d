package kernel

import "context"

// Pending is a call's work that a device may still be doing. The zero value has none.
type Pending struct{ wait func() error }

type pendingKey struct{}

// WithPending returns a context for one call of ARTClassifier.Classify or MLP.Predict. The call may then
// return once it has read its input, and its results are there after p.Wait. Other calls can be made meanwhile.
func WithPending(ctx context.Context, p *Pending) context.Context {
	return context.WithValue(ctx, pendingKey{}, p)
}

// LeavePending hands the end of a call to its caller, and reports whether the caller takes it.
func LeavePending(ctx context.Context, wait func() error) bool {
	p, taken := ctx.Value(pendingKey{}).(*Pending)
	if taken {
		p.wait = wait
	}
	return taken
}

// Running reports whether there is anything to wait for.
func (p *Pending) Running() bool { return p.wait != nil }

// Wait ends the call.
func (p *Pending) Wait() error {
	wait := p.wait
	if wait == nil {
		return nil
	}
	p.wait = nil
	return wait()
}
