package vk

import (
	"errors"
	"fmt"
	"math/bits"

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
	if err := check("vkCreateBuffer", d.api.CreateBuffer(d.handle, &abi.BufferCreateInfo{
		SType: abi.TypeBufferCreateInfo,
		Size:  uint64(size),
		Usage: abi.BufferUsageStorageBufferBit | abi.BufferUsageUniformBufferBit |
			abi.BufferUsageTransferSrcBit | abi.BufferUsageTransferDstBit,
	}, nil, &b.handle)); err != nil {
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

// Write copies data into the buffer at offset.
func (b *Buffer) Write(offset int, data []byte) error { return b.transfer(upload, offset, data) }

// Read fills data from the buffer at offset.
func (b *Buffer) Read(offset int, data []byte) error { return b.transfer(download, offset, data) }

func (b *Buffer) transfer(dir direction, offset int, data []byte) error {
	return b.device.locked(func() error {
		if err := b.Range(offset, len(data)).validate(b.device); err != nil {
			return err
		}
		switch {
		case b.mapped == nil:
			return b.stage(dir, offset, data)
		case dir == upload:
			copy(b.mapped[offset:], data)
		default:
			copy(data, b.mapped[offset:])
		}
		return nil
	})
}

func (b *Buffer) stage(dir direction, offset int, data []byte) error {
	d := b.device
	for len(data) > 0 {
		size := min(len(data), blockSize)
		staging, err := d.stagingBuffer(dir, size)
		if err != nil {
			return err
		}
		hostSide, deviceSide := staging.Range(0, size), b.Range(offset, size)
		if dir == upload {
			copy(staging.mapped, data[:size])
			_, err = d.queue.submit([]command{copyCommand{deviceSide, hostSide}})
		} else {
			_, err = d.queue.submit([]command{copyCommand{hostSide, deviceSide}})
			copy(data[:size], staging.mapped)
		}
		if err != nil {
			return err
		}
		offset, data = offset+size, data[size:]
	}
	return nil
}

func (d *Device) stagingBuffer(dir direction, size int) (_ *Buffer, err error) {
	if old := d.staging[dir]; old != nil {
		if old.size >= size {
			return old, nil
		}
		old.destroy()
	}
	where := [...]placement{upload: uploadPlacement, download: downloadPlacement}[dir]
	d.staging[dir], err = d.newBuffer(1<<bits.Len(uint(size-1)), where)
	return d.staging[dir], err
}

// Close frees the buffer. Closing a nil or closed buffer does nothing.
func (b *Buffer) Close() {
	if b != nil {
		b.device.mu.Lock()
		defer b.device.mu.Unlock()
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
