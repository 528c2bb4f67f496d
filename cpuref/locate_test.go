package cpuref

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
)

func TestLocateOnAWorkedCase(t *testing.T) {
	levels := kernel.Levels{Width: 9, Height: 3, Values: []uint8{
		0, 0, 0, 0, 0, 0, 0, 0, 255, // a lone pixel, outside the window
		0, 250, 150, 100, 0, 0, 0, 0, 0, // 100 counts in the confidence, and not in the centre
		0, 200, 0, 0, 0, 0, 0, 0, 0,
	}}
	spot := locate(levels, 1)
	expect.Within(t, 1e-6, []float32{spot.X, spot.Y, spot.Confidence}, 750.0/600, 800.0/600, 700.0/255/9)
}
