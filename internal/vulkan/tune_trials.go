package vulkan

import "github.com/vkann/vkann/internal/base/seeded"

// noise is so many seeded values between ±1.
func noise(count, stream int) []float32 {
	values, draw := make([]float32, count), seeded.Uniform(1, stream)
	for i := range values {
		values[i] = float32(draw())
	}
	return values
}
