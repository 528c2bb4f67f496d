package chart

import (
	"image/color"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/heat"
)

// Values shows a number for each unit.
func Values(title string, values []float64) Panel {
	return OnBar(title, values, Bar{Low: slices.Min(values), High: slices.Max(values)})
}

// OnBar is Values, with the colours of a bar that spans them.
func OnBar(title string, values []float64, bar Bar) Panel {
	p := Panel{Title: title, Bar: &bar}
	for _, v := range values {
		p.Fills = append(p.Fills, heat.Color(p.Bar.Share(v)))
	}
	return p
}

var noHitColor = color.NRGBA{R: 235, G: 235, B: 235, A: 255}

// Hits shows how many rows each unit won.
func Hits(title string, hits []int) Panel {
	p := Panel{Title: title, Bar: &Bar{Low: 1, High: float64(max(2, slices.Max(hits))), IntegerTicks: true}}
	for _, count := range hits {
		colour, text := noHitColor, ""
		if count > 0 {
			colour, text = heat.Color(p.Bar.Share(float64(count))), strconv.Itoa(count)
		}
		p.Fills, p.Texts = append(p.Fills, colour), append(p.Texts, text)
	}
	return p
}

// Labels shows each unit's class, pale where the unit won no row.
func Labels(title string, classes []string, label func(unit int) string, hits []int) Panel {
	p, colorOf := Panel{Title: title}, map[string]color.NRGBA{"": noHitColor}
	for i, colour := range colors.Classes(len(classes)) {
		p.Keys, colorOf[classes[i]] = append(p.Keys, Key{classes[i], colour}), colour
	}
	for unit, count := range hits {
		colour, text := colorOf[label(unit)], label(unit)
		if count == 0 {
			colour, text = color.NRGBA{R: colour.R/3 + 170, G: colour.G/3 + 170, B: colour.B/3 + 170, A: 255}, ""
		}
		p.Fills, p.Texts = append(p.Fills, colour), append(p.Texts, text)
	}
	return p
}

// Trajectory shows the units that a sequence of rows visits, over the U-matrix in grey.
func Trajectory(title string, path []int, heights []float64) Panel {
	p := Panel{Title: title, Path: path, Bar: &Bar{Low: 1, High: float64(len(path)), IntegerTicks: true}}
	greys := Bar{Low: slices.Min(heights), High: slices.Max(heights)}
	for _, height := range heights {
		level := 0.94 - 0.4*greys.Share(height)
		p.Fills = append(p.Fills, colors.FromLevels([3]float64{level, level, level}))
	}
	return p
}
