package kernel

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
)

// Value is what a pattern is made of: floats, or Fuzzy ART's integers.
type Value interface{ float32 | int32 }

// Input is the patterns of a call, in one of three forms.
type Input[T Value] struct {
	// Values are in the host's memory.
	Values []T
	// Scaled are rows that the device scales itself. They are only for the kernels of the back end that holds their matrix. They
	// must have passed their check, and have no gaps.
	Scaled *Scaled
	// Source is only for [SOM.Batch] and [Backend.NewMLPTrainer], which read all of the training data again and again.
	Source Source[T]
}

// Source makes patterns on the host when they are needed, so that they are never all in memory. It is safe for concurrent use.
type Source[T Value] interface {
	Len() int
	// Fill and FillListed fill all of to, padding included, on the caller's goroutine.
	Fill(to []T, first int)
	FillListed(to []T, list []int32)
}

// Len counts patterns that have stride values each.
func (in Input[T]) Len(stride int) int {
	switch {
	case in.Scaled != nil:
		return in.Scaled.Count
	case in.Source != nil:
		return in.Source.Len()
	}
	return len(in.Values) / stride
}

// Range returns count patterns from first on, of Values or a Source. Those of a Source are made in room, which grows if it must.
func (in Input[T]) Range(first, count, stride int, room *[]T) []T {
	if in.Source == nil {
		return in.Values[first*stride:][:count*stride]
	}
	*room = parallel.Scratch(*room, count*stride)
	in.Source.Fill(*room, first)
	return *room
}

// RangeOnAllCores is Range for a caller that has the cores to itself.
func (in Input[T]) RangeOnAllCores(first, count, stride int, room *[]T) []T {
	if in.Source == nil {
		return in.Range(first, count, stride, room)
	}
	*room = parallel.Scratch(*room, count*stride)
	_ = parallel.For(context.Background(), count, stride, func(from, to int) { // only cancellation fails it
		in.Source.Fill((*room)[from*stride:to*stride], first+from)
	})
	return *room
}

// All returns every pattern of Values or a Source.
func (in Input[T]) All(stride int) []T {
	return in.RangeOnAllCores(0, in.Len(stride), stride, new([]T))
}

// OnHost wraps patterns that are in the host's memory.
func OnHost[T Value](values []T) Input[T] { return Input[T]{Values: values} }

// Select returns the listed patterns, which have stride values each. Those on the host are copied into room, if they fit.
func (in Input[T]) Select(list []int, stride int, room []T) Input[T] {
	if in.Scaled != nil {
		return Input[T]{Scaled: new(in.Scaled.Select(list))}
	}
	room = slices.Grow(room[:0], len(list)*stride)[:len(list)*stride]
	for i, pattern := range list {
		if to := room[i*stride:][:stride]; in.Source != nil {
			in.Source.Fill(to, pattern)
		} else {
			copy(to, in.Values[pattern*stride:])
		}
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
