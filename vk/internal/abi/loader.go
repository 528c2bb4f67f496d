package abi

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/vkann/vkann/internal/dl"
)

var loaderNames, installHint = loader()

// InstallHint says how to get a loader and a driver on this system.
var InstallHint = installHint

func loader() (names []string, hint string) {
	switch runtime.GOOS {
	case "darwin", "ios": // MoltenVK also works without a loader
		return []string{"libvulkan.1.dylib", "libMoltenVK.dylib"}, "install MoltenVK (brew install vulkan-loader molten-vk)"
	case "windows":
		return []string{"vulkan-1.dll"}, "install the current driver from your GPU's maker, which includes Vulkan"
	}
	return []string{"libvulkan.so.1", "libvulkan.so"}, "install libvulkan1 and your GPU's Vulkan driver " +
		"(Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers; NVIDIA's comes with its own driver, and also needs libegl1)"
}

var getInstanceProcAddr = sync.OnceValues(func() (address uintptr, first error) {
	for _, name := range loaderNames {
		library, err := dl.Open(name)
		if err == nil {
			address, err = library.Symbol("vkGetInstanceProcAddr")
		}
		if err == nil {
			return address, nil
		}
		first = cmp.Or(first, err)
	}
	return 0, first
})
