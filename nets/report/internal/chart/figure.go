package chart

import (
	"context"
	"io"

	"gonum.org/v1/plot/vg"

	"github.com/vkann/vkann/internal/kernel/lattice"
)

// Placement says where a figure's units lie, in points from its top left corner.
type Placement struct {
	Width, Height float64
	// X and Y are the centre of the first unit if its row is not shifted. Step is from one column to the next.
	X, Y, Step float64
}

// WriteFigure draws one panel for a page, which gives it its title and any keys. All figures of a map and a size have one placement.
func WriteFigure(ctx context.Context, w io.Writer, format Format, l lattice.Lattice, longSide float64, p Panel) (Placement, error) {
	const edge = 8 // holds half a tick's text
	g := newGeometry(l, vg.Length(longSide))
	width, height := axisMargin+max(g.width, 0.8*g.height)+barWidth, g.legendHeight()+edge+axisMargin // a page fits it by its width
	g.left, g.top, p.Title, p.Keys = axisMargin, height-edge, "", nil
	canvas, c := format.newCanvas(width, height)
	if err := g.drawPanel(ctx, c, p); err != nil {
		return Placement{}, err
	}
	_, err := canvas.WriteTo(w)
	return Placement{float64(width), float64(height), float64(g.left + g.step/2), float64(height - g.centre(0).Y), float64(g.step)}, err
}
