package main

import (
	"math"
	"os"
	"runtime"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// A job's size is a rough count of its arithmetic operations, for `auto` to choose by.
var largeJob = math.Inf(1)

// openAuto opens the GPU if the job repays that. Otherwise it opens cpu, and gives the reason.
func (a *app) openAuto(operations float64) (_ *nets.Device, reason string, _ error) {
	switch {
	case !repaysAGPU(operations):
		reason = ", as the job is too small to repay opening a GPU"
	case !vulkan.HasGPU():
		reason = ", as no GPU was found; 'vkann devices' says more"
	default:
		gpu, err := nets.Open(a.bestVulkan())
		if err == nil {
			return gpu, "", nil
		}
		a.console.Warn("the GPU does not open: %v; the cpu device is used instead", err)
	}
	cpu, err := nets.Open("cpu")
	return cpu, reason, err
}

// repaysAGPU compares a job with what the cores do in the time that opening a GPU and building its shaders takes.
func repaysAGPU(operations float64) bool {
	const openingSeconds, perCoreAndSecond = 0.3, 2e10
	return operations > openingSeconds*perCoreAndSecond*float64(runtime.GOMAXPROCS(0))
}

// estimateRows errs on the high side, from the files' sizes and the pictures' headers. A stream may be endless.
func estimateRows(files []string, schema nets.Schema) (rows float64) {
	const enough = 64 // of the files, which stand for the others
	if len(files) > enough {
		return estimateRows(files[:enough], schema) * float64(len(files)) / enough
	}
	for _, path := range files {
		info, err := os.Stat(path)
		if err != nil || path == filename.Stdin || !info.Mode().IsRegular() {
			return largeJob
		}
		switch pixels := dataset.ImagePixels(path); {
		case pixels > 0 && schema.Pattern == nets.Image:
			rows++
		case pixels > 0:
			rows += float64(pixels)
		default: // a byte for each value, which allows for packing
			rows += float64(info.Size()) / float64(len(schema.Means))
		}
	}
	return rows
}
