package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// MaxScatters bounds the panels of one picture.
const MaxScatters = 9

// Scatter is one target's predicted values against its true ones.
type Scatter struct {
	Title, Subtitle string
	True, Predicted []float64
}

// WriteScatters draws square panels, each with the line on which the two agree.
func WriteScatters(w io.Writer, format Format, panels []Scatter) error {
	const heading = 44
	side := vg.Length(440)
	if len(panels) > 1 {
		side = 320
	}
	across := int(math.Ceil(math.Sqrt(float64(len(panels)))))
	height := vg.Length((len(panels)+across-1)/across) * (side + heading)
	canvas, c := format.newCanvas(vg.Length(across)*side, height)
	for i, panel := range panels {
		p, err := panel.plot()
		if err != nil {
			return err
		}
		left, top := vg.Length(i%across)*side, height-vg.Length(i/across)*(side+heading)
		write(c, textStyle(13, draw.XLeft), vg.Point{X: left + margin, Y: top - 18}, panel.Title, side-2*margin)
		write(c, textStyle(10, draw.XLeft), vg.Point{X: left + margin, Y: top - 35}, panel.Subtitle, side-2*margin)
		area := vg.Rectangle{Min: vg.Point{X: left, Y: top - heading - side}, Max: vg.Point{X: left + side, Y: top - heading}}
		p.Draw(draw.Crop(draw.Canvas{Canvas: c.Canvas, Rectangle: area}, margin, -margin, margin, -margin/2))
	}
	_, err := canvas.WriteTo(w)
	return err
}

func (s Scatter) plot() (*plot.Plot, error) {
	all := slices.Concat(s.True, s.Predicted)
	least, greatest := slices.Min(all), slices.Max(all)
	spread := cmp.Or(greatest-least, math.Abs(least), 1)
	offset, unit, remark := axisUnits(least, spread)
	points := make(plotter.XYs, len(s.True))
	for i := range points {
		points[i] = plotter.XY{X: (s.True[i] - offset) / unit, Y: (s.Predicted[i] - offset) / unit}
	}
	low, high := (least-offset-spread/30)/unit, (greatest-offset+spread/30)/unit
	dots, err := plotter.NewScatter(points)
	if err != nil {
		return nil, err
	}
	crowding := math.Sqrt(float64(len(points)) / 100) // many dots are small and pale, to show where they are dense
	dots.Shape, dots.Radius = draw.CircleGlyph{}, vg.Length(max(1.4, min(3, 3/math.Sqrt(crowding))))
	dots.Color = color.NRGBA{R: 31, G: 119, B: 180, A: uint8(max(70, min(220, 220/crowding)))}
	equal := &plotter.Line{XYs: plotter.XYs{{X: low, Y: low}, {X: high, Y: high}}}
	equal.Color, equal.Width, equal.Dashes = textColor, 1, []vg.Length{4, 3}

	p := newPlot("true"+remark, "predicted"+remark)
	p.Add(dots, equal)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = low, high, low, high
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(roundTicks), plot.TickerFunc(roundTicks)
	return p, nil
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

// axisUnits keeps the ticks short, by taking off a large offset or a power of ten. The remark says so after the axis's name.
func axisUnits(least, spread float64) (offset, unit float64, remark string) {
	power := math.Floor(math.Log10(spread))
	if step := math.Pow(10, power+1); math.Abs(least) > 1e3*spread {
		offset = math.Floor(least/step) * step
		remark = fmt.Sprintf(", less %.15g", offset)
	}
	if unit = 1; power < -2 || power > 5 {
		unit = math.Pow(10, power)
		remark += fmt.Sprintf(", in units of %.0e", unit)
	}
	return offset, unit, remark
}
