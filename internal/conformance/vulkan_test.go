//go:build vulkan

package conformance

import (
	"testing"

	"github.com/vkann/vkann/internal/backend/vulkan"
	"github.com/vkann/vkann/vk"
)

func TestVulkan(t *testing.T) {
	for name, options := range map[string]vulkan.Options{
		"default":     {},
		"GPU shape":   {GPUShape: true},
		"weakest GPU": {GPUShape: true, BlockValues: 3000, Options: vk.Options{MinimumLimits: true, ForceStaging: true}},
	} {
		t.Run(name, func(t *testing.T) {
			options.Validate = true
			backend, err := vulkan.Open(0, options)
			if err != nil {
				t.Fatal(err)
			}
			runAll(t, backend)
			if err := backend.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
