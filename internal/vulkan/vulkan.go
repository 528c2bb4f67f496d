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
	// Multiprocessors, if set, sizes the work for a GPU that has this many. A software device then also
	// takes such a GPU's budget, so that it makes the same dispatches.
	Multiprocessors int
	// These turn off a fast path that the device has. MinimumLimits turns off both.
	NoSubgroups, NoCooperativeMatrices bool
	// Trace, if set, is called as each dispatch is recorded. A replay is not recorded again.
	Trace func(Dispatch)
	// Built, if set, is told of each pipeline as it is compiled.
	Built func(shader string, constants []uint32)
	// CacheFolder, if set, keeps compiled pipelines and tuning between runs.
	CacheFolder string
}

type backend struct {
	device *vk.Device
	index  int
	shape  shape
	cache  diskCache
	tuning tuning
	trace  func(Dispatch)
	built  func(shader string, constants []uint32)
	// features are what kernels may use. Multiprocessors is never 0.
	features   vk.Features
	firstPacer pacer
	// blockValues bounds a block of a matrix, a group of nets' state and a chunk of rows.
	blockValues int

	chain productChain
	clock kernel.Clock

	mu        sync.Mutex
	pipelines map[pipelineKey]program
	products  pacer // as the last call of Multiply left it
}

// Open opens the device at an index of vk.Devices.
func Open(index int, options Options) (kernel.Backend, error) {
	cache := openCache(options.CacheFolder, index)
	options.PipelineCache = cache.loaded
	options.CooperativeMatrices = !options.NoCooperativeMatrices && !options.MinimumLimits
	device, err := vk.Open(index, options.Options)
	if err != nil {
		return nil, err
	}
	if err := checkDriver(device.Info()); err != nil {
		return nil, errors.Join(err, device.Close())
	}
	b := &backend{device: device, index: index, cache: cache, trace: options.Trace, built: options.Built, pipelines: map[pipelineKey]program{}}
	b.blockValues = cmp.Or(options.BlockValues, min(largestBinding(device)/4, maxBlockValues))
	b.fitDevice(options)
	b.tuning = openTuning(options.CacheFolder, device, b.shape)
	b.shape, _ = b.tuning.shape()
	return b, nil
}

// defaultMultiprocessors stands in where the driver does not say.
const defaultMultiprocessors = 128

func (b *backend) fitDevice(options Options) {
	b.features = b.device.Features()
	b.firstPacer = pacer{learned: float64(b.features.Multiprocessors * minBudget)}
	b.features.Multiprocessors = cmp.Or(options.Multiprocessors, b.features.Multiprocessors, defaultMultiprocessors)
	b.features.SubgroupArithmetic = b.features.SubgroupArithmetic && !options.NoSubgroups && !options.MinimumLimits
	b.shape = gpuShape(b.device.Limits(), b.features.Multiprocessors)
	switch {
	case b.device.Info().Kind != vk.Software:
	case options.Multiprocessors > 0:
		b.firstPacer = pacer{learned: float64(options.Multiprocessors * multiprocessorBudget), calibrated: true, fixed: true}
	case !options.GPUShape:
		b.shape = softwareShape
	}
}

// Counters returns the device's totals.
func (b *backend) Counters() vk.Counters { return b.device.Counters() }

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

// HasGPU reports whether the best Vulkan device is hardware. It may still fail to open.
func HasGPU() bool {
	devices, err := vk.Devices()
	return err == nil && devices[0].Kind != vk.Software
}

// checkDriver refuses a driver that is known to miscompile the shaders.
func checkDriver(info vk.Info) error {
	var major, minor int
	if n, _ := fmt.Sscanf(info.Driver, "MoltenVK %d.%d", &major, &minor); n == 2 && (major < 1 || major == 1 && minor < 4) {
		return fmt.Errorf("%s cannot size a shader's arrays from its workgroup; install MoltenVK 1.4.0 or later (brew upgrade molten-vk)", info.Driver)
	}
	return nil
}
