package cpu

import (
	"encoding/binary"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

const objectLevel = 128

func levelAt(l kernel.Levels, x, y int) int {
	if x < 0 || y < 0 || x >= l.Width || y >= l.Height {
		return 0
	}
	return int(l.Values[y*l.Width+x])
}

func locate(l kernel.Levels, reach int) kernel.Spot {
	var peak, x, y int
	for pixel := 0; pixel < len(l.Values); pixel++ {
		for pixel+8 < len(l.Values) && binary.LittleEndian.Uint64(l.Values[pixel:])&(objectLevel*0x0101010101010101) == 0 {
			pixel += 8
		}
		if l.Values[pixel] < objectLevel {
			continue
		}
		sum, column, row := 0, pixel%l.Width, pixel/l.Width
		for dy := -reach; dy <= reach; dy++ {
			for dx := -reach; dx <= reach; dx++ {
				sum += levelAt(l, column+dx, row+dy)
			}
		}
		if sum > peak {
			peak, x, y = sum, column, row
		}
	}
	spot := kernel.Spot{X: float32(x), Y: float32(y), Confidence: float32(peak) / float32(255*(2*reach+1)*(2*reach+1))}
	for iteration, radius := 0, reach+2; iteration < 12; iteration++ {
		step := (radius + 31) / 32 // a large window is sampled
		steps, across, down, mass, count := radius/step, 0, 0, 0, 0
		for dy := -steps; dy <= steps; dy++ {
			for dx := -steps; dx <= steps; dx++ {
				if level := levelAt(l, x+step*dx, y+step*dy); level >= objectLevel {
					across, down, mass, count = across+level*dx, down+level*dy, mass+level, count+1
				}
			}
		}
		if mass == 0 {
			break
		}
		move := func(at *int, moment int) float32 {
			exact := float32(*at) + float32(step)*float32(moment)/float32(mass)
			*at += step * ((2*(moment+steps*mass)+mass)/(2*mass) - steps) // rounded, in whole numbers
			return exact
		}
		spot.X, spot.Y = move(&x, across), move(&y, down)
		radius = min(max(l.Width, l.Height), 2+step*int(math.Sqrt(float64(3*count/4))))
	}
	return spot
}
