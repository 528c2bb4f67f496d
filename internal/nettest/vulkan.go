//go:build vulkan

package nettest

func init() { Devices = append(Devices, "vulkan") }
