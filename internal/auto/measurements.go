package auto

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"github.com/vkann/vkann/internal/base/cachefolder"
	"github.com/vkann/vkann/internal/cpu"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/vulkan"
)

// measurements are made once, and kept in the cache folder. That saves time, and makes the same job get the same device.
// Several machines may share the folder.
type measurements struct {
	// CoreRates has one core's operations a second, by the vector instructions in use.
	CoreRates map[string]float64 `json:"core_operations_per_second"`
	// GPUs are named with their drivers. LastGPU is the one that was found most recently.
	GPUs    map[string]gpuMeasurement `json:"gpus"`
	LastGPU string                    `json:"last_gpu"`

	path string // empty if they are not kept
}

type gpuMeasurement struct {
	vulkan.Speeds
	// Listing is the seconds that loading Vulkan and finding the device took, and Opening those that opening it took.
	Listing float64 `json:"listing_seconds"`
	Opening float64 `json:"opening_seconds"`
}

// loadMeasurements starts afresh if the file is missing or damaged.
func loadMeasurements(folder string) *measurements {
	fresh := &measurements{CoreRates: map[string]float64{}, GPUs: map[string]gpuMeasurement{}}
	if folder == "" {
		return fresh
	}
	fresh.path = filepath.Join(folder, "speeds.json")
	saved := &measurements{path: fresh.path}
	file, err := os.ReadFile(saved.path)
	if err != nil || json.Unmarshal(file, saved) != nil || saved.CoreRates == nil || saved.GPUs == nil {
		return fresh
	}
	return saved
}

// save ignores a failure, since the measurements are then only made again.
func (m *measurements) save() {
	if text, err := json.MarshalIndent(m, "", "  "); err == nil && m.path != "" {
		_ = cachefolder.Write(m.path, append(text, '\n'))
	}
}

// measureCore spares a program of many jobs from measuring for each, where the file cannot be kept.
var measureCore = sync.OnceValue(cpu.CoreRate)

func (m *measurements) coreRate() float64 {
	if m.CoreRates[simd.Instructions] <= 0 {
		m.CoreRates[simd.Instructions] = measureCore()
		m.save()
	}
	return m.CoreRates[simd.Instructions]
}
