// Package nettest runs a test on each device that the build has.
package nettest

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

// Open opens a device until the test ends, and fails it on any late message from the validation layer.
// It leaves out the checks before first use, which would add to what tests count, and could hide a fast path's fault.
func Open(t testing.TB, name string) *nets.Device {
	t.Helper()
	device, _, err := nets.OpenFor(name, nets.Job{Unchecked: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := device.Close(); err != nil {
			t.Error(err)
		}
	})
	return device
}

// OnEachDevice runs test once for each of expect.Devices.
func OnEachDevice(t *testing.T, test func(*testing.T, *nets.Device)) {
	for _, name := range expect.Devices {
		t.Run(name, func(t *testing.T) { test(t, Open(t, name)) })
	}
}

// Counters returns a Vulkan device's totals, and zeros for any other.
func Counters(device *nets.Device) vk.Counters {
	if device.Vulkan() == nil {
		return vk.Counters{}
	}
	return device.Vulkan().Counters()
}
