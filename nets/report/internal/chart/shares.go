package chart

import (
	"image/color"
	"io"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/colors"
)

// Shares is a picture of curves whose x and y are both shares, as an ROC curve's are.
type Shares struct {
	Title, Subtitle string
	X, Y            string
	// A curve with a name is in the legend. With Dots, each point is marked, and the axes end soon after the furthest.
	Curves []Curve
	Dots   bool
}

// WriteShares draws a square panel, with the line on which x and y agree.
func WriteShares(w io.Writer, format Format, s Shares) error {
	p, high := newPlot(s.X, s.Y), 1.0
	if s.Dots {
		high = 0.01
		for _, point := range s.Curves[0].Points {
			high = min(1, max(high, 1.1*point.X, 1.1*point.Y))
		}
	}
	p.Add(diagonal(0, high))
	palette := colors.Classes(len(s.Curves))
	if len(s.Curves) == 1 {
		palette = []color.NRGBA{blue}
	}
	for i, curve := range s.Curves {
		line, dots, err := plotter.NewLinePoints(curve.Points)
		if err != nil {
			return err
		}
		line.Color, line.Width, dots.Color, dots.Shape, dots.Radius = palette[i], 1.6, palette[i], draw.CircleGlyph{}, 3
		p.Add(line)
		if s.Dots {
			p.Add(dots)
		}
		if curve.Name != "" {
			p.Legend.Add(curve.Name, line)
		}
	}
	p.Legend.Top, p.Legend.XOffs, p.Legend.YOffs = false, -8, 8
	setSquareAxes(p, -high/100, high+high/100)
	return writeSquares(w, format, []square{{s.Title, s.Subtitle, p}})
}
