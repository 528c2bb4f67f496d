package vk

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// blockSize is the size of the allocations that small buffers share.
const blockSize = 16 << 20

const (
	deviceLocal = abi.MemoryPropertyDeviceLocalBit
	hostVisible = abi.MemoryPropertyHostVisibleBit | abi.MemoryPropertyHostCoherentBit
	hostCached  = hostVisible | abi.MemoryPropertyHostCachedBit
	anyMemory   = 0
	// Any other property needs a feature, or is for images.
	plainMemory = deviceLocal | hostCached
)

// placement lists sets of memory properties, in order of preference. Memory is
// mapped if the set that it was chosen by is host-visible.
type placement []uint32

var (
	uploadPlacement   = placement{hostVisible}
	downloadPlacement = placement{hostCached, hostVisible}
)

// memoryChoice is a memory type, and whether to map it.
type memoryChoice struct {
	index  uint32
	mapped bool
}

// memoryTypes lists the allowed types that suit the placement, best first.
func (where placement) memoryTypes(memory *abi.PhysicalDeviceMemoryProperties, allowed uint32) (choices []memoryChoice) {
	for _, want := range where {
		for i := range memory.MemoryTypeCount {
			if flags := memory.MemoryTypes[i].PropertyFlags; allowed&(1<<i) != 0 && flags&want == want && flags&^plainMemory == 0 {
				choices = append(choices, memoryChoice{i, want&hostVisible != 0})
				allowed &^= 1 << i
			}
		}
	}
	return choices
}

type block struct {
	handle     abi.DeviceMemory
	memoryType uint32
	size       int
	mapped     []byte
	free       freeList
}

func (b *block) unused() bool { return len(b.free) == 1 && b.free[0] == span{0, b.size} }

type allocation struct {
	block *block
	span
}

type allocator struct {
	device   *Device
	resident placement // for the caller's buffers
	limit    int
	held     atomic.Int64 // read without the lock
	blocks   []*block
}

func (a *allocator) open(d *Device, options Options) {
	// The host's memory is the last resort: an integrated GPU may have as little as 256 MiB of its own.
	a.device, a.resident, a.limit = d, placement{deviceLocal, anyMemory}, options.MemoryLimit
	// Uncached memory is too slow to read in place, and a discrete GPU's is across a bus.
	if !options.ForceStaging && d.physical.info.Kind != Discrete {
		a.resident = placement{deviceLocal | hostCached, deviceLocal, hostCached, anyMemory}
	}
}

// allocate takes memory of the first suitable type that has room.
func (a *allocator) allocate(need abi.MemoryRequirements, where placement) (allocation, error) {
	choices := where.memoryTypes(&a.device.physical.memory, need.MemoryTypeBits)
	if len(choices) == 0 {
		return allocation{}, errors.New("the device has no suitable memory type")
	}
	for _, choice := range choices {
		taken, err := a.allocateFrom(choice, int(need.Size), int(need.Alignment))
		if !errors.Is(err, ErrOutOfMemory) {
			return taken, err
		}
	}
	return allocation{}, fmt.Errorf("%w: needed %s more, with %s in use; %s", ErrOutOfMemory, mebibytes(int(need.Size)), mebibytes(a.device.Allocated()), memoryHint)
}

func (a *allocator) allocateFrom(choice memoryChoice, size, alignment int) (allocation, error) {
	for _, b := range a.blocks {
		if b.memoryType == choice.index && (b.mapped != nil) == choice.mapped {
			taken, ok := b.free.take(size, alignment)
			if ok {
				return allocation{b, taken}, nil
			}
		}
	}
	b, err := a.newBlock(choice.index, max(size, blockSize), choice.mapped)
	if errors.Is(err, ErrOutOfMemory) {
		a.freeUnused(nil)
		b, err = a.newBlock(choice.index, size, choice.mapped)
	}
	if err != nil {
		return allocation{}, err
	}
	taken, _ := b.free.take(size, alignment)
	return allocation{b, taken}, nil
}

func (a *allocator) newBlock(memoryType uint32, size int, mapped bool) (*block, error) {
	d := a.device
	memory := &d.physical.memory
	heapSize := memory.MemoryHeaps[memory.MemoryTypes[memoryType].HeapIndex].Size
	if a.limit > 0 && d.Allocated()+size > a.limit || uint64(size) > heapSize || len(a.blocks) == d.Limits().Allocations {
		return nil, ErrOutOfMemory
	}
	b := &block{memoryType: memoryType, size: size, free: freeList{{0, size}}}
	info := abi.MemoryAllocateInfo{SType: abi.TypeMemoryAllocateInfo, AllocationSize: uint64(size), MemoryTypeIndex: memoryType}
	if err := check("vkAllocateMemory", d.api.AllocateMemory(d.handle, &info, nil, &b.handle)); err != nil {
		return nil, err
	}
	if mapped {
		var address unsafe.Pointer
		if err := check("vkMapMemory", d.api.MapMemory(d.handle, b.handle, 0, uint64(size), 0, &address)); err != nil {
			d.api.FreeMemory(d.handle, b.handle, nil)
			return nil, err
		}
		b.mapped = unsafe.Slice((*byte)(address), size)
	}
	a.held.Add(int64(size))
	a.blocks = append(a.blocks, b)
	return b, nil
}

// release keeps at most one empty block, so that a buffer made and closed in a loop costs no allocation.
func (a *allocator) release(held allocation) {
	held.block.free.give(held.span)
	if !held.block.unused() {
		return
	}
	if held.block.size == blockSize {
		a.freeUnused(held.block)
	} else {
		a.freeUnused(nil)
	}
}

func (a *allocator) freeUnused(spare *block) {
	a.blocks = slices.DeleteFunc(a.blocks, func(b *block) bool {
		if b == spare || !b.unused() {
			return false
		}
		a.device.api.FreeMemory(a.device.handle, b.handle, nil)
		a.held.Add(-int64(b.size))
		return true
	})
}

// close follows the release of every buffer.
func (a *allocator) close() { a.freeUnused(nil) }

func mebibytes(size int) string { return fmt.Sprintf("%.1f MiB", float64(size)/(1<<20)) }
