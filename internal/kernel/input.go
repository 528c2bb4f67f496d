package kernel

import (
	"slices"
)

// Value is what a pattern is made of: floats, or Fuzzy ART's integers.
type Value interface{ float32 | int32 }

// Input is the patterns of a call: Values in the host's memory or, if Scaled is set, rows that the device scales itself.
// Scaled is only for the kernels of the back end that holds its matrix. Its rows must have passed their check, and have no gaps.
type Input[T Value] struct {
	Values []T
	Scaled *Scaled
}

// OnHost wraps patterns that are in the host's memory.
func OnHost[T Value](values []T) Input[T] { return Input[T]{Values: values} }

// Select returns the listed patterns, which have stride values each. Those on the host are copied into room, if they fit.
func (in Input[T]) Select(list []int, stride int, room []T) Input[T] {
	if in.Scaled != nil {
		return Input[T]{Scaled: new(in.Scaled.Select(list))}
	}
	room = slices.Grow(room[:0], len(list)*stride)
	for _, i := range list {
		room = append(room, in.Values[i*stride:][:stride]...)
	}
	return OnHost(room)
}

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
