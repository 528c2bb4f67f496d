package vulkan

import (
	"fmt"

	"github.com/vkann/vkann/vk"
)

// HasGPU reports whether the best Vulkan device is hardware. It may still fail to open.
func HasGPU() bool {
	devices, err := vk.Devices()
	return err == nil && devices[0].Kind != vk.Software
}

// checkDriver refuses a driver that is known to miscompile the shaders.
func checkDriver(info vk.Info) error {
	var major, minor int
	if n, _ := fmt.Sscanf(info.Driver, "MoltenVK %d.%d", &major, &minor); n == 2 && (major < 1 || major == 1 && minor < 4) {
		return fmt.Errorf("%s cannot size a shader's arrays from its workgroup; install MoltenVK 1.4.0 or later (brew upgrade molten-vk)", info.Driver)
	}
	return nil
}
