package som_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/som"
)

func TestDataOnALineUsesTheWholeGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var single, collinear []float32
	for range 600 {
		x := random.Float32()
		single, collinear = append(single, x), append(collinear, 7, x, 1-3*x)
	}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, data := range []nets.Data{nettest.Table(1, single...), nettest.Table(3, collinear...)} {
			for _, config := range []som.Config{grid(6, 5), grid(3, 8), grid(12, 2), grid(5, 5, hex), grid(4, 3, online)} {
				if hits := train(t, device, data, config).Hits(); slices.Contains(hits, 0) {
					t.Errorf("%d features, %dx%d: hits %v", data.Cols, config.Width, config.Height, hits)
				}
			}
		}
	})
}

func TestTwoDistinctRowsStartEveryUnitApart(t *testing.T) {
	m := train(t, nettest.Open(t, "cpu"), nettest.Table(2, -1, 5, 1, 5), grid(3, 2, frozen))
	const half = 1.7320508 / 5 // of a step between six units over ±√3
	expect.Within(t, 1e-6, m.Weights().Values, -5*half, 5, -half, 5, 3*half, 5, -3*half, 5, half, 5, 5*half, 5)
}
