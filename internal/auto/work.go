// Package auto is the device "auto". It gives a job to the GPU or to the cores, by their measured speeds. It can move a job to the
// GPU once that is repaid, and back to the cores if the GPU fails a check.
package auto

import (
	"runtime"

	"github.com/vkann/vkann/internal/vulkan"
)

// Work is [github.com/vkann/vkann/nets.Work], which says what the fields mean.
type Work struct{ Operations, Skipped, Steps, Waits, Bytes float64 }

// Plus adds the work of two jobs.
func (w Work) Plus(more Work) Work {
	return Work{w.Operations + more.Operations, w.Skipped + more.Skipped, w.Steps + more.Steps, w.Waits + more.Waits, w.Bytes + more.Bytes}
}

// Times scales the work.
func (w Work) Times(factor float64) Work {
	return Work{factor * w.Operations, factor * w.Skipped, factor * w.Steps, factor * w.Waits, factor * w.Bytes}
}

// A job reaches about these shares of a device's rate in a matrix product. The GPU's is set low, so that a close call goes to the cores.
const coresShare, gpuShare = 0.5, 0.25

// secondsOnCores takes one core's rate.
func (w Work) secondsOnCores(coreRate float64) float64 {
	return (w.Operations - w.Skipped) / (coresShare * coreRate * float64(runtime.GOMAXPROCS(0)))
}

// secondsOn is for a GPU that is open.
func (w Work) secondsOn(gpu vulkan.Speeds) float64 {
	return w.Operations/(gpuShare*gpu.Operations) + w.Steps*gpu.Step + w.Waits*gpu.RoundTrip + w.Bytes/gpu.Bytes
}
