//go:build vulkan

package vulkan

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/vk/vktest"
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

func TestASecondProductMakesNoBuffer(t *testing.T) {
	made := vktest.Count(t, "vkCreateBuffer")
	b, p := openBackend(t, Options{}), kernel.Product{Batch: 1, M: 2, N: 1, K: 2}
	var counts []int
	for _, gain := range []float32{1, 10} {
		result := make([]float32, 2)
		expect.Must(0, b.Multiply(t.Context(), p, []float32{1, 2, 3, 4}, []float32{gain, gain}, nil, result))
		expect.Equal(t, result, []float32{3 * gain, 7 * gain})
		counts = append(counts, *made)
	}
	expect.Equal(t, counts[1], counts[0])
}
