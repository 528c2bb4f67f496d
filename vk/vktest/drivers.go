//go:build vulkan

package vktest

import (
	"testing"
	"time"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Fail makes every call of a command fail.
func Fail(t testing.TB, command string, result int32) {
	Replace(t, func(Call) int32 { return result }, command)
}

// amend changes what the driver writes to a command's second argument.
func amend[T any](t testing.TB, command string, change func(*T)) {
	Replace(t, func(c Call) int32 {
		result := c.Real()
		change(pointer[T](c, 1))
		return result
	}, command)
}

// PoseAsGPU lists every device as an integrated GPU.
func PoseAsGPU(t testing.TB) {
	amend(t, "vkGetPhysicalDeviceProperties", func(p *abi.PhysicalDeviceProperties) { p.DeviceType = abi.PhysicalDeviceTypeIntegratedGpu })
}

// link is the start of every struct in a pNext chain.
type link struct {
	sType uint32
	next  *link
}

// amendProperties changes the struct of one type among a device's properties.
func amendProperties[T any](t testing.TB, sType uint32, change func(*T)) {
	amend(t, "vkGetPhysicalDeviceProperties2", func(l *link) {
		for ; l != nil; l = l.next {
			if l.sType == sType {
				change((*T)(unsafe.Pointer(l)))
			}
		}
	})
}

// PoseAsDriver gives every device's driver a name and a version.
func PoseAsDriver(t testing.TB, name, version string) {
	amendProperties(t, abi.TypePhysicalDeviceDriverProperties, func(p *abi.PhysicalDeviceDriverProperties) {
		copy(p.DriverName[:], name+"\x00")
		copy(p.DriverInfo[:], version+"\x00")
	})
}

// RejectSavedPipelines makes a pipeline cache that starts with data fail: as it is created, or else
// once it is used. It returns a count of the failures.
func RejectSavedPipelines(t testing.TB, atCreation bool) *int {
	failures, seeded := new(int), map[abi.PipelineCache]bool{}
	Replace(t, func(c Call) int32 {
		hasData := pointer[abi.PipelineCacheCreateInfo](c, 1).InitialDataSize > 0
		if hasData && atCreation {
			*failures++
			return InitializationFailed
		}
		result := c.Real()
		seeded[*pointer[abi.PipelineCache](c, 3)] = hasData
		return result
	}, "vkCreatePipelineCache")
	Replace(t, func(c Call) int32 {
		if seeded[abi.PipelineCache(c.Args[1])] {
			*failures++
			return InitializationFailed
		}
		return c.Real()
	}, "vkCreateComputePipelines")
	return failures
}

// SplitMemory shows the driver's first memory type as two, each with a heap of its own: one that is
// only device-local, and one that is only the host's. It returns the bytes in use in each.
func SplitMemory(t testing.TB, deviceHeap, hostHeap int) *[2]int {
	type allocation struct{ heap, size int }
	sizes, used, live := [2]int{deviceHeap, hostHeap}, new([2]int), map[abi.DeviceMemory]allocation{}
	amend(t, "vkGetPhysicalDeviceMemoryProperties", func(p *abi.PhysicalDeviceMemoryProperties) {
		p.MemoryTypeCount, p.MemoryHeapCount = 2, 2
		p.MemoryTypes[1] = abi.MemoryType{PropertyFlags: p.MemoryTypes[0].PropertyFlags &^ abi.MemoryPropertyDeviceLocalBit, HeapIndex: 1}
		p.MemoryTypes[0] = abi.MemoryType{PropertyFlags: abi.MemoryPropertyDeviceLocalBit}
		p.MemoryHeaps[0] = abi.MemoryHeap{Size: uint64(deviceHeap), Flags: abi.MemoryHeapDeviceLocalBit}
		p.MemoryHeaps[1] = abi.MemoryHeap{Size: uint64(hostHeap)}
	})
	Replace(t, func(c Call) int32 {
		result := c.Real()
		pointer[abi.MemoryRequirements](c, 2).MemoryTypeBits = 0b11
		return result
	}, "vkGetBufferMemoryRequirements")
	Replace(t, func(c Call) int32 {
		info := pointer[abi.MemoryAllocateInfo](c, 1)
		a := allocation{int(info.MemoryTypeIndex), int(info.AllocationSize)}
		if used[a.heap]+a.size > sizes[a.heap] {
			return OutOfDeviceMemory
		}
		info.MemoryTypeIndex = 0
		result := c.Real()
		live[*pointer[abi.DeviceMemory](c, 3)] = a
		used[a.heap] += a.size
		return result
	}, "vkAllocateMemory")
	Replace(t, func(c Call) int32 {
		a := live[abi.DeviceMemory(c.Args[1])]
		used[a.heap] -= a.size
		return c.Real()
	}, "vkFreeMemory")
	return used
}

// Count counts the calls of a command.
func Count(t testing.TB, command string) *int {
	calls := new(int)
	Replace(t, func(c Call) int32 {
		*calls++
		return c.Real()
	}, command)
	return calls
}

// addItem lengthens the list that a command gives through its last two arguments.
func addItem[T any](t testing.TB, command string, countIndex int, item T) {
	Replace(t, func(c Call) int32 {
		result, count := c.Real(), pointer[uint32](c, countIndex)
		*count++
		if items := pointer[T](c, countIndex+1); items != nil {
			unsafe.Slice(items, *count)[*count-1] = item
		}
		return result
	}, command)
}

func offerExtension(t testing.TB, name string) {
	var extension abi.ExtensionProperties
	copy(extension.ExtensionName[:], name)
	addItem(t, "vkEnumerateDeviceExtensionProperties", 2, extension)
}

// PoseAsNVIDIA reports multiprocessors as NVIDIA's driver does.
func PoseAsNVIDIA(t testing.TB, multiprocessors uint32) {
	offerExtension(t, "VK_NV_shader_sm_builtins")
	amendProperties(t, abi.TypePhysicalDeviceShaderSMBuiltinsPropertiesNV, func(p *abi.PhysicalDeviceShaderSMBuiltinsPropertiesNV) {
		p.ShaderSMCount = multiprocessors
	})
}

// PoseAsAMD reports compute units as AMD's drivers do.
func PoseAsAMD(t testing.TB, engines, arraysEach, unitsEach uint32) {
	offerExtension(t, "VK_AMD_shader_core_properties")
	amendProperties(t, abi.TypePhysicalDeviceShaderCorePropertiesAMD, func(p *abi.PhysicalDeviceShaderCorePropertiesAMD) {
		p.ShaderEngineCount, p.ShaderArraysPerEngineCount, p.ComputeUnitsPerShaderArray = engines, arraysEach, unitsEach
	})
}

// PoseAsFastGPU is a GPU whose clock shows a microsecond for every submission.
func PoseAsFastGPU(t testing.TB) {
	PoseAsGPU(t)
	SetSpeed(t, func() time.Duration { return time.Microsecond })
}

// SetSpeed has the device's clock show that each submission took the time that elapsed returns. Its ticks must be nanoseconds.
func SetSpeed(t testing.TB, elapsed func() time.Duration) {
	Replace(t, func(c Call) int32 {
		ticks := unsafe.Slice(pointer[uint64](c, 5), uint32(c.Args[3]))
		clear(ticks)
		ticks[len(ticks)-1] = uint64(elapsed())
		return 0
	}, "vkGetQueryPoolResults")
}
