package abi

// MoltenVK also works without a loader.
var loaderNames = []string{
	"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib",
	"libMoltenVK.dylib", "/usr/local/lib/libMoltenVK.dylib", "/opt/homebrew/lib/libMoltenVK.dylib",
}

// InstallHint says how to get a loader and a driver on this system.
const InstallHint = "install MoltenVK (brew install vulkan-loader molten-vk)"
