package chart

import (
	"context"
	"image"
	"image/color"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/vkann/vkann/internal/kernel/lattice"
)

// Projection maps rows to the plane of their greatest variance, with bounds that enclose them.
type Projection struct {
	axes      mat.Matrix // features × 2
	rows      *mat.Dense // on the plane
	low, span [2]float64
}

// NewProjection takes the first two principal components or, with no more than two features, those.
func NewProjection(rows mat.Matrix) *Projection {
	count, features := rows.Dims()
	axes := mat.NewDense(features, 2, nil)
	axes.Set(0, 0, 1)
	axes.Set(min(1, features-1), 1, 1)
	var pca stat.PC
	if features > 2 && count > 2 && pca.PrincipalComponents(rows, nil) {
		var all mat.Dense
		pca.VectorsTo(&all)
		axes.Copy(&all)
	}
	p := &Projection{axes: axes, rows: new(mat.Dense)}
	p.rows.Mul(rows, axes)
	for axis := range p.low {
		low, high := mat.Min(p.rows.ColView(axis)), mat.Max(p.rows.ColView(axis))
		padding := max(0.04*(high-low), 1e-9)
		p.low[axis], p.span[axis] = low-padding, high-low+2*padding
	}
	return p
}

// DrawMesh draws a map's mesh over the rows, and a panel beside that.
func (p *Projection) DrawMesh(ctx context.Context, l lattice.Lattice, weights mat.Matrix, panel Panel) (image.Image, error) {
	const side, maxMeshUnits = 440, 10_000
	canvas := vgimg.NewWith(vgimg.UseWH(2*side+axisMargin+barWidth+4*margin, side+titleHeight+axisMargin+2*margin), vgimg.UseDPI(76))
	c, bottom := draw.New(canvas), vg.Length(margin+axisMargin)
	place := func(on *mat.Dense, i int) vg.Point {
		along := func(axis int) vg.Length {
			return side * vg.Length(max(0, min(1, (on.At(i, axis)-p.low[axis])/p.span[axis])))
		}
		return vg.Point{X: margin + along(0), Y: bottom + along(1)}
	}
	write(c, textStyle(13, draw.XLeft), vg.Point{X: margin, Y: bottom + side + titleHeight/2}, "The map among the rows, along their two main axes", side)
	for i := range p.rows.RawMatrix().Rows {
		at := place(p.rows, i)
		fill(c, color.NRGBA{R: 120, G: 170, B: 225, A: 255}, box(at.X-1.2, at.Y-1.2, 2.4, 2.4))
	}
	var units mat.Dense
	units.Mul(weights, p.axes)
	for unit, every := 0, 1+l.Units()/maxMeshUnits; unit < l.Units(); unit += every {
		for _, other := range l.Neighbors(unit) {
			if diagonal := other%l.Width != unit%l.Width && other/l.Width != unit/l.Width; other > unit && (l.Hexagonal || !diagonal) {
				c.StrokeLines(draw.LineStyle{Color: textColor, Width: 0.7}, []vg.Point{place(&units, unit), place(&units, other)})
			}
		}
	}
	g := newGeometry(l, side)
	g.left, g.top = side+3*margin+axisMargin, bottom+side
	return canvas.Image(), g.drawPanel(ctx, c, panel)
}
