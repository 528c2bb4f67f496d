package chart

import (
	"cmp"
	"fmt"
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
func WriteScatters(w io.Writer, format Format, scatters []Scatter) error {
	var panels []square
	for _, scatter := range scatters {
		p, err := scatter.plot()
		if err != nil {
			return err
		}
		panels = append(panels, square{scatter.Title, scatter.Subtitle, p})
	}
	return writeSquares(w, format, panels)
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
	pale := blue
	pale.A = uint8(max(70, min(220, 220/crowding)))
	dots.Color = pale

	p := newPlot("true"+remark, "predicted"+remark)
	p.Add(dots, diagonal(low, high))
	setSquareAxes(p, low, high)
	return p, nil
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
