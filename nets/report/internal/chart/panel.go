package chart

import (
	"context"
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/heat"
	"github.com/vkann/vkann/internal/kernel/lattice"
)

// geometry places a map on the canvas, with row 0 at the top.
type geometry struct {
	lattice.Lattice
	step          vg.Length // between columns
	width, height vg.Length
	left, top     vg.Length
}

// hexRadius is from a hexagon's centre to a corner, in steps.
var hexRadius = 1 / math.Sqrt(3)

func newGeometry(l lattice.Lattice, longSide vg.Length) geometry {
	width, height := float64(l.Width), float64(l.Height)
	if l.Hexagonal {
		width, height = width+0.5, (height-1)*l.RowStep()+2*hexRadius
	}
	step := longSide / vg.Length(max(width, height))
	return geometry{Lattice: l, step: step, width: step * vg.Length(width), height: step * vg.Length(height)}
}

func (g geometry) centre(unit int) vg.Point {
	x, y := g.Position(unit)
	above := 0.5
	if g.Hexagonal {
		above = hexRadius
	}
	return vg.Point{X: g.left + g.step*vg.Length(x+0.5), Y: g.top - g.step*vg.Length(y+above)}
}

// outline leaves a line between large cells, and overlaps small ones, whose antialiased edges would show as a grid.
func (g geometry) outline(unit int) (corners []vg.Point) {
	size, centre := g.step-0.8, g.centre(unit)
	if g.step < 10 {
		size = g.step + 0.6
	}
	if !g.Hexagonal {
		return box(centre.X-size/2, centre.Y-size/2, size, size)
	}
	for corner := range 6 {
		sin, cos := math.Sincos(float64(corner) * math.Pi / 3)
		corners = append(corners, centre.Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(size*vg.Length(hexRadius))))
	}
	return corners
}

func (g geometry) drawPanel(ctx context.Context, c draw.Canvas, p Panel) error {
	write(c, textStyle(13, draw.XLeft), vg.Point{X: g.left, Y: g.top + titleHeight/2}, p.Title, max(g.width, minMapHeight)+barWidth)
	const minFontSize = 5
	onCell := textStyle(min(11, g.step/3), draw.XCenter)
	for unit, colour := range p.Fills {
		if err := ctx.Err(); err != nil {
			return err
		}
		fill(c, colour, g.outline(unit))
		if p.Texts != nil && p.Texts[unit] != "" && onCell.Font.Size >= minFontSize {
			onCell.Color = textColorOn(colour)
			write(c, onCell, g.centre(unit), p.Texts[unit], 0.92*g.step)
		}
	}
	g.drawClusters(c, p)
	g.drawAxes(c)
	g.drawPath(c, p.Path)
	g.drawLegend(c, p)
	return nil
}

// drawAxes numbers the columns and the rows, as `classify` does.
func (g geometry) drawAxes(c draw.Canvas) {
	every := 1
	for i := 0; vg.Length(every)*g.step < axisMargin; i++ {
		every = every * []int{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10, …
	}
	for x := 0; x < g.Width; x += every {
		at := vg.Point{X: g.centre((g.Height-1)*g.Width + x).X, Y: g.top - g.height - 9}
		write(c, textStyle(9, draw.XCenter), at, strconv.Itoa(x), axisMargin)
	}
	for y := 0; y < g.Height; y += every {
		write(c, textStyle(9, draw.XRight), vg.Point{X: g.left - 4, Y: g.centre(y * g.Width).Y}, strconv.Itoa(y), axisMargin)
	}
}

// drawPath colours each move by its place in the sequence.
func (g geometry) drawPath(c draw.Canvas, path []int) {
	if len(path) == 0 {
		return
	}
	thickness := max(1.2, min(3, g.step/10))
	for i := 1; i < len(path); i++ {
		if from, to := g.centre(path[i-1]), g.centre(path[i]); from != to {
			colour := heat.Color(float64(i) / float64(len(path)-1))
			c.StrokeLine2(draw.LineStyle{Color: colour, Width: thickness}, from.X, from.Y, to.X, to.Y)
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: colour, Radius: 1.3 * thickness, Shape: draw.CircleGlyph{}}, to)
		}
	}
	for i, name := range []string{"start", "end"} {
		at := g.centre(path[i*(len(path)-1)])
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: heat.Color(float64(i)), Radius: 2.4 * thickness, Shape: draw.CircleGlyph{}}, at)
		at.Y += vg.Length(1-2*i) * (2.4*thickness + 8)
		fill(c, white, box(at.X-14, at.Y-6, 28, 12))
		write(c, textStyle(10, draw.XCenter), at, name, 28)
	}
}
