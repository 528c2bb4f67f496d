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
	// IntelShape is GPUShape, with the sizes that fit Intel's registers.
	IntelShape bool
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
	// CacheFolder, if set, keeps compiled pipelines, tuning and the outcomes of checks between runs.
	CacheFolder string
	// Unchecked trusts the driver: no kernel is compared with the reference before its first use.
	Unchecked bool
	// Warn, if set, is told when a fast path fails its check, and is turned off.
	Warn func(error)
}

// backend is an open device, and the way that kernels use it. A check runs on a copy that uses it in another way.
type backend struct {
	*opened
	shape shape
	// features are what kernels may use. Multiprocessors is never 0.
	features vk.Features
	// verdicts is nil if nothing is to be checked.
	verdicts *verdicts
	// checking names the kernel whose check this copy runs.
	checking string
}

// opened is what all copies of a back end share.
type opened struct {
	device *vk.Device
	index  int
	cache  diskCache
	tuning tuning
	trace  func(Dispatch)
	built  func(shader string, constants []uint32)
	warn   func(error)

	firstPacer pacer
	// blockValues bounds a block of a matrix, a group of nets' state and a chunk of rows.
	blockValues int

	chain    productChain
	products hostProducts
	clock    kernel.Clock

	mu        sync.Mutex
	pipelines map[pipelineKey]program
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
	b := &backend{opened: &opened{
		device: device, index: index, cache: cache, trace: options.Trace, built: options.Built, warn: options.Warn, pipelines: map[pipelineKey]program{},
	}}
	b.blockValues = cmp.Or(options.BlockValues, min(largestBinding(device)/4, maxBlockValues))
	b.fitDevice(options)
	b.tuning = openTuning(options.CacheFolder, device, b.shape)
	b.shape, _ = b.tuning.shape()
	if !options.Unchecked {
		b.verdicts = openVerdicts(options.CacheFolder, b)
	}
	if err := b.checkAtOpening(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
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
	if options.IntelShape || b.device.Info().Vendor == vk.Intel {
		b.shape = b.shape.forIntel(b.device.Limits())
	}
	switch {
	case b.device.Info().Kind != vk.Software:
	case options.Multiprocessors > 0:
		b.firstPacer = pacer{learned: float64(options.Multiprocessors * multiprocessorBudget), calibrated: true, fixed: true}
	case !options.GPUShape && !options.IntelShape:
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

// checkDriver refuses a driver that is known to miscompile the shaders.
func checkDriver(info vk.Info) error {
	var major, minor int
	if n, _ := fmt.Sscanf(info.Driver, "MoltenVK %d.%d", &major, &minor); n == 2 && (major < 1 || major == 1 && minor < 4) {
		return fmt.Errorf("%s cannot size a shader's arrays from its workgroup; install MoltenVK 1.4.0 or later (brew upgrade molten-vk)", info.Driver)
	}
	return nil
}
