//go:build vulkan

package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/vk"
)

func runOnVulkan(t *testing.T, options vulkan.Options, cases []conformance.Case) {
	t.Parallel() // building shaders takes one core
	// The cases also give the checks before first use many variants, none of which may fail.
	options.Validate, options.Warn = true, func(err error) { t.Error(err) }
	backend := expect.Must(vulkan.Open(0, options))
	conformance.RunAll(t, backend, cases)
	expect.Equal(t, backend.Close(), nil)
}

func TestVulkan(t *testing.T) { runOnVulkan(t, vulkan.Options{}, conformance.Cases()) }

// The cases with the most features are slow in a GPU's shape, so they are left to the weakest GPU.
func TestVulkanInAGPUsShape(t *testing.T) {
	runOnVulkan(t, vulkan.Options{GPUShape: true}, slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool { return strings.HasSuffix(c.Name, "most features") }))
}

func TestVulkanOnTheWeakestGPU(t *testing.T) {
	runOnVulkan(t, vulkan.Options{IntelShape: true, Unchecked: true, BlockValues: 3000, Options: vk.Options{MinimumLimits: true, ForceStaging: true}}, conformance.Cases())
}
