package vulkan

import (
	"context"
	"fmt"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// stream records one call's work, and submits it a budget at a time. After an error
// it does nothing, and finish reports that error.
type stream struct {
	*backend
	ctx   context.Context
	pacer *pacer
	err   error

	commands       *vk.Commands
	work, recorded int
	transferBytes  int // bytes of recorded transfers
}

func (b *backend) newStream(ctx context.Context, p *pacer) *stream {
	return &stream{backend: b, ctx: ctx, pacer: p, err: ctx.Err(), commands: b.device.NewCommands()}
}

// dispatch runs count workgroups, in as many dispatches as the budget and the device's limit need.
func (s *stream) dispatch(compiled *vk.Pipeline, count, workEach int, push any, buffers []scratch) {
	for first := 0; first < count && s.err == nil; {
		ranges := make([]vk.Range, len(buffers))
		for i, buffer := range buffers {
			ranges[i] = buffer.All()
		}
		part := min(count-first, s.device.Limits().Workgroups[0], max(s.shape.minGroups, s.pacer.budget()/max(1, workEach)))
		s.commands.Dispatch(compiled, groups(part), pack(streamPush{first}, push), ranges...)
		first, s.work, s.recorded = first+part, s.work+part*workEach+stepOverhead/2, s.recorded+1
		if s.work >= s.pacer.budget() || s.recorded >= 2*maxStepsPerSubmission {
			s.flush()
		}
	}
}

// zero makes room for so many words, and clears them.
func (s *stream) zero(buffer *scratch, words int) {
	s.reserve(buffer, words)
	if s.err == nil {
		s.commands.Fill(buffer.Range(0, 4*words), 0)
		s.recorded++
	}
}

func (s *stream) flush() {
	if s.err == nil && s.recorded > 0 {
		s.err = s.pacer.run(s.ctx, s.commands, s.work)
		s.commands, s.work, s.recorded, s.transferBytes = s.device.NewCommands(), 0, 0, 0
	}
}

// reserve makes room for so many 32-bit words, and may lose the contents.
func (s *stream) reserve(buffer *scratch, words int) {
	if s.err != nil || buffer.Buffer != nil && buffer.Size() >= 4*words {
		return
	}
	s.flush()
	if s.err == nil && 4*words > largestBinding(s.device) {
		s.err = fmt.Errorf("%w: the model needs %d bytes in one binding, and the device allows %d; use a smaller one or the cpu device",
			vk.ErrOutOfMemory, 4*words, largestBinding(s.device))
	}
	if s.err == nil {
		s.err = buffer.reserve(s.device, 4*words)
	}
}

// recordable reports whether a transfer can go in the same submission as the work. While
// kernels are being timed it cannot, since it would count as computing.
func (s *stream) recordable(data []byte) bool {
	s.transferBytes += len(data)
	if s.transferBytes > chunkBytes || kernel.Timed(s.ctx) {
		s.flush()
		s.transferBytes = 0
		return false
	}
	s.recorded++
	return true
}

// upload makes a buffer begin with data, which must not change before the next flush.
func (s *stream) upload(buffer *scratch, data []byte) {
	s.reserve(buffer, len(data)/4)
	recordable := s.recordable(data)
	if s.err == nil && recordable {
		s.commands.Write(buffer.Range(0, len(data)), data)
	} else if s.err == nil {
		s.err = buffer.Write(0, data)
	}
}

// read fills data from the start of a buffer, by the next flush.
func (s *stream) read(buffer scratch, data []byte) {
	recordable := s.recordable(data)
	if s.err == nil && recordable {
		s.commands.Read(buffer.Range(0, len(data)), data)
	} else if s.err == nil {
		s.err = buffer.Read(0, data)
	}
}

func (s *stream) finish() error {
	s.flush()
	return s.err
}

// finishSetup submits the uploads for a model that stays on the device, and closes the model if they failed.
func finishSetup[T interface{ Close() }](s *stream, resident T) (zero T, _ error) {
	if err := s.finish(); err != nil {
		resident.Close()
		return zero, err
	}
	return resident, nil
}

// chunks is rows on the device, in buffers that each fit a binding.
type chunks struct {
	buffers     []scratch
	rows, total int // in a full buffer, and in all
}

func (s *stream) uploadChunks(values []float32, stride int) chunks {
	c := chunks{rows: max(1, s.blockValues/stride), total: len(values) / stride}
	c.buffers = make([]scratch, ceilDiv(c.total, c.rows))
	for i := range c.buffers {
		s.upload(&c.buffers[i], raw(values[i*c.rows*stride:][:c.count(i)*stride]))
	}
	return c
}

func (c chunks) count(chunk int) int { return min(c.rows, c.total-chunk*c.rows) }
