package chart

import (
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// square is a panel with the same range on both axes.
type square struct {
	title, subtitle string
	plot            *plot.Plot
}

var blue = color.NRGBA{R: 31, G: 119, B: 180, A: 255}

func diagonal(low, high float64) *plotter.Line {
	line := &plotter.Line{XYs: plotter.XYs{{X: low, Y: low}, {X: high, Y: high}}}
	line.Color, line.Width, line.Dashes = textColor, 1, []vg.Length{4, 3}
	return line
}

func setSquareAxes(p *plot.Plot, low, high float64) {
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = low, high, low, high
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(roundTicks), plot.TickerFunc(roundTicks)
}

// roundTicks gives up to seven multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/7)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 7 {
			step *= factor
		}
	}
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: fmt.Sprintf("%.10g", i*step+0)}) // −0 + 0 is 0
	}
	return ticks
}

// writeSquares draws panels side by side, in rows.
func writeSquares(w io.Writer, format Format, panels []square) error {
	side, heading := vg.Length(440), vg.Length(44)
	if len(panels) > 1 {
		side = 320
	}
	if panels[0].title == "" { // a page gives it
		heading = 24
	}
	across := int(math.Ceil(math.Sqrt(float64(len(panels)))))
	height := vg.Length((len(panels)+across-1)/across) * (side + heading)
	canvas, c := format.newCanvas(vg.Length(across)*side, height)
	for i, panel := range panels {
		left, top := vg.Length(i%across)*side, height-vg.Length(i/across)*(side+heading)
		write(c, textStyle(13, draw.XLeft), vg.Point{X: left + margin, Y: top - 18}, panel.title, side-2*margin)
		write(c, textStyle(10, draw.XLeft), vg.Point{X: left + margin, Y: top - heading + 9}, panel.subtitle, side-2*margin)
		area := vg.Rectangle{Min: vg.Point{X: left, Y: top - heading - side}, Max: vg.Point{X: left + side, Y: top - heading}}
		panel.plot.Draw(draw.Crop(draw.Canvas{Canvas: c.Canvas, Rectangle: area}, margin, -margin, margin, -margin/2))
	}
	_, err := canvas.WriteTo(w)
	return err
}
