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

func (in *instance) findFeatures(device *physicalDevice) Features {
	var c structChain
	defer c.Unpin()
	subgroups := link[abi.PhysicalDeviceSubgroupProperties](&c, abi.TypePhysicalDeviceSubgroupProperties)
	nvidia := linkIf[abi.PhysicalDeviceShaderSMBuiltinsPropertiesNV](&c, device.extensions["VK_NV_shader_sm_builtins"], abi.TypePhysicalDeviceShaderSMBuiltinsPropertiesNV)
	amd := linkIf[abi.PhysicalDeviceShaderCorePropertiesAMD](&c, device.extensions["VK_AMD_shader_core_properties"], abi.TypePhysicalDeviceShaderCorePropertiesAMD)
	in.properties(device, &c)
	const arithmetic = abi.SubgroupFeatureBasicBit | abi.SubgroupFeatureArithmeticBit
	return Features{
		Multiprocessors:    int(max(nvidia.ShaderSMCount, amd.ShaderEngineCount*amd.ShaderArraysPerEngineCount*amd.ComputeUnitsPerShaderArray)),
		SubgroupSize:       int(subgroups.SubgroupSize),
		SubgroupArithmetic: subgroups.SupportedStages&abi.ShaderStageComputeBit != 0 && subgroups.SupportedOperations&arithmetic == arithmetic,
	}
}

var cooperativeExtensions = []string{
	"VK_KHR_cooperative_matrix", "VK_KHR_vulkan_memory_model", "VK_KHR_shader_float16_int8", "VK_EXT_subgroup_size_control",
}

// cooperativeFeatures links the structs of the features that cooperative matrices need, and returns those features.
func cooperativeFeatures(c *structChain) []*uint32 {
	// Once the memory model is on, every shader's atomics need its device scope.
	model := link[abi.PhysicalDeviceVulkanMemoryModelFeatures](c, abi.TypePhysicalDeviceVulkanMemoryModelFeatures)
	return []*uint32{
		&link[abi.PhysicalDeviceCooperativeMatrixFeaturesKHR](c, abi.TypePhysicalDeviceCooperativeMatrixFeaturesKHR).CooperativeMatrix,
		&model.VulkanMemoryModel, &model.VulkanMemoryModelDeviceScope,
		&link[abi.PhysicalDeviceShaderFloat16Int8Features](c, abi.TypePhysicalDeviceShaderFloat16Int8Features).ShaderFloat16,
		&link[abi.PhysicalDevice16BitStorageFeatures](c, abi.TypePhysicalDevice16BitStorageFeatures).StorageBuffer16BitAccess,
		&link[abi.PhysicalDeviceSubgroupSizeControlFeatures](c, abi.TypePhysicalDeviceSubgroupSizeControlFeatures).ComputeFullSubgroups,
	}
}

// cooperativeShapes is empty unless the device has all that cooperative matrices need.
func (in *instance) cooperativeShapes(device *physicalDevice) (shapes [][3]int) {
	if slices.ContainsFunc(cooperativeExtensions, func(name string) bool { return !device.extensions[name] }) {
		return nil
	}
	var c structChain
	defer c.Unpin()
	needed := cooperativeFeatures(&c)
	in.GetPhysicalDeviceFeatures2(device.handle, &abi.PhysicalDeviceFeatures2{SType: abi.TypePhysicalDeviceFeatures2, PNext: c.head})
	var funcs abi.CooperativeFuncs
	find, err := abi.InstanceFinder(in.handle)
	if err != nil || funcs.Load(find) != nil || slices.ContainsFunc(needed, func(has *uint32) bool { return *has == 0 }) {
		return nil
	}
	offered, err := enumerate("listing cooperative matrices", func(count *uint32, items *abi.CooperativeMatrixPropertiesKHR) abi.Result {
		for i, all := 0, unsafe.Slice(items, *count); i < len(all); i++ {
			all[i].SType = abi.TypeCooperativeMatrixPropertiesKHR
		}
		return funcs.GetPhysicalDeviceCooperativeMatrixPropertiesKHR(device.handle, count, items)
	})
	if err != nil {
		return nil
	}
	const half, single = abi.ComponentTypeFloat16Khr, abi.ComponentTypeFloat32Khr
	for _, p := range offered {
		if p.Scope == abi.ScopeSubgroupKhr && p.SaturatingAccumulation == 0 && [...]uint32{p.AType, p.BType, p.CType, p.ResultType} == [...]uint32{half, half, single, single} {
			shapes = append(shapes, [3]int{int(p.MSize), int(p.NSize), int(p.KSize)})
		}
	}
	return shapes
}
