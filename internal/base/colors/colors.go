// Package colors chooses the colours of classes and units, for maps and charts alike.
package colors

import (
	"image/color"
	"math"
)

// Classes gives n colours, of which neighbours in the list differ most.
func Classes(n int) []color.NRGBA { return distinct(n, inSequence) }

// inSequence gives the colour at any place of an endless list.
func inSequence(place int) (rgb [3]float64) {
	const goldenTurn = 0.381966011250105
	t := float64(place)
	hue, lightness, chroma := 0.58+t*goldenTurn, 0.58+0.24*math.Sin(2.1*t), 0.3+0.08*math.Cos(1.3*t)
	for band := range rgb {
		rgb[band] = lightness + chroma*math.Cos(2*math.Pi*(hue-float64(band)/3))
	}
	return rgb
}

// Units gives units that are close on a map's grid close colours: red grows with x and green with y.
func Units(width, height int) []color.NRGBA {
	return distinct(width*height, func(unit int) [3]float64 {
		x, y := (float64(unit%width)+0.5)/float64(width), (float64(unit/width)+0.5)/float64(height)
		return [3]float64{x, y, 0.9 - 0.4*(x+y)}
	})
}

// distinct moves any colour that is black or already taken.
func distinct(n int, wanted func(int) [3]float64) []color.NRGBA {
	const all = 1 << 24
	colors, used := make([]color.NRGBA, n), map[int]bool{0: true}
	for i := range colors {
		c := FromLevels(wanted(i))
		rgb := int(c.R)<<16 | int(c.G)<<8 | int(c.B)
		for step := 1; used[rgb] && len(used) < all; step++ { // these growing steps visit every colour
			rgb = (rgb + step) % all
		}
		used[rgb] = true
		colors[i] = color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
	}
	return colors
}

// FromLevels makes an opaque colour of levels from 0 to 1.
func FromLevels(rgb [3]float64) color.NRGBA {
	level := func(band int) uint8 { return uint8(255*max(0, min(1, rgb[band])) + 0.5) }
	return color.NRGBA{R: level(0), G: level(1), B: level(2), A: 255}
}

// Diverging runs from blue at −1 through light grey to orange at 1. Dark text can be read on all of it.
func Diverging(value float64) color.NRGBA {
	end, share := [3]float64{0.96, 0.55, 0.27}, min(1, max(value, -value))
	if value < 0 {
		end = [3]float64{0.38, 0.64, 0.88}
	}
	for band := range end {
		end[band] = 0.96 + share*(end[band]-0.96)
	}
	return FromLevels(end)
}
