package chart

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/heat"
	"github.com/vkann/vkann/nets/transform"
)

// Bar is a colour bar.
type Bar struct {
	Low, High    float64
	IntegerTicks bool
	// Transform spreads the colours, as a logarithm does. The ticks stay in the values' own units.
	Transform transform.Transform
}

// Share maps Low to 0 and High to 1.
func (b Bar) Share(value float64) float64 {
	if b.High == b.Low {
		return 0.5
	}
	t := b.Transform
	return (t.Apply(value) - t.Apply(b.Low)) / (t.Apply(b.High) - t.Apply(b.Low))
}

// ticks are at 0 and at powers of 10, the largest first, under a transform that has room for some.
func (b Bar) ticks() (ticks []plot.Tick) {
	if b.High <= b.Low {
		return []plot.Tick{{Value: b.Low, Label: "low"}}
	}
	const mostDecades = 12
	values, largest := []float64{0}, int(math.Log10(max(b.High, -b.Low)))
	for power := largest; power > largest-mostDecades; power-- {
		values = append(values, math.Pow10(power), -math.Pow10(power))
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return v < b.Low || v > b.High })
	if b.Transform.Function == transform.None || len(values) < 3 || b.Share((b.Low+b.High)/2) < 0.6 { // the scale is nearly even
		return plot.DefaultTicks{}.Ticks(b.Low, b.High)
	}
	for _, v := range values {
		ticks = append(ticks, plot.Tick{Value: v, Label: "major"})
	}
	return ticks
}

const maxKeyColumns = 3

func (g geometry) legendHeight() vg.Length { return max(g.height, minMapHeight) }

func (g geometry) keysPerColumn() int { return int(g.legendHeight() / keyHeight) }

// keyColumn is narrow for keys that are only a few numbers.
func keyColumn(keys []Key) vg.Length {
	const narrow, wide = 50, 130
	if len(keys) > maxKeyColumns*(minMapHeight/keyHeight) || slices.ContainsFunc(keys, func(k Key) bool { return len(k.Name) > 2 }) {
		return wide
	}
	return narrow
}

func legendWidth(p Panel, g geometry) vg.Length {
	if p.Bar != nil {
		return barWidth
	}
	return keyColumn(p.Keys) * vg.Length(min(maxKeyColumns, (len(p.Keys)+g.keysPerColumn()-1)/g.keysPerColumn()))
}

func (g geometry) drawLegend(c draw.Canvas, p Panel) {
	left, style := g.left+g.width+14, textStyle(10, draw.XLeft)
	if p.Bar != nil {
		g.drawBar(c, *p.Bar, left)
	}
	capacity, column := maxKeyColumns*g.keysPerColumn(), keyColumn(p.Keys)
	for i, key := range p.Keys[:min(len(p.Keys), capacity)] {
		x, y := left+column*vg.Length(i/g.keysPerColumn()), g.top-keyHeight*(vg.Length(i%g.keysPerColumn())+0.5)
		if i == capacity-1 && len(p.Keys) > capacity {
			key = Key{fmt.Sprintf("and %d more", len(p.Keys)-i), white}
		}
		fill(c, key.Color, box(x, y-5, 10, 10))
		write(c, style, vg.Point{X: x + 15, Y: y}, key.Name, column-22)
	}
}

func (g geometry) drawBar(c draw.Canvas, bar Bar, left vg.Length) {
	const bands, thickness, tickHeight = 64, 12, 10
	height := g.legendHeight()
	bottom := g.top - height
	for i := range bands { // each covers the top of the one before, so no seam shows
		from := height * vg.Length(i) / bands
		fill(c, heat.Color((float64(i)+0.5)/bands), box(left, bottom+from, thickness, min(height-from, 2*height/bands)))
	}
	var taken []vg.Length
	for _, tick := range bar.ticks() {
		y := bottom + height*vg.Length(bar.Share(tick.Value))
		crowded := slices.ContainsFunc(taken, func(other vg.Length) bool { return max(y-other, other-y) < tickHeight })
		if tick.IsMinor() || crowded || bar.IntegerTicks && tick.Value != float64(int(tick.Value)) {
			continue
		}
		taken = append(taken, y)
		c.StrokeLine2(draw.LineStyle{Color: textColor, Width: 0.6}, left+thickness, y, left+thickness+3, y)
		write(c, textStyle(9, draw.XLeft), vg.Point{X: left + thickness + 6, Y: y}, fmt.Sprintf("%.10g", tick.Value), barWidth-thickness-14)
	}
}
