//go:build vulkan

package expect

func init() { Devices = append(Devices, "vulkan") }
