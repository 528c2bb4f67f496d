package door

import (
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

// listDevices returns a line for each, whose first word is its name.
func (c *call) listDevices() (result, error) {
	var lines []string
	infos, _ := vk.Devices() // without Vulkan there is still cpu
	for i, info := range infos {
		lines = append(lines, vulkan.Describe(i, info))
	}
	err := c.door.devices.Use("cpu", nets.Job{}, func(device *nets.Device) error {
		lines = append(lines, device.Name())
		return nil
	})
	return result{"devices": lines}, err
}

// closeDevices comes before the host exits. It ends the other calls, which would otherwise run while a driver is unloaded,
// and closes the devices, which saves their compiled shaders.
func (c *call) closeDevices() (result, error) {
	var others []*call
	c.door.mu.Lock()
	for _, other := range c.door.calls {
		if other != c {
			other.cancel()
			others = append(others, other)
		}
	}
	c.door.mu.Unlock()
	for _, other := range others {
		<-other.done
	}
	return nil, c.door.devices.Close()
}
