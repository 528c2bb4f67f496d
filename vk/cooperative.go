package vk

import (
	"regexp"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// withoutTensorCores matches the names of NVIDIA's small Turing chips, whose driver emulates cooperative matrices.
var withoutTensorCores = regexp.MustCompile(`\b(GTX|MX ?\d+|T\d{3,4}|TU11\d)\b`)

// hasMatrixUnits reports whether the driver is known to list cooperative matrices only where the hardware has them. AMD's own
// drivers list them on chips that have none, and one crashes when asked for their sizes. Intel's emulate them before Xe2.
func (p *physicalDevice) hasMatrixUnits() bool {
	const xe2LeastSubgroup = 16
	switch p.driverID {
	case abi.DriverIdNvidiaProprietary, abi.DriverIdMesaNvk:
		return !withoutTensorCores.MatchString(p.info.Name)
	case abi.DriverIdMesaRadv:
		return true
	case abi.DriverIdIntelOpenSourceMesa, abi.DriverIdIntelProprietaryWindows:
		return p.leastSubgroup >= xe2LeastSubgroup
	case abi.DriverIdMesaLlvmpipe: // which has no hardware at all, and runs the tests
		return p.info.Kind == Software
	}
	return false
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
	if !device.hasMatrixUnits() || slices.ContainsFunc(cooperativeExtensions, func(name string) bool { return !device.extensions[name] }) {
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
