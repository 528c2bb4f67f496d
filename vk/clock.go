package vk

import (
	"time"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// clock times one submission on the device. It has no pool if the device has no timestamps.
type clock struct {
	device *Device
	pool   abi.QueryPool
}

const startQuery, endQuery, queryCount = 0, 1, 2

func (c *clock) start(commands abi.CommandBuffer) error {
	d := c.device
	if d.physical.timestampBits() == 0 {
		return nil
	}
	if c.pool == 0 {
		info := abi.QueryPoolCreateInfo{SType: abi.TypeQueryPoolCreateInfo, QueryType: abi.QueryTypeTimestamp, QueryCount: queryCount}
		if err := check("vkCreateQueryPool", d.api.CreateQueryPool(d.handle, &info, nil, &c.pool)); err != nil {
			return err
		}
	}
	d.api.CmdResetQueryPool(commands, c.pool, 0, queryCount)
	c.mark(commands, startQuery)
	return nil
}

func (c *clock) mark(commands abi.CommandBuffer, query uint32) {
	if c.pool != 0 {
		c.device.api.CmdWriteTimestamp(commands, abi.PipelineStageBottomOfPipeBit, c.pool, query)
	}
}

// read returns the submission's length, or 0 without timestamps.
func (c *clock) read() (time.Duration, error) {
	if c.pool == 0 {
		return 0, nil
	}
	d := c.device
	var ticks [queryCount]uint64
	err := check("vkGetQueryPoolResults", d.api.GetQueryPoolResults(d.handle, c.pool, 0, queryCount,
		unsafe.Sizeof(ticks), unsafe.Pointer(&ticks), 8, abi.QueryResult64Bit|abi.QueryResultWaitBit))
	valid := uint64(1)<<d.physical.timestampBits() - 1 // the counter wraps at its width
	return time.Duration(float64((ticks[endQuery]-ticks[startQuery])&valid) * d.physical.tickNanos), err
}

func (c *clock) close() {
	if c.pool != 0 {
		c.device.api.DestroyQueryPool(c.device.handle, c.pool, nil)
	}
	c.pool = 0
}
