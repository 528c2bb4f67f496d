package vk

import (
	"runtime"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// pipelineCache is the driver's store of compiled pipelines. A driver should ignore saved data that
// it cannot use, but some fail instead. The cache then starts empty.
type pipelineCache struct {
	handle   abi.PipelineCache
	hasSaved bool
}

// open replaces any earlier cache.
func (c *pipelineCache) open(d *Device, saved []byte) error {
	var pins runtime.Pinner
	defer pins.Unpin()
	var handle abi.PipelineCache
	err := check("vkCreatePipelineCache", d.api.CreatePipelineCache(d.handle, &abi.PipelineCacheCreateInfo{
		SType:           abi.TypePipelineCacheCreateInfo,
		InitialDataSize: uintptr(len(saved)),
		PInitialData:    unsafe.Pointer(pinnedSlice(&pins, saved)),
	}, nil, &handle))
	if err != nil && len(saved) > 0 {
		return c.open(d, nil)
	}
	if err == nil {
		c.close(d)
		*c = pipelineCache{handle, len(saved) > 0}
	}
	return err
}

func (c *pipelineCache) close(d *Device) { d.api.DestroyPipelineCache(d.handle, c.handle, nil) }

// PipelineCache returns the driver's compiled pipelines, for [Options].
func (d *Device) PipelineCache() (data []byte, err error) {
	err = d.locked(func() error {
		var size uintptr
		if err := check("vkGetPipelineCacheData", d.api.GetPipelineCacheData(d.handle, d.cache.handle, &size, nil)); err != nil || size == 0 {
			return err
		}
		data = make([]byte, size)
		result := d.api.GetPipelineCacheData(d.handle, d.cache.handle, &size, unsafe.Pointer(&data[0]))
		data = data[:size]
		return check("vkGetPipelineCacheData", result)
	})
	return data, err
}
