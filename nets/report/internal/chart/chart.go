// Package chart draws maps, curves and confusion matrices as PNG or SVG.
package chart

import (
	"context"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets/message"
)

// Panel is one picture of the map.
type Panel struct {
	Title string
	// Fills has a colour for each unit. Texts, if set, are written on units that are large enough.
	Fills []color.NRGBA
	Texts []string
	// The legend is a colour bar, or a list.
	Bar  *Bar
	Keys []Key
	// Path is a sequence of units to draw a curve through.
	Path []int
	// Clusters, if set, has each unit's cluster. Borders are drawn between them.
	Clusters []int32
}

// Key is an entry of a legend.
type Key struct {
	Name  string
	Color color.NRGBA
}

// Format is a kind of picture file.
type Format string

func (f Format) newCanvas(width, height vg.Length) (io.WriterTo, draw.Canvas) {
	var canvas vg.CanvasWriterTo = vgsvg.New(width, height)
	if f == ".png" {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(120))}
	}
	c := draw.New(canvas)
	fill(c, white, box(0, 0, width, height))
	return canvas, c
}

// Limits on one picture.
const (
	MaxPanels = 64
	MaxPath   = 100_000
	maxCells  = 1 << 22
)

// Lengths are in points.
const (
	margin, titleHeight, axisMargin = 12, 26, 24
	barWidth, keyHeight             = 84, 16
	minMapHeight                    = 120
)

// Write draws panels side by side, in rows.
func Write(ctx context.Context, w io.Writer, format Format, l lattice.Lattice, panels ...Panel) error {
	if len(panels)*l.Units() > maxCells {
		return message.New("the picture would have %d cells, and the limit is %d; %s draws fewer planes", len(panels)*l.Units(), maxCells, message.Name("Plot.Columns"))
	}
	longSide := vg.Length(480)
	if len(panels) > 1 {
		longSide = 240
	}
	g := newGeometry(l, longSide)
	panelWidth := max(g.width, longSide/2) + axisMargin + legendWidth(panels[0], g) + 2*margin
	panelHeight := g.legendHeight() + titleHeight + axisMargin + 2*margin
	across := int(math.Ceil(math.Sqrt(float64(len(panels)))))
	down := (len(panels) + across - 1) / across
	width, height := vg.Length(across)*panelWidth, vg.Length(down)*panelHeight

	canvas, c := format.newCanvas(width, height)
	for i, p := range panels {
		g.left = vg.Length(i%across)*panelWidth + margin + axisMargin
		g.top = height - vg.Length(i/across)*panelHeight - margin - titleHeight
		if err := g.drawPanel(ctx, c, p); err != nil {
			return err
		}
	}
	_, err := canvas.WriteTo(w)
	return err
}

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
