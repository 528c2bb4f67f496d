//go:build vulkan

package vulkan

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel/conformance"
)

// The suite's nets are too small to be given the larger tiles.
func TestEachTileOfAGPUTrainsAnMLP(t *testing.T) {
	b, cases := openBackend(t, Options{GPUShape: true}), conformance.Cases()
	inParts := cases[slices.IndexFunc(cases, func(c conformance.Case) bool { return c.Name == "mlp/train/a batch in parts" })]
	for _, tile := range slices.Clone(b.shape.gemm.tiles) {
		b.shape.gemm.tiles = []gemmTile{tile}
		t.Run(tile.String(), func(t *testing.T) { expect.Must(0, inParts.Run(t.Context(), b)) })
	}
}
