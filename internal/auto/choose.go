package auto

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/vk"
)

// Choice is [github.com/vkann/vkann/nets.Choice].
type Choice struct {
	SmallJob, Slower, NoGPU bool
	GPUError                error
}

// chooser finds, measures and opens the GPU, each only when some work calls for it.
type chooser struct {
	turn    int
	options vulkan.Options

	measured *measurements // nil until it is needed
	listed   bool
	index    int
	name     string         // of the GPU that was listed
	unusable Choice         // or why there is none
	listing  float64        // seconds
	gpu      kernel.Backend // nil until it is open
}

const (
	// No GPU opens faster than this, in seconds, and no core is slower than this, in operations a second.
	fastestOpening, slowestCore = 0.1, 1e9
	// shortJob is the seconds that do not justify a first look at a GPU, which includes measuring it.
	shortJob = 0.3
	// pipelineSeconds allows for loading a job's shaders from the cache, and for allocating its buffers.
	pipelineSeconds = 0.05
	// recheckShare is the most of a job's time that goes on seeing whether a GPU that was too slow has been replaced.
	recheckShare = 0.05
)

// IsTiny reports whether any cores would end the work before any GPU could open.
func IsTiny(work Work) bool {
	return work.Operations <= fastestOpening*slowestCore*float64(runtime.GOMAXPROCS(0))
}

// choose gives the zero Choice if the work repays the GPU, which is then open.
func (c *chooser) choose(work Work) Choice {
	if IsTiny(work) {
		return Choice{SmallJob: true}
	}
	if c.measured == nil {
		c.measured = loadMeasurements(c.options.CacheFolder)
	}
	onCores := work.secondsOnCores(c.measured.coreRate())
	if !c.listed {
		last, known := c.measured.GPUs[c.measured.LastGPU]
		if !known && onCores <= shortJob {
			return Choice{SmallJob: true}
		}
		if choice := last.judge(work, onCores); known && choice != (Choice{}) && last.Listing > recheckShare*onCores {
			return choice
		}
		c.list()
	}
	if _, known := c.measured.GPUs[c.name]; !known && c.unusable == (Choice{}) {
		c.measure()
	}
	if c.unusable != (Choice{}) {
		return c.unusable
	}
	choice := c.measured.GPUs[c.name].judge(work, onCores)
	if choice == (Choice{}) && c.gpu == nil {
		c.gpu, c.unusable.GPUError = vulkan.Open(c.index, c.options)
		return c.unusable
	}
	return choice
}

func (m gpuMeasurement) judge(work Work, onCores float64) Choice {
	onGPU := work.secondsOn(m.Speeds)
	slower := !(onGPU < onCores) // which a damaged measurement is too
	return Choice{Slower: slower, SmallJob: !slower && onGPU+m.Listing+m.Opening+pipelineSeconds >= onCores}
}

// isFaster is for a GPU that is open.
func (c *chooser) isFaster(work Work) bool {
	return work.secondsOn(c.measured.GPUs[c.name].Speeds) < work.secondsOnCores(c.measured.coreRate())
}

func (c *chooser) list() {
	start := time.Now()
	index, info, err := vulkan.Best(c.turn)
	c.listed, c.index, c.listing = true, index, time.Since(start).Seconds()
	c.unusable.NoGPU = err != nil || info.Kind == vk.Software
	if !c.unusable.NoGPU {
		c.name = fmt.Sprintf("%s; %s; %s", info.Name, info.Driver, info.Build)
	}
	if c.measured.LastGPU != c.name {
		c.measured.LastGPU = c.name
		c.measured.save()
	}
}

// measure opens the GPU twice, since the first time includes building the shader of its first check.
func (c *chooser) measure() {
	m := gpuMeasurement{Listing: c.listing}
	first, err := vulkan.Open(c.index, c.options)
	if err == nil {
		m.Speeds, err = vulkan.MeasureSpeeds(first)
		start := time.Now()
		err = errors.Join(err, first.Close())
		if err == nil {
			c.gpu, err = vulkan.Open(c.index, c.options)
		}
		m.Opening = time.Since(start).Seconds()
	}
	c.unusable.GPUError = err
	if err == nil {
		c.measured.GPUs[c.name] = m
		c.measured.save()
	}
}

func (c *chooser) close() error {
	if c.gpu == nil {
		return nil
	}
	return c.gpu.Close()
}
