package abi

var loaderNames = []string{"libvulkan.so.1", "libvulkan.so"}

// InstallHint says how to get a loader and a driver on this system.
const InstallHint = "install libvulkan1 and your GPU's Vulkan driver " +
	"(Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers; NVIDIA's comes with its own driver)"
