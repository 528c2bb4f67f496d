package bench

import (
	"fmt"

	"github.com/vkann/vkann/vk"
)

// Counts are what one run gives a Vulkan device to do. [vk.Counters] defines them.
type Counts struct {
	Submissions     int     `json:"submissions"`
	Dispatches      int     `json:"dispatches"`
	Workgroups      int     `json:"workgroups"`
	HostWaits       int     `json:"host_waits"`
	UploadedBytes   int     `json:"uploaded_bytes"`
	DownloadedBytes int     `json:"downloaded_bytes"`
	DeviceMS        float64 `json:"device_ms"`
}

// count makes one run on a Vulkan device, and none on another.
func (b Bench) count(run func() error) (*Counts, error) {
	device, counted := backendOf(b.device).(interface{ Counters() vk.Counters })
	if !counted {
		return nil, nil
	}
	before := device.Counters()
	err := run()
	after := device.Counters()
	return &Counts{
		Submissions: after.Submissions - before.Submissions, Dispatches: after.Dispatches - before.Dispatches,
		Workgroups: after.Workgroups - before.Workgroups, HostWaits: after.Waits - before.Waits,
		UploadedBytes: after.Uploaded - before.Uploaded, DownloadedBytes: after.Downloaded - before.Downloaded,
		DeviceMS: 1000 * (after.DeviceTime - before.DeviceTime).Seconds(),
	}, err
}

// Heading names the columns that the counts add to a table, each after a tab.
func (c *Counts) Heading() string {
	if c == nil {
		return ""
	}
	return "\tdevice ms\tdispatches\tworkgroups\thost waits\tMB up\tMB down"
}

// Cells fills those columns.
func (c *Counts) Cells() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("\t%.2f\t%d\t%d\t%d\t%.2f\t%.2f", c.DeviceMS, c.Dispatches, c.Workgroups, c.HostWaits, float64(c.UploadedBytes)/1e6, float64(c.DownloadedBytes)/1e6)
}
