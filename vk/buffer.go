package vk

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Buffer is device-local memory that can be bound as a storage or a uniform buffer.
type Buffer struct {
	device *Device
	size   int
	handle abi.Buffer // 0 once closed
	memory allocation
	mapped []byte // nil where the host goes through staging
}

// Range is a part of a buffer.
type Range struct {
	buffer *Buffer
	span
}

// NewBuffer allocates size bytes, with undefined contents.
func (d *Device) NewBuffer(size int) (b *Buffer, err error) {
	err = d.locked(func() error {
		b, err = d.newBuffer(size, d.memory.resident)
		return err
	})
	return b, err
}

func (d *Device) newBuffer(size int, where placement) (*Buffer, error) {
	if size <= 0 {
		return nil, fmt.Errorf("a buffer's size must be positive, not %d", size)
	}
	if largest := d.Limits().BufferSize; size > largest {
		return nil, fmt.Errorf("%w: needed %s in one buffer, and the device allows %s", ErrOutOfMemory, mebibytes(size), mebibytes(largest))
	}
	b := &Buffer{device: d, size: size}
	info := abi.BufferCreateInfo{
		SType: abi.TypeBufferCreateInfo,
		Size:  uint64(size),
		Usage: abi.BufferUsageStorageBufferBit | abi.BufferUsageUniformBufferBit | abi.BufferUsageIndirectBufferBit |
			abi.BufferUsageTransferSrcBit | abi.BufferUsageTransferDstBit,
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	if families := d.physical.queueFamilies(); len(families) > 1 {
		info.SharingMode, info.QueueFamilyIndexCount, info.PQueueFamilyIndices = abi.SharingModeConcurrent, uint32(len(families)), pinnedSlice(&pins, families)
	}
	if err := check("vkCreateBuffer", d.api.CreateBuffer(d.handle, &info, nil, &b.handle)); err != nil {
		return nil, err
	}
	var need abi.MemoryRequirements
	d.api.GetBufferMemoryRequirements(d.handle, b.handle, &need)
	var err error
	b.memory, err = d.memory.allocate(need, where)
	if err == nil {
		err = check("vkBindBufferMemory", d.api.BindBufferMemory(d.handle, b.handle, b.memory.block.handle, uint64(b.memory.start)))
	}
	if err != nil {
		b.destroy()
		return nil, err
	}
	if mapped := b.memory.block.mapped; mapped != nil {
		b.mapped = mapped[b.memory.start:][:size]
	}
	d.buffers[b] = struct{}{}
	return b, nil
}

// Size returns the buffer's size.
func (b *Buffer) Size() int { return b.size }

// All returns the whole buffer as a range.
func (b *Buffer) All() Range { return b.Range(0, b.size) }

// Range returns size bytes from offset. Its bounds are checked when it is used.
func (b *Buffer) Range(offset, size int) Range { return Range{b, span{offset, offset + size}} }

func (r Range) size() int { return r.end - r.start }

func (r Range) mapped() []byte { return r.buffer.mapped[r.start:r.end] }

func (r Range) validate(d *Device) error {
	switch {
	case r.buffer == nil || r.buffer.device != d:
		return errors.New("the range is not of this device's buffers")
	case r.buffer.handle == 0:
		return fmt.Errorf("buffer %w", ErrClosed)
	case r.start < 0 || r.end < r.start || r.end > r.buffer.size:
		return fmt.Errorf("bytes %d to %d are outside a buffer of %d", r.start, r.end, r.buffer.size)
	}
	return nil
}

type direction int

const (
	upload direction = iota
	download
)

// Write copies data into the buffer at offset, after the work that has been submitted.
func (b *Buffer) Write(offset int, data []byte) error { return b.transfer(upload, offset, data) }

// Read fills data from the buffer at offset, after the work that has been submitted.
func (b *Buffer) Read(offset int, data []byte) error { return b.transfer(download, offset, data) }

func (b *Buffer) transfer(dir direction, offset int, data []byte) error {
	return b.device.locked(func() error {
		d, c := b.device, hostCopy{dir, b.Range(offset, len(data)), data}
		if err := c.validate(d); err != nil {
			return err
		}
		if b.mapped == nil {
			return b.stage(dir, offset, data)
		}
		if err := d.queue.waitForUses(c.access()); err != nil {
			return err
		}
		if dir == upload {
			copyOnHost(c.deviceSide.mapped(), data)
		} else {
			copyOnHost(data, c.deviceSide.mapped())
		}
		d.counters.addTransfer(c)
		return nil
	})
}

// stagedPart is the size that a large transfer is cut to, so that the host copies one part while the device copies another.
const stagedPart = 8 << 20

// stage waits only for a read.
func (b *Buffer) stage(dir direction, offset int, data []byte) (err error) {
	q := &b.device.queue
	var parts []*Submission
	for part := range slices.Chunk(data, stagedPart) {
		commands := b.device.NewCommands()
		commands.list = []command{hostCopy{dir, b.Range(offset, len(part)), part}}
		var s *Submission
		s, err = q.submit(commands, false)
		if err != nil {
			break
		}
		parts, offset = append(parts, s), offset+len(part)
	}
	if dir == download {
		for _, s := range parts {
			err = cmp.Or(err, q.waitFor(s))
		}
	}
	return err
}

// Close frees the buffer, once the work that uses it is done. Closing a nil or closed buffer does nothing.
func (b *Buffer) Close() {
	if b != nil {
		b.device.mu.Lock()
		defer b.device.mu.Unlock()
		_ = b.device.queue.waitForUses(access{b.All(), true}) // the error stays with its submission
		b.destroy()
	}
}

func (b *Buffer) destroy() {
	if b.handle == 0 {
		return
	}
	d := b.device
	d.api.DestroyBuffer(d.handle, b.handle, nil)
	if b.memory.block != nil {
		d.memory.release(b.memory)
	}
	delete(d.buffers, b)
	b.handle, b.mapped = 0, nil
}
