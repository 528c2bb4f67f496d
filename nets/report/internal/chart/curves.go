package chart

import (
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/colors"
)

// Curve is a named line.
type Curve struct {
	Name   string
	Points plotter.XYs
}

// WriteCurves draws lines on shared axes, with a logarithmic y where the values span two decades.
func WriteCurves(w io.Writer, format Format, xName, yName string, curves []Curve) error {
	p := newPlot(xName, yName)
	for i, colour := range colors.Classes(len(curves)) {
		line, dots, err := plotter.NewLinePoints(curves[i].Points)
		if err != nil {
			return err
		}
		line.Color, line.Width, dots.Color, dots.Shape = colour, 1.6, colour, draw.CircleGlyph{}
		p.Add(line)
		if len(curves[i].Points) <= 40 {
			p.Add(dots)
		}
		p.Legend.Add(curves[i].Name, line)
	}
	if p.Y.Min > 0 && p.Y.Max > 100*p.Y.Min {
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: 1}
		p.Y.Min = math.Pow(10, math.Floor(math.Log10(p.Y.Min)))
	} else {
		p.Y.Min = 0
	}
	p.X.Min = 0
	canvas, c := format.newCanvas(560, 360)
	p.Draw(draw.Crop(c, margin, -margin, margin, -margin))
	_, err := canvas.WriteTo(w)
	return err
}

// newPlot has named axes and a grid.
func newPlot(xName, yName string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text, p.Legend.Top = xName, yName, true
	for _, style := range []*draw.TextStyle{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font = textStyle(11, draw.XLeft).Font
	}
	p.Add(plotter.NewGrid())
	return p
}
