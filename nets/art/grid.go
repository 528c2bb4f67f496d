package art

import (
	"math"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// finestGrid is the most steps that [0, 1] can have without a sum overflowing.
func finestGrid(features int, alpha float64) int {
	return kernel.MaxARTNorm / (features + int(math.Ceil(alpha)))
}

// chooseGrid picks the number of steps in [0, 1]. It is a multiple of the features'
// whole-number spans, so pixels, counts and ratings fall on it exactly, and so do their ties.
func chooseGrid(spans []float64, alpha float64) int32 {
	finest, grid := finestGrid(len(spans), alpha), 1
	limit := finest / 16 // leaves four factors of 2, so that halves and quarters are exact too
	for _, span := range spans {
		if span == math.Trunc(span) && span <= float64(limit) {
			if factor := grid / gcd(grid, int(span)); factor <= limit/int(span) {
				grid = factor * int(span)
			}
		}
	}
	for grid <= finest/2 {
		grid *= 2
	}
	return int32(grid)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// kernelConfig puts the model's parameters in grid units.
func (m *Model) kernelConfig(vigilance float64) kernel.ARTConfig {
	c := kernel.ARTConfig{
		Features: m.common.Features, Grid: m.grid, MaxCategories: m.config.MaxCategories,
		Alpha: int32(max(1, math.Round(m.config.Alpha*float64(m.grid)))),
		Beta:  uint32(max(1, math.Round(m.config.Beta*kernel.FullRate))),
	}
	// The 1e-5 allows for the rounding of ρ: a match of exactly 0.9 must pass ρ = 0.9.
	c.MaxSpan = int32((1-vigilance)*float64(c.InputNorm()) + 1e-5)
	if c.MaxCategories == 0 {
		c.MaxCategories = math.MaxInt32
	}
	return c
}

// newScaler puts rows on the model's grid, as patterns that are stride values apart.
func (m *Model) newScaler(stride int) *scaler.Scaler[int32] {
	return scaler.OnGrid(model.ScalingView(&m.common.Scaling), stride, m.grid)
}
