package vulkan

import (
	"iter"

	"github.com/vkann/vkann/internal/kernel"
)

// input is some of a call's patterns: from the host, or to be made from a matrix on the device.
type input struct {
	// host gives the patterns from first on. If they are made on demand, they last only until its next call.
	host         func(first, count int) []byte
	onDemand     bool
	first        int
	resident     *kernel.Scaled
	rows, stride int
}

func inputOf[T kernel.Value](patterns kernel.Input[T], stride int) input {
	if patterns.Scaled != nil {
		return input{resident: patterns.Scaled, rows: patterns.Scaled.Count, stride: stride}
	}
	var room []T
	host := func(first, count int) []byte { return raw(patterns.RangeOnAllCores(first, count, stride, &room)) }
	return input{host: host, onDemand: patterns.Source != nil, rows: patterns.Len(stride), stride: stride}
}

func (in input) part(first, count int) input {
	if in.resident != nil {
		return input{resident: new(in.resident.Part(first, count)), rows: count, stride: in.stride}
	}
	in.first, in.rows = in.first+first, count
	return in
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
	s.reserve(buffer, in.rows*in.stride)
	switch {
	case in.resident != nil:
		m := in.resident.Matrix.(*matrix)
		m.hold(s, func() { m.scale(s, *buffer, *in.resident, false) })
	case in.onDemand: // in parts that stay in the processor's cache, each of which is read as it is submitted
		for first, part := range in.parts(chunkBytes / 4 / in.stride) {
			if s.err == nil {
				s.writeAt(*buffer, 4*first*in.stride, part.host(part.first, part.rows))
				s.submit()
			}
		}
	default:
		s.writeAt(*buffer, 0, in.host(in.first, in.rows))
	}
}

// feedNext is feed to the ring's next buffer, which it returns.
func (s *stream) feedNext(ring *inputRing, in input) scratch {
	buffer := &ring.buffers[ring.next]
	ring.next = (ring.next + 1) % len(ring.buffers)
	s.feed(buffer, in)
	return *buffer
}
