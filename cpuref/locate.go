package cpuref

import (
	"image"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// locate follows the definition at kernel.Vision's Locate, and shares no code with the other back ends.
func locate(levels kernel.Levels, reach int) kernel.Spot {
	const threshold, iterations, maxSamples = 128, 12, 32
	var centre image.Point
	confidence := 0.0
	for i, level := range levels.Values {
		if level < threshold {
			continue
		}
		pixel, sum := image.Pt(i%levels.Width, i/levels.Width), 0.0
		eachInWindow(levels, pixel, reach, 1, func(_ image.Point, level float64) { sum += level })
		if mean := sum / 255 / math.Pow(float64(2*reach+1), 2); mean > confidence {
			centre, confidence = pixel, mean
		}
	}

	x, y, radius := float64(centre.X), float64(centre.Y), reach+2
	for range iterations {
		step := int(math.Ceil(float64(radius) / maxSamples))
		var mass, momentX, momentY, count float64
		eachInWindow(levels, centre, radius, step, func(offset image.Point, level float64) {
			if level >= threshold {
				mass, momentX, momentY, count = mass+level, momentX+level*float64(offset.X), momentY+level*float64(offset.Y), count+1
			}
		})
		if mass == 0 {
			break
		}
		x, y = float64(centre.X)+float64(step)*momentX/mass, float64(centre.Y)+float64(step)*momentY/mass
		centre = centre.Add(image.Pt(int(math.Floor(momentX/mass+0.5)), int(math.Floor(momentY/mass+0.5))).Mul(step))
		radius = min(max(levels.Width, levels.Height), 2+step*int(math.Sqrt(0.75*count)))
	}
	return kernel.Spot{X: float32(x), Y: float32(y), Confidence: float32(confidence)}
}

// eachInWindow visits every step-th pixel of the picture within radius of the centre. Offsets are in steps.
func eachInWindow(levels kernel.Levels, centre image.Point, radius, step int, visit func(offset image.Point, level float64)) {
	for dy := -radius / step; dy <= radius/step; dy++ {
		for dx := -radius / step; dx <= radius/step; dx++ {
			if p := centre.Add(image.Pt(dx, dy).Mul(step)); p.In(image.Rect(0, 0, levels.Width, levels.Height)) {
				visit(image.Pt(dx, dy), float64(levels.Values[p.Y*levels.Width+p.X]))
			}
		}
	}
}
