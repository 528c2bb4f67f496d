package nets

import (
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/vkann/vkann/cpuref"
	"github.com/vkann/vkann/internal/auto"
	"github.com/vkann/vkann/internal/base/cachefolder"
	"github.com/vkann/vkann/internal/cpu"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
)

// Device is where a net computes. It is safe for concurrent use.
type Device kernel.Handle

// Open opens a device by name:
//
//	auto      the best hardware GPU if it is faster than the cores at large jobs, or else cpu
//	vulkan    the best Vulkan device, a software one included, or an error
//	vulkan:N  the Vulkan device at index N of [github.com/vkann/vkann/vk.Devices]
//	cpu       all of the host's cores
//	ref       the slow float64 reference
//
// A Vulkan device checks each kernel against the reference before its first use. If one is wrong, calls fail with [ErrWrongResults].
// Under auto they go to cpu instead, as they do if the GPU does not open, with a warning through log/slog.
//
// Compiled shaders, tuning, checks and speeds are kept in the user's cache folder. $VKANN_CACHE names another, or is "off".
func Open(name string) (*Device, error) {
	const vast = 1e18
	device, _, err := OpenFor(name, Job{Work: Work{Operations: vast}})
	return device, err
}

// Work is a rough measure of a job, such as package models gives.
type Work struct {
	// Operations counts its arithmetic. Skipped counts the part that cpu leaves out, by a tree or by bounds, where a GPU does it all.
	Operations, Skipped float64
	// Steps counts a GPU's dispatches that must each wait for the one before, and Waits the times that the host must wait for the GPU.
	Steps, Waits float64
	// Bytes counts the data that goes to a GPU.
	Bytes float64
}

// Plus adds the work of two jobs.
func (w Work) Plus(more Work) Work { return Work(auto.Work(w).Plus(auto.Work(more))) }

// Times scales the work.
func (w Work) Times(factor float64) Work { return Work(auto.Work(w).Times(factor)) }

// Job describes what a device is opened for.
type Job struct {
	// Work is what is sure to be done.
	Work Work
	// OpenEnded means that there may be much more, as when rows come from a pipe. If such a job starts on cpu, its classifiers and Fuzzy
	// ART's training move to the GPU once their calls repay that. Moved, if set, is then given the GPU's name.
	OpenEnded bool
	Moved     func(device string)
	// Turn numbers the processes on one host that share the job, from 0. They take the best Vulkan devices in turn.
	Turn int
	// Unchecked leaves out a Vulkan device's checks, for a program that makes its own.
	Unchecked bool
	// Warn is told when a GPU or one of its fast paths is given up. If it is nil, log/slog is.
	Warn func(error)
}

// Choice says why "auto" took cpu. It is the zero value for any other outcome.
type Choice struct {
	// SmallJob means that the work does not repay opening a GPU, Slower that the GPU would take longer even if it were open,
	// and NoGPU that there is no hardware GPU.
	SmallJob, Slower, NoGPU bool
	// GPUError says why the GPU cannot be used.
	GPUError error
}

// OpenFor is [Open] for a job that is known. Under "auto" it takes the GPU only if, by the measured speeds, the job ends sooner there.
func OpenFor(name string, job Job) (_ *Device, choice Choice, err error) {
	var backend kernel.Backend
	number, isIndexed := strings.CutPrefix(name, "vulkan:")
	options, switchErr := job.vulkanOptions()
	switch index, indexErr := strconv.ParseUint(number, 10, 16); {
	case name == "cpu":
		backend = cpu.New()
	case name == "ref":
		backend = cpuref.New()
	case switchErr != nil:
		err = switchErr
	case name == "auto":
		backend, choice = openAuto(job, options)
	case name == "vulkan":
		backend, err = vulkan.OpenBest(job.Turn, options)
	case isIndexed && indexErr == nil:
		backend, err = vulkan.Open(int(index), options)
	default:
		err = fmt.Errorf("device %q: %w", name, ErrDeviceName)
	}
	if err != nil {
		return nil, choice, err
	}
	return (*Device)(kernel.NewHandle(backend)), choice, nil
}

// vulkanOptions applies the debugging switches in $VKANN_VULKAN.
func (job Job) vulkanOptions() (vulkan.Options, error) {
	options, err := vulkan.ParseSwitches(os.Getenv("VKANN_VULKAN"))
	options.CacheFolder, options.Warn, options.Unchecked = cachefolder.Path(), job.Warn, options.Unchecked || job.Unchecked
	if job.Warn == nil {
		options.Warn = func(err error) { slog.Warn("vkann: " + err.Error()) }
	}
	return options, err
}

func openAuto(job Job, options vulkan.Options) (kernel.Backend, Choice) {
	backend, choice := auto.Open(auto.Job{Work: auto.Work(job.Work), OpenEnded: job.OpenEnded, Turn: job.Turn, Moved: job.Moved, Options: options})
	return backend, Choice(choice)
}

// Name says which device this is. Its first word is a name that [Open] takes.
func (d *Device) Name() string { return (*kernel.Handle)(d).Name() }

// Close frees the device and all that is on it. Models stay valid. Closing again does nothing.
func (d *Device) Close() error { return (*kernel.Handle)(d).Close() }
