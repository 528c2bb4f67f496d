package vulkan

import (
	"iter"

	"github.com/vkann/vkann/internal/kernel"
)

// input is some of a call's patterns: from the host, or to be made from a matrix on the device.
type input struct {
	host         func(first, count int) []byte
	first        int
	resident     *kernel.Scaled
	rows, stride int
}

func inputOf[T kernel.Value](patterns kernel.Input[T], stride int) input {
	if patterns.Scaled != nil {
		return input{resident: patterns.Scaled, rows: patterns.Scaled.Count, stride: stride}
	}
	// A stream reads what it uploads only when it is submitted, so each part needs memory of its own.
	host := func(first, count int) []byte { return raw(patterns.RangeOnAllCores(first, count, stride, new([]T))) }
	return input{host: host, rows: patterns.Len(stride), stride: stride}
}

func (in input) part(first, count int) input {
	if in.resident != nil {
		return input{resident: new(in.resident.Part(first, count)), rows: count, stride: in.stride}
	}
	return input{host: in.host, first: in.first + first, rows: count, stride: in.stride}
}

// parts yields the patterns in parts, each with the index of its first row. most bounds a part's rows, but a part has at least one.
func (in input) parts(most int) iter.Seq2[int, input] {
	return func(yield func(int, input) bool) {
		for first, most := 0, max(1, most); first < in.rows; first += most {
			if !yield(first, in.part(first, min(most, in.rows-first))) {
				return
			}
		}
	}
}

// feed makes a buffer begin with some patterns.
func (s *stream) feed(buffer *scratch, in input) {
	if in.resident == nil {
		s.upload(buffer, in.host(in.first, in.rows))
		return
	}
	m := in.resident.Matrix.(*matrix)
	s.reserve(buffer, in.rows*in.stride)
	m.hold(s, func() { m.scale(s, *buffer, *in.resident, false) })
}

// feedNext is feed to the ring's next buffer, which it returns.
func (s *stream) feedNext(ring *inputRing, in input) scratch {
	buffer := &ring.buffers[ring.next]
	ring.next = (ring.next + 1) % len(ring.buffers)
	s.feed(buffer, in)
	return *buffer
}
