package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// mostNumbered is the number of clusters past which their numbers would hide the map.
const mostNumbered = 40

// drawClusters draws borders in white on a wider dark line, which shows on any colour, and numbers the clusters where cells have no text.
func (g geometry) drawClusters(c draw.Canvas, p Panel) {
	if p.Clusters == nil {
		return
	}
	borders, thickness := g.borders(p.Clusters), max(0.8, min(2, g.step/8))
	for i, colour := range []color.NRGBA{textColor, white} {
		width := thickness * vg.Length(2-i)
		for _, ends := range borders {
			beyond := ends[1].Sub(ends[0]) // so that corners close
			beyond = beyond.Scale(width / 3 / length(beyond))
			c.StrokeLines(draw.LineStyle{Color: colour, Width: width}, []vg.Point{ends[0].Sub(beyond), ends[1].Add(beyond)})
		}
	}
	if count := slices.Max(p.Clusters) + 1; p.Texts == nil && p.Path == nil && count <= mostNumbered {
		for cluster := range count {
			at := g.middle(p.Clusters, cluster)
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: white, Radius: 7.5, Shape: draw.CircleGlyph{}}, at)
			write(c, textStyle(10, draw.XCenter), at, strconv.Itoa(int(cluster)), 15)
		}
	}
}

func length(v vg.Point) vg.Length { return vg.Length(math.Hypot(float64(v.X), float64(v.Y))) }

// borders lists the sides that cells of different clusters share on the page: not corners, nor the far edge of a torus.
func (g geometry) borders(clusters []int32) (sides [][2]vg.Point) {
	halfSide := vg.Length(0.5)
	if g.Hexagonal {
		halfSide = vg.Length(hexRadius / 2)
	}
	for unit, cluster := range clusters {
		for _, other := range g.Neighbors(unit) {
			across := g.centre(other).Sub(g.centre(unit))
			if other > unit && clusters[other] != cluster && length(across) < 1.1*g.step {
				middle, along := g.centre(unit).Add(across.Scale(0.5)), vg.Point{X: -across.Y, Y: across.X}.Scale(halfSide)
				sides = append(sides, [2]vg.Point{middle.Sub(along), middle.Add(along)})
			}
		}
	}
	return sides
}

// middle is the centre of the cluster's cell that is nearest to the mean of them all.
func (g geometry) middle(clusters []int32, cluster int32) vg.Point {
	var cells []vg.Point
	var sum vg.Point
	for unit, own := range clusters {
		if own == cluster {
			cells, sum = append(cells, g.centre(unit)), sum.Add(g.centre(unit))
		}
	}
	mean := sum.Scale(1 / vg.Length(len(cells)))
	return slices.MinFunc(cells, func(a, b vg.Point) int { return cmp.Compare(length(a.Sub(mean)), length(b.Sub(mean))) })
}
