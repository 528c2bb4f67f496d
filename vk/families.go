package vk

import (
	"slices"

	"github.com/vkann/vkann/vk/internal/abi"
)

// findQueues chooses the queue families for work and for uploads, and reports whether the device can compute.
func (in *instance) findQueues(device *physicalDevice) bool {
	device.families, _ = enumerate("", func(count *uint32, items *abi.QueueFamilyProperties) abi.Result {
		in.GetPhysicalDeviceQueueFamilyProperties(device.handle, count, items)
		return abi.Success
	})
	return device.chooseQueues(false)
}

// chooseQueues prefers a family without graphics, whose work does not hold up the desktop's. A window needs the one with graphics.
func (p *physicalDevice) chooseQueues(forWindow bool) bool {
	computes := func(f abi.QueueFamilyProperties) bool { return f.QueueFlags&abi.QueueComputeBit != 0 }
	work := slices.IndexFunc(p.families, func(f abi.QueueFamilyProperties) bool {
		return computes(f) && (f.QueueFlags&abi.QueueGraphicsBit != 0) == forWindow && f.TimestampValidBits > 0
	})
	if work < 0 {
		work = slices.IndexFunc(p.families, computes)
	}
	// A family that can only transfer is a copy engine, which works beside the shaders.
	uploads := slices.IndexFunc(p.families, func(f abi.QueueFamilyProperties) bool {
		return f.QueueFlags&^abi.QueueSparseBindingBit == abi.QueueTransferBit
	})
	if uploads < 0 {
		uploads = work
	}
	p.queueFamily, p.uploadFamily = uint32(work), uint32(uploads)
	return work >= 0
}

func (p *physicalDevice) hasUploadQueue() bool { return p.uploadFamily != p.queueFamily }

func (p *physicalDevice) queueFamilies() []uint32 {
	return slices.Compact([]uint32{p.queueFamily, p.uploadFamily})
}

func (p *physicalDevice) timestampBits() uint32 { return p.families[p.queueFamily].TimestampValidBits }
