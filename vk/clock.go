package vk

import (
	"time"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// clock holds the timestamp queries of one submission: its start, the caller's timestamps, and its end.
type clock struct {
	device         *Device
	pool           abi.QueryPool
	capacity, used uint32
}

// reset makes room for the timestamps in list.
func (c *clock) reset(commands abi.CommandBuffer, list []command) error {
	d := c.device
	if d.physical.timestampBits == 0 {
		return nil
	}
	count := uint32(2)
	for _, cmd := range list {
		if _, ok := cmd.(timestampCommand); ok {
			count++
		}
	}
	if count > c.capacity {
		c.close()
		info := abi.QueryPoolCreateInfo{SType: abi.TypeQueryPoolCreateInfo, QueryType: abi.QueryTypeTimestamp, QueryCount: count}
		if err := check("vkCreateQueryPool", d.api.CreateQueryPool(d.handle, &info, nil, &c.pool)); err != nil {
			return err
		}
		c.capacity = count
	}
	d.api.CmdResetQueryPool(commands, c.pool, 0, count)
	c.used = 0
	return nil
}

func (c *clock) mark(commands abi.CommandBuffer) {
	if c.pool != 0 {
		c.device.api.CmdWriteTimestamp(commands, abi.PipelineStageBottomOfPipeBit, c.pool, c.used)
		c.used++
	}
}

// read returns the submission's length, and the caller's timestamps from the first of them.
func (c *clock) read() (whole time.Duration, times []time.Duration, _ error) {
	if c.used == 0 {
		return 0, nil, nil
	}
	d := c.device
	ticks := make([]uint64, c.used)
	if err := check("vkGetQueryPoolResults", d.api.GetQueryPoolResults(d.handle, c.pool, 0, c.used,
		uintptr(8*len(ticks)), unsafe.Pointer(&ticks[0]), 8, abi.QueryResult64Bit|abi.QueryResultWaitBit)); err != nil {
		return 0, nil, err
	}
	valid := uint64(1)<<d.physical.timestampBits - 1 // the counter wraps at its width
	between := func(from, to uint64) time.Duration {
		return time.Duration(float64((to-from)&valid) * d.physical.tickNanos)
	}
	for _, tick := range ticks[1 : len(ticks)-1] {
		times = append(times, between(ticks[1], tick))
	}
	return between(ticks[0], ticks[len(ticks)-1]), times, nil
}

func (c *clock) close() {
	if c.pool != 0 {
		c.device.api.DestroyQueryPool(c.device.handle, c.pool, nil)
	}
	c.pool, c.capacity = 0, 0
}
