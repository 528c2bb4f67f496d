package nets

import (
	"fmt"
	"log/slog"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/cpuref"
	"github.com/vkann/vkann/internal/base/cachefolder"
	"github.com/vkann/vkann/internal/cpu"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/vk"
)

// Device is where a net computes. It is safe for concurrent use.
type Device kernel.Handle

// Open opens a device by name:
//
//	auto      the best hardware GPU, or else cpu; a GPU that does not open is a warning through log/slog
//	vulkan    the best Vulkan device, a software one included, or an error
//	vulkan:N  the Vulkan device at index N of [github.com/vkann/vkann/vk.Devices]
//	cpu       all of the host's cores
//	ref       the slow float64 reference
//
// A Vulkan device keeps its compiled shaders and its tuning in the user's cache folder. $VKANN_CACHE names another, or is "off".
func Open(name string) (*Device, error) {
	device, choice, err := OpenFor(name, Job{Operations: math.Inf(1)})
	if choice.GPUError != nil {
		slog.Warn("vkann: the GPU does not open, so the cpu device is used", "error", choice.GPUError)
	}
	return device, err
}

// Job describes the work that a device is opened for.
type Job struct {
	// Operations is a rough count of its arithmetic, such as the costs in package models give. It is +Inf for an endless stream.
	Operations float64
	// Skipped is the share of those that cpu leaves out, by descending a tree where a GPU scans every row.
	Skipped float64
	// Turn numbers the processes on one host that share the job, from 0. They take the best Vulkan devices in turn.
	Turn int
}

// Choice says why "auto" took cpu. It is the zero value for any other outcome.
type Choice struct {
	// SmallJob means that the cores should be done before a GPU is ready, and NoGPU that there is no hardware GPU.
	SmallJob, NoGPU bool
	// Tree means that the cores skip enough of the work to be done before a GPU would be.
	Tree bool
	// GPUError says why the GPU did not open.
	GPUError error
}

// OpenFor is [Open] for a job of a known size. Under "auto" it opens a GPU only if the job repays that.
func OpenFor(name string, job Job) (_ *Device, choice Choice, err error) {
	var backend kernel.Backend
	number, isIndexed := strings.CutPrefix(name, "vulkan:")
	switch index, indexErr := strconv.ParseUint(number, 10, 16); {
	case name == "cpu":
		backend = cpu.New()
	case name == "ref":
		backend = cpuref.New()
	case name == "auto":
		backend, choice = openAuto(job)
	case name == "vulkan":
		backend, err = openVulkan(job.bestVulkan())
	case isIndexed && indexErr == nil:
		backend, err = openVulkan(int(index))
	default:
		err = fmt.Errorf("device %q: %w", name, ErrDeviceName)
	}
	if err != nil {
		return nil, choice, err
	}
	return (*Device)(kernel.NewHandle(backend)), choice, nil
}

func openAuto(job Job) (kernel.Backend, Choice) {
	// Opening a GPU and building its shaders takes about this long, in which the cores could do some of the work. The rates are in
	// operations a second, and the GPU's is assumed.
	const openingSeconds, coreRate, gpuRate = 0.3, 2e10, 2e12
	coresRate := coreRate * float64(runtime.GOMAXPROCS(0))
	if job.Operations <= openingSeconds*coresRate {
		return cpu.New(), Choice{SmallJob: true}
	}
	if job.Skipped > 0 && (1-job.Skipped)/coresRate <= 1/gpuRate+openingSeconds/job.Operations {
		return cpu.New(), Choice{Tree: true}
	}
	if !vulkan.HasGPU() {
		return cpu.New(), Choice{NoGPU: true}
	}
	gpu, err := openVulkan(job.bestVulkan())
	if err != nil {
		return cpu.New(), Choice{GPUError: err}
	}
	return gpu, Choice{}
}

// bestVulkan gives the index of this process's Vulkan device.
func (job Job) bestVulkan() int {
	if job.Turn <= 0 {
		return 0
	}
	infos, _ := vk.Devices() // opening one reports any error
	return deviceInTurn(infos, job.Turn)
}

// deviceInTurn deals out the devices that are of the same kind as the best.
func deviceInTurn(bestFirst []vk.Info, turn int) int {
	alike := slices.DeleteFunc(slices.Clone(bestFirst), func(info vk.Info) bool { return info.Kind != bestFirst[0].Kind })
	return turn % max(1, len(alike))
}

// openVulkan applies the debugging switches in $VKANN_VULKAN.
func openVulkan(index int) (kernel.Backend, error) {
	options, err := vulkan.ParseSwitches(os.Getenv("VKANN_VULKAN"))
	if err != nil {
		return nil, err
	}
	options.CacheFolder = cachefolder.Path()
	return vulkan.Open(index, options)
}

// Name says which device this is. Its first word is a name that [Open] takes.
func (d *Device) Name() string { return (*kernel.Handle)(d).Name() }

// Close frees the device and all that is on it. Models stay valid. Closing again does nothing.
func (d *Device) Close() error { return (*kernel.Handle)(d).Close() }
