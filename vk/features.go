package vk

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Features are what a device offers beyond Vulkan 1.1's floor, and how large it is.
type Features struct {
	// Multiprocessors counts NVIDIA's streaming multiprocessors or AMD's compute units. It is 0 for others.
	Multiprocessors int
	// SubgroupSize is the usual number of lanes. Some drivers compile a shader for fewer.
	SubgroupSize int
	// SubgroupArithmetic means that compute shaders can use GL_KHR_shader_subgroup_arithmetic.
	SubgroupArithmetic bool
	// CooperativeMatrices lists the sizes M, N and K at which a subgroup can multiply float16 matrices
	// into float32 sums. It is empty without [Options.CooperativeMatrices]. A shader that uses them
	// must have whole subgroups along x, and may also use float16 arithmetic and buffers.
	CooperativeMatrices [][3]int
	// Float64 means that shaders can use double. It is false without [Options.Float64].
	Float64 bool
}

// Features returns what shaders may use on the device.
func (d *Device) Features() Features {
	features := d.physical.features
	features.CooperativeMatrices = slices.Clone(features.CooperativeMatrices)
	return features
}

// structChain links Vulkan structs through their pNext fields.
type structChain struct {
	runtime.Pinner
	head unsafe.Pointer
}

// link puts a struct, which begins with sType and pNext, at the head of the chain.
func link[T any](c *structChain, sType uint32) *T {
	value := pinned(&c.Pinner, new(T))
	header := (*struct {
		sType uint32
		next  unsafe.Pointer
	})(unsafe.Pointer(value))
	header.sType, header.next, c.head = sType, c.head, unsafe.Pointer(value)
	return value
}

// linkIf gives a zero struct where the driver lacks the extension that fills it.
func linkIf[T any](c *structChain, offered bool, sType uint32) *T {
	if !offered {
		return new(T)
	}
	return link[T](c, sType)
}

func (in *instance) properties(device *physicalDevice, c *structChain) {
	in.GetPhysicalDeviceProperties2(device.handle, &abi.PhysicalDeviceProperties2{SType: abi.TypePhysicalDeviceProperties2, PNext: c.head})
}

func (in *instance) findFeatures(device *physicalDevice) {
	var c structChain
	defer c.Unpin()
	subgroups := link[abi.PhysicalDeviceSubgroupProperties](&c, abi.TypePhysicalDeviceSubgroupProperties)
	nvidia := linkIf[abi.PhysicalDeviceShaderSMBuiltinsPropertiesNV](&c, device.extensions["VK_NV_shader_sm_builtins"], abi.TypePhysicalDeviceShaderSMBuiltinsPropertiesNV)
	amd := linkIf[abi.PhysicalDeviceShaderCorePropertiesAMD](&c, device.extensions["VK_AMD_shader_core_properties"], abi.TypePhysicalDeviceShaderCorePropertiesAMD)
	sizes := linkIf[abi.PhysicalDeviceSubgroupSizeControlProperties](&c, device.extensions["VK_EXT_subgroup_size_control"], abi.TypePhysicalDeviceSubgroupSizeControlProperties)
	in.properties(device, &c)
	device.leastSubgroup = sizes.MinSubgroupSize
	if subgroups.SupportedStages&abi.ShaderStageComputeBit != 0 {
		device.subgroupOperations = subgroups.SupportedOperations
	}
	const arithmetic = abi.SubgroupFeatureBasicBit | abi.SubgroupFeatureArithmeticBit
	device.features = Features{
		Multiprocessors:    int(max(nvidia.ShaderSMCount, amd.ShaderEngineCount*amd.ShaderArraysPerEngineCount*amd.ComputeUnitsPerShaderArray)),
		SubgroupSize:       int(subgroups.SubgroupSize),
		SubgroupArithmetic: device.subgroupOperations&arithmetic == arithmetic,
	}
}

func (in *instance) offersFloat64(device *physicalDevice) bool {
	offered := abi.PhysicalDeviceFeatures2{SType: abi.TypePhysicalDeviceFeatures2}
	in.GetPhysicalDeviceFeatures2(device.handle, &offered)
	return offered.Features.ShaderFloat64 != 0
}
