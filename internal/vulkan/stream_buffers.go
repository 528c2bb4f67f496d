package vulkan

import (
	"fmt"

	"github.com/vkann/vkann/vk"
)

// reserve makes room for a number of 32-bit words, and may lose the contents.
func (s *stream) reserve(buffer *scratch, words int) {
	if s.err != nil || buffer.Buffer != nil && buffer.Size() >= 4*words {
		return
	}
	if buffer.Buffer != nil { // recorded commands may use it
		s.submit()
	}
	if s.err == nil && 4*words > largestBinding(s.device) {
		s.err = fmt.Errorf("%w: the model needs %d bytes in one binding, and the device allows %d; use a smaller one or the cpu device",
			vk.ErrOutOfMemory, 4*words, largestBinding(s.device))
	}
	if s.err == nil {
		buffer.Close()
		buffer.Buffer, s.err = s.device.NewBuffer(4 * words)
	}
}

// whole gives the buffers as ranges. After an error some may not exist.
func (s *stream) whole(buffers []scratch) []vk.Range {
	ranges := make([]vk.Range, len(buffers))
	for i := 0; i < len(buffers) && s.err == nil; i++ {
		ranges[i] = buffers[i].All()
	}
	return ranges
}

// zero makes room for a number of words, and clears them.
func (s *stream) zero(buffer *scratch, words int) {
	s.reserve(buffer, words)
	if s.err == nil {
		s.commands.Fill(buffer.Range(0, 4*words), 0)
		s.add(load{})
	}
}

type direction int

const (
	toDevice direction = iota
	toHost
)

// recordable reports whether a transfer can go in a submission with the work. A large one is cut
// up by the runtime instead, and while kernels are being timed any would count as computing.
func (s *stream) recordable(dir direction, data []byte) bool {
	alone := len(data) > chunkBytes || s.clock.Running() || s.repeating
	if alone || s.transferBytes[dir]+len(data) > chunkBytes {
		s.submit()
	}
	if !alone {
		s.transferBytes[dir] += len(data)
		s.add(load{})
	}
	return !alone
}

// upload makes a buffer begin with data, which must not change before the next submit or flush.
func (s *stream) upload(buffer *scratch, data []byte) {
	s.reserve(buffer, len(data)/4)
	s.writeAt(*buffer, 0, data)
}

func (s *stream) writeAt(buffer scratch, offset int, data []byte) {
	recordable := s.recordable(toDevice, data)
	if s.err == nil && recordable {
		s.commands.Write(buffer.Range(offset, len(data)), data)
	} else if s.err == nil {
		s.err = buffer.Write(offset, data)
	}
}

// read fills data from the start of a buffer, by the next flush.
func (s *stream) read(buffer scratch, data []byte) { s.readAt(buffer, 0, data) }

func (s *stream) readAt(buffer scratch, offset int, data []byte) {
	recordable := s.recordable(toHost, data)
	if s.err == nil && recordable {
		s.commands.Read(buffer.Range(offset, len(data)), data)
	} else if s.err == nil {
		s.err = buffer.Read(offset, data)
	}
}

// inputRing has a buffer for each submission in flight, so that an upload need not wait for the work on the one before.
type inputRing struct {
	buffers [maxInFlight]scratch
	next    int
}

func (r *inputRing) Close() { closeAll(r.buffers[:]...) }

// chunks is rows on the device, in buffers that each fit a binding.
type chunks struct {
	buffers     []scratch
	rows, total int // in a full buffer, and in all
}

func (s *stream) feedChunks(in input) chunks {
	c := chunks{rows: max(1, s.blockValues/in.stride), total: in.rows}
	c.buffers = make([]scratch, ceilDiv(c.total, c.rows))
	for i := range c.buffers {
		s.feed(&c.buffers[i], in.part(i*c.rows, c.count(i)))
	}
	return c
}

func (c chunks) count(chunk int) int { return min(c.rows, c.total-chunk*c.rows) }
