// Package vulkan is the back end that computes in shaders.
//
// A lane is one invocation of a workgroup. A quad is four 32-bit values, which a shader reads as one vector.
package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// Options adjust the back end. The zero value is right for normal use.
type Options struct {
	vk.Options
	// GPUShape picks the kernel variants meant for GPUs on a software device too.
	GPUShape bool
	// BlockValues, if set, replaces the size at which data is cut to fit a binding, so that small tests have many blocks.
	BlockValues int
	// CacheFolder, if set, keeps compiled pipelines between runs.
	CacheFolder string
}

type backend struct {
	device *vk.Device
	index  int
	shape  shape
	cache  diskCache
	// blockValues bounds a block of a matrix, a group of nets' state and a chunk of rows.
	blockValues int

	mu        sync.Mutex
	pipelines map[pipelineKey]*vk.Pipeline
}

// Open opens the device at an index of vk.Devices.
func Open(index int, options Options) (kernel.Backend, error) {
	cache := openCache(options.CacheFolder, index)
	options.PipelineCache = cache.loaded
	device, err := vk.Open(index, options.Options)
	if err != nil {
		return nil, err
	}
	if err := checkDriver(device.Info()); err != nil {
		return nil, errors.Join(err, device.Close())
	}
	b := &backend{device: device, index: index, cache: cache, shape: gpuShape(device.Limits()), pipelines: map[pipelineKey]*vk.Pipeline{}}
	b.blockValues = cmp.Or(options.BlockValues, min(largestBinding(device)/4, maxBlockValues))
	if device.Info().Kind == vk.Software && !options.GPUShape {
		b.shape = softwareShape
	}
	return b, nil
}

// Describe names a device as --device does, and says what it is.
func Describe(index int, info vk.Info) string {
	details := string(info.Kind)
	if info.Driver != "" {
		details += ", " + info.Driver
	}
	return fmt.Sprintf("vulkan:%d %s [%s]", index, info.Name, details)
}

func (b *backend) Name() string { return Describe(b.index, b.device.Info()) }

func (b *backend) Close() error {
	b.cache.save(b.device)
	return b.device.Close()
}

func oneIf(on bool) int {
	if on {
		return 1
	}
	return 0
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func groups(x int) [3]int { return [3]int{x, 1, 1} }
