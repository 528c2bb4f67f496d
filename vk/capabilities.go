package vk

import (
	"errors"
	"fmt"

	"github.com/vkann/vkann/vk/internal/reflectspv"
)

// Capabilities, as the SPIR-V specification numbers them.
const (
	capabilityMatrix, capabilityShader                 = 0, 1
	capabilityFloat16, capabilityFloat64               = 9, 10
	capabilityStorage16, capabilityDeviceGroup         = 4433, 4437
	capabilityMemoryModel, capabilityMemoryModelDevice = 5345, 5346
	capabilityCooperativeMatrix                        = 6022
	// The subgroup capabilities are in the order of the bits of VkSubgroupFeatureFlags.
	firstSubgroupCapability, lastSubgroupCapability = 61, 68
)

// capabilityNames has those that a compute shader is most likely to ask for.
var capabilityNames = map[uint32]string{
	capabilityFloat16: "float16", capabilityFloat64: "float64 (Options.Float64)", 11: "int64", 12: "64-bit atomics", 22: "int16", 39: "int8",
	61: "subgroups", 62: "subgroup votes", 63: "subgroup arithmetic", 64: "subgroup ballots", 65: "subgroup shuffles",
	66: "relative subgroup shuffles", 67: "clustered subgroups", 68: "subgroup quads",
	capabilityStorage16: "16-bit buffers", 4448: "8-bit buffers", capabilityMemoryModel: "the Vulkan memory model", 5347: "buffer addresses",
	capabilityCooperativeMatrix: "cooperative matrices (Options.CooperativeMatrices)", 6033: "atomic sums of floats",
}

// supports refuses a shader that the device was not opened for. A driver need not notice, and may compute anything.
func (p *physicalDevice) supports(shader *reflectspv.Shader) error {
	const newestMajor, newestMinor = 1, 3 // of SPIR-V, in Vulkan 1.1
	if major, minor := shader.Version[0], shader.Version[1]; major != newestMajor || minor > newestMinor {
		return fmt.Errorf("%w: the shader is SPIR-V %d.%d, and the device takes up to %d.%d; compile it with --target-env=vulkan1.1",
			errors.ErrUnsupported, major, minor, newestMajor, newestMinor)
	}
	for _, capability := range shader.Capabilities {
		if p.hasCapability(capability) {
			continue
		}
		name, named := capabilityNames[capability]
		if !named {
			name = fmt.Sprint("SPIR-V capability ", capability)
		}
		return fmt.Errorf("%w: the shader needs %s, which %s was not opened with", errors.ErrUnsupported, name, p.info.Name)
	}
	return nil
}

func (p *physicalDevice) hasCapability(capability uint32) bool {
	switch capability {
	case capabilityMatrix, capabilityShader, capabilityDeviceGroup:
		return true
	case capabilityFloat64:
		return p.features.Float64
	case capabilityCooperativeMatrix, capabilityFloat16, capabilityStorage16, capabilityMemoryModel, capabilityMemoryModelDevice:
		return len(p.features.CooperativeMatrices) > 0
	}
	return capability >= firstSubgroupCapability && capability <= lastSubgroupCapability && p.subgroupOperations>>(capability-firstSubgroupCapability)&1 == 1
}
