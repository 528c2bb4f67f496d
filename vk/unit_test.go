package vk

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk/internal/abi"
)

func TestFreeListNeverOverlapsAndJoinsUpAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		free := freeList{{0, 4096}}
		var held []span
		for range 100 {
			if len(held) > 0 && rapid.Bool().Draw(t, "give") {
				i := rapid.IntRange(0, len(held)-1).Draw(t, "which")
				free.give(held[i])
				held = slices.Delete(held, i, i+1)
				continue
			}
			size, alignment := rapid.IntRange(1, 600).Draw(t, "size"), 1<<rapid.IntRange(0, 8).Draw(t, "alignment")
			if s, ok := free.take(size, alignment); ok {
				if s.start%alignment != 0 || s.end-s.start != size || s.end > 4096 || slices.ContainsFunc(held, s.overlaps) {
					t.Fatalf("took %v while holding %v", s, held)
				}
				held = append(held, s)
			}
		}
		for _, s := range held {
			free.give(s)
		}
		if !slices.Equal(free, freeList{{0, 4096}}) {
			t.Fatalf("left with %v", free)
		}
	})
}

func TestBarriersOnlyWhereAWriteMeetsAnotherUse(t *testing.T) {
	a, b := &Buffer{size: 64}, &Buffer{size: 64}
	var h hazards
	for i, step := range []struct {
		access
		barrier bool
	}{
		{access{a.All(), false}, false},
		{access{a.All(), false}, false},
		{access{b.Range(0, 32), true}, false},
		{access{b.Range(32, 32), true}, false},
		{access{a.Range(8, 4), true}, true},  // write after read
		{access{b.All(), false}, false},      // ordered by the barrier before
		{access{a.All(), false}, true},       // read after write
		{access{b.Range(0, 4), true}, false}, // likewise
		{access{b.Range(0, 8), true}, true},  // write after write
	} {
		if got := h.needBarrier([]access{step.access}); got != step.barrier {
			t.Errorf("step %d: barrier %v", i, got)
		}
	}
}

func TestMemoryTypesOnRealLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		kind             Kind
		types            []uint32
		resident, cached uint32
		mapped           bool
	}{
		"discrete with a BAR window": {Discrete, []uint32{0, deviceLocal, hostVisible, hostCached, deviceLocal | hostVisible}, 1, 3, false},
		"integrated, cached":         {Integrated, []uint32{deviceLocal, deviceLocal | hostVisible, deviceLocal | hostCached}, 2, 2, true},
		"integrated, uncached":       {Integrated, []uint32{deviceLocal, deviceLocal | hostVisible}, 0, 1, false},
	} {
		d := &Device{}
		d.physical.info.Kind = c.kind
		memory := &d.physical.memory
		memory.MemoryTypeCount = uint32(len(c.types))
		for i, flags := range c.types {
			memory.MemoryTypes[i].PropertyFlags = flags
		}
		d.memory.open(d, Options{})
		resident, cached := d.memory.resident.memoryTypes(memory, ^uint32(0)), downloadPlacement.memoryTypes(memory, ^uint32(0))[0]
		if resident[0] != (memoryChoice{c.resident, c.mapped}) || len(resident) != len(c.types) || cached.index != c.cached {
			t.Errorf("%s: resident %v, read-back %v", name, resident, cached)
		}
	}
}

func TestResultsBecomeErrors(t *testing.T) {
	expect.Equal(t, check("vkX", abi.Incomplete), nil)
	expect.Is(t, check("vkX", abi.ErrorDeviceLost), ErrDeviceLost)
	err := check("vkX", abi.ErrorOutOfDeviceMemory)
	if !errors.Is(err, ErrOutOfMemory) || err.Error() != "out of device memory (vkX: VK_ERROR_OUT_OF_DEVICE_MEMORY); "+memoryHint {
		t.Error(err)
	}
}

func TestWorkGoesToAQueueWithoutGraphics(t *testing.T) {
	const transfer, compute, graphics = abi.QueueTransferBit, abi.QueueComputeBit | abi.QueueTransferBit, abi.QueueGraphicsBit | abi.QueueComputeBit | abi.QueueTransferBit
	timed := func(flags uint32) abi.QueueFamilyProperties {
		return abi.QueueFamilyProperties{QueueFlags: flags, TimestampValidBits: 64}
	}
	for _, c := range []struct {
		families  []abi.QueueFamilyProperties
		forWindow bool
		want      []uint32
	}{
		{[]abi.QueueFamilyProperties{timed(graphics), timed(transfer), timed(compute)}, false, []uint32{2, 1}},
		{[]abi.QueueFamilyProperties{timed(graphics), timed(transfer), timed(compute)}, true, []uint32{0, 1}},
		{[]abi.QueueFamilyProperties{timed(graphics), {QueueFlags: compute}}, false, []uint32{0}}, // pacing needs timestamps
		{[]abi.QueueFamilyProperties{timed(graphics)}, false, []uint32{0}},
	} {
		device := physicalDevice{families: c.families}
		expect.Equal(t, device.chooseQueues(c.forWindow), true)
		expect.Equal(t, device.queueFamilies(), c.want)
	}
}
