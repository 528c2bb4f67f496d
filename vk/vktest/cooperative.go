//go:build vulkan

package vktest

import (
	"testing"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Values of VkDriverId.
const (
	DriverAMDWindows = 1
	DriverAMDVLK     = 2
	DriverRADV       = abi.DriverIdMesaRadv
	DriverNVIDIA     = abi.DriverIdNvidiaProprietary
	DriverANV        = abi.DriverIdIntelOpenSourceMesa
)

// OfferCooperativeMatrices poses as a GPU that lists all that cooperative matrices need, and then has no size of them.
// It returns a count of the times that it was asked for the sizes.
func OfferCooperativeMatrices(t testing.TB, name string, driverID, leastSubgroup uint32) *int {
	PoseAsGPU(t)
	amend(t, "vkGetPhysicalDeviceProperties", func(p *abi.PhysicalDeviceProperties) { copy(p.DeviceName[:], name+"\x00") })
	amendProperties(t, abi.TypePhysicalDeviceDriverProperties, func(p *abi.PhysicalDeviceDriverProperties) { p.DriverID = driverID })
	amendProperties(t, abi.TypePhysicalDeviceSubgroupSizeControlProperties, func(p *abi.PhysicalDeviceSubgroupSizeControlProperties) {
		p.MinSubgroupSize = leastSubgroup
	})
	offerExtension(t, "VK_KHR_cooperative_matrix")
	amend(t, "vkGetPhysicalDeviceFeatures2", func(l *link) {
		for ; l != nil; l = l.next {
			if l.sType == abi.TypePhysicalDeviceCooperativeMatrixFeaturesKHR {
				(*abi.PhysicalDeviceCooperativeMatrixFeaturesKHR)(unsafe.Pointer(l)).CooperativeMatrix = 1
			}
		}
	})
	questions := new(int)
	Replace(t, func(c Call) int32 {
		*questions++
		*pointer[uint32](c, 1) = 0
		return 0
	}, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR")
	return questions
}
