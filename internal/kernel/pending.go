package kernel

// Pending is a call's work that a device may still be doing. The zero value has none. A call that is given one
// may return once it has read its input, and its results are there after Wait. Other calls can be made meanwhile.
type Pending struct{ wait func() error }

// Leave hands the end of a call to its caller.
func (p *Pending) Leave(wait func() error) { p.wait = wait }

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
