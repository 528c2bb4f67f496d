package vk

import "time"

// Counters are totals of what a device has been given to do.
type Counters struct {
	Submissions, Dispatches, Workgroups int
	// Waits counts the times that the host waited for its latest submission, and so let the device run out of work.
	Waits int
	// Uploaded and Downloaded are the bytes moved between the caller's memory and buffers.
	Uploaded, Downloaded int
	// DeviceTime is the time in submissions that have been waited for, by the device's clock. It is 0 without one.
	DeviceTime time.Duration
	// WaitingTime is the time that the host has spent waiting for submissions to end.
	WaitingTime time.Duration
}

// Counters returns the totals since the device was opened.
func (d *Device) Counters() Counters {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.counters
}

func (c *Counters) addSubmission(list []command) {
	c.Submissions++
	for _, cmd := range list {
		switch cmd := cmd.(type) {
		case dispatchCommand:
			c.Dispatches++
			c.Workgroups += cmd.workgroups[0] * cmd.workgroups[1] * cmd.workgroups[2]
		case hostCopy:
			c.addTransfer(cmd)
		}
	}
}

func (c *Counters) addTransfer(transfer hostCopy) {
	if transfer.dir == upload {
		c.Uploaded += len(transfer.data)
	} else {
		c.Downloaded += len(transfer.data)
	}
}
