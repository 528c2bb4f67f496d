package simd

import "math"

// These move weights w against their gradient g, as kernel.Optimizer defines.

// flushed is 0 for a value that is decaying towards the slow denormal numbers.
func flushed(v float32) float32 {
	if abs(v) < 1e-30 {
		return 0
	}
	return v
}

func descend(w, g []float32, rate float32) {
	for i := range w {
		w[i] -= rate * g[i]
	}
}

func momentum(w, g, velocity []float32, rate, kept float32) {
	for i := range w {
		velocity[i] = flushed(kept*velocity[i] + g[i])
		w[i] -= rate * velocity[i]
	}
}

// adam takes a rate that is already corrected for the averages' bias.
func adam(w, g, mean, square []float32, rate float32) {
	for i := range w {
		mean[i] = flushed(mean[i] + 0.1*(g[i]-mean[i]))
		square[i] = flushed(square[i] + 0.001*(g[i]*g[i]-square[i]))
		w[i] -= rate * mean[i] / (float32(math.Sqrt(float64(square[i]))) + 1e-8)
	}
}

func rprop(w, g, sign, size []float32) {
	for i := range w {
		var now float32
		if g[i] > 0 {
			now = 1
		} else if g[i] < 0 {
			now = -1
		}
		if turn := now * sign[i]; turn > 0 {
			size[i] *= 1.2
		} else if turn < 0 {
			size[i], now = size[i]/2, 0
		}
		sign[i], size[i] = now, max(1e-6, min(50, size[i]))
		w[i] -= size[i] * now
	}
}
