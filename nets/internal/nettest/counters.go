package nettest

import (
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

// Counters returns a Vulkan device's totals, and zeros for any other.
func Counters(device *nets.Device) vk.Counters {
	if device.Vulkan() == nil {
		return vk.Counters{}
	}
	return device.Vulkan().Counters()
}
