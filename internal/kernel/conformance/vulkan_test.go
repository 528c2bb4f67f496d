//go:build vulkan

package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/vk"
)

func TestVulkan(t *testing.T) {
	for name, options := range map[string]vulkan.Options{
		"default":     {},
		"GPU shape":   {GPUShape: true},
		"weakest GPU": {GPUShape: true, BlockValues: 3000, Options: vk.Options{MinimumLimits: true, ForceStaging: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel() // building shaders takes one core
			options.Validate = true
			backend, err := vulkan.Open(0, options)
			if err != nil {
				t.Fatal(err)
			}
			// These are slow in a GPU's shape, which the weakest GPU runs them in.
			runAll(t, backend, slices.DeleteFunc(Cases(), func(c Case) bool { return name == "GPU shape" && strings.HasSuffix(c.Name, "most features") }))
			if err := backend.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
