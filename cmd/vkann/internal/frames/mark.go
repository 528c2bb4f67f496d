package frames

import (
	"image/color"
	"math"

	"github.com/vkann/vkann/nets"
)

// Mark draws a ring around a spot that was found: white with black edges, which shows on any background.
func (f Frame) Mark(spot nets.Spot) {
	radius := max(14, float64(min(f.Rect.Dx(), f.Rect.Dy()))/30)
	thickness := radius / 12
	extent := int(radius+2*thickness) + 1
	for y := int(spot.Y) - extent; spot.Found && y <= int(spot.Y)+extent; y++ {
		for x := int(spot.X) - extent; x <= int(spot.X)+extent; x++ {
			if distance := math.Abs(math.Hypot(float64(x)-float64(spot.X), float64(y)-float64(spot.Y)) - radius); distance < thickness {
				f.SetNRGBA(x, y, color.NRGBA{R: 255, G: 255, B: 255, A: 255})
			} else if distance < 2*thickness {
				f.SetNRGBA(x, y, color.NRGBA{A: 255})
			}
		}
	}
}
