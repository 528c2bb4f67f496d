//go:build vulkan

package bench

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk/vktest"
)

// BenchmarkHostTime times a GPU's workloads on an infinitely fast discrete card, which leaves the host's own time.
func BenchmarkHostTime(b *testing.B) {
	b.Setenv("VKANN_VULKAN", "unchecked,staging,multiprocessors=132")
	vktest.DropAllWork(b)
	for _, w := range (Choice{Prefixes: []string{"gpu-gemm", "gpu-knn", "gpu-mlp", "gpu-som"}}).On("vulkan") {
		b.Run(w.Name, func(b *testing.B) {
			// Preparing compares results, so the job is given the pretended card only afterwards.
			device, card := expect.Must(nets.Open("cpu")), expect.Must(nets.Open("vulkan"))
			defer card.Close()
			j := expect.Must(w.prepare(b.Context(), device, device))
			*device = *card
			expect.Must(0, j.run(b.Context())) // which builds the shaders
			for b.Loop() {
				expect.Must(0, j.run(b.Context()))
			}
		})
	}
}
