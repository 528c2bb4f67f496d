//go:build vulkan

package vktest

import (
	"testing"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// CopyEngine is what a pretended queue family has seen.
type CopyEngine struct{ Submissions, ExclusiveBuffers int }

// AddCopyEngine gives a driver with one queue family a second, which can only transfer. Its work goes to the real queue.
func AddCopyEngine(t testing.TB) *CopyEngine {
	const pretendedQueue = 1 << 20
	engine := new(CopyEngine)
	var realQueue abi.Queue
	addItem(t, "vkGetPhysicalDeviceQueueFamilyProperties", 1, abi.QueueFamilyProperties{QueueFlags: abi.QueueTransferBit, QueueCount: 1})
	Replace(t, func(c Call) int32 {
		info := pointer[abi.DeviceCreateInfo](c, 1)
		if queues := unsafe.Slice(info.PQueueCreateInfos, info.QueueCreateInfoCount); len(queues) != 2 || queues[1].QueueFamilyIndex != 1 {
			return InitializationFailed
		}
		info.QueueCreateInfoCount = 1
		return c.Real()
	}, "vkCreateDevice")
	Replace(t, func(c Call) int32 {
		if uint32(c.Args[1]) == 1 {
			*pointer[abi.Queue](c, 3) = pretendedQueue
			return 0
		}
		result := c.Real()
		realQueue = *pointer[abi.Queue](c, 3)
		return result
	}, "vkGetDeviceQueue")
	Replace(t, func(c Call) int32 {
		pointer[abi.CommandPoolCreateInfo](c, 1).QueueFamilyIndex = 0
		return c.Real()
	}, "vkCreateCommandPool")
	Replace(t, func(c Call) int32 {
		info := pointer[abi.BufferCreateInfo](c, 1)
		if info.SharingMode != abi.SharingModeConcurrent || info.QueueFamilyIndexCount != 2 {
			engine.ExclusiveBuffers++
		}
		info.SharingMode, info.QueueFamilyIndexCount = 0, 0
		return c.Real()
	}, "vkCreateBuffer")
	Replace(t, func(c Call) int32 {
		if c.Args[0] == pretendedQueue {
			engine.Submissions++
			c.Args[0] = uintptr(realQueue)
		}
		return c.Real()
	}, "vkQueueSubmit")
	return engine
}
