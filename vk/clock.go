package vk

import (
	"time"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// clock holds the timestamp queries of one submission.
type clock struct {
	device         *Device
	pool           abi.QueryPool
	capacity, used uint32
}

// reset makes room for the timestamps in list.
func (c *clock) reset(commands abi.CommandBuffer, list []command) error {
	var count uint32
	for _, cmd := range list {
		if _, ok := cmd.(timestampCommand); ok {
			count++
		}
	}
	d := c.device
	if count > c.capacity {
		c.close()
		info := abi.QueryPoolCreateInfo{SType: abi.TypeQueryPoolCreateInfo, QueryType: abi.QueryTypeTimestamp, QueryCount: count}
		if err := check("vkCreateQueryPool", d.api.CreateQueryPool(d.handle, &info, nil, &c.pool)); err != nil {
			return err
		}
		c.capacity = count
	}
	if count > 0 {
		d.api.CmdResetQueryPool(commands, c.pool, 0, count)
	}
	c.used = 0
	return nil
}

func (c *clock) mark(commands abi.CommandBuffer) {
	c.device.api.CmdWriteTimestamp(commands, abi.PipelineStageBottomOfPipeBit, c.pool, c.used)
	c.used++
}

func (c *clock) read() ([]time.Duration, error) {
	if c.used == 0 {
		return nil, nil
	}
	d := c.device
	ticks := make([]uint64, c.used)
	if err := check("vkGetQueryPoolResults", d.api.GetQueryPoolResults(d.handle, c.pool, 0, c.used,
		uintptr(8*len(ticks)), unsafe.Pointer(&ticks[0]), 8, abi.QueryResult64Bit|abi.QueryResultWaitBit)); err != nil {
		return nil, err
	}
	valid := uint64(1)<<d.physical.timestampBits - 1 // the counter wraps at its width
	times := make([]time.Duration, len(ticks))
	for i, tick := range ticks {
		times[i] = time.Duration(float64((tick-ticks[0])&valid) * d.physical.tickNanos)
	}
	return times, nil
}

func (c *clock) close() {
	if c.pool != 0 {
		c.device.api.DestroyQueryPool(c.device.handle, c.pool, nil)
	}
	c.pool, c.capacity = 0, 0
}
