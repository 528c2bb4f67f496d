package chart

import (
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/heat"
)

// Bar is a colour bar.
type Bar struct {
	Low, High    float64
	IntegerTicks bool
}

// Share maps Low to 0 and High to 1.
func (b Bar) Share(value float64) float64 {
	if b.High == b.Low {
		return 0.5
	}
	return (value - b.Low) / (b.High - b.Low)
}

const maxKeyColumns = 3

func (g geometry) legendHeight() vg.Length { return max(g.height, minMapHeight) }

func (g geometry) keysPerColumn() int { return int(g.legendHeight() / keyHeight) }

func legendWidth(p Panel, g geometry) vg.Length {
	if p.Bar != nil {
		return barWidth
	}
	return keyColumn * vg.Length(min(maxKeyColumns, (len(p.Keys)+g.keysPerColumn()-1)/g.keysPerColumn()))
}

func (g geometry) drawLegend(c draw.Canvas, p Panel) {
	left, style := g.left+g.width+14, textStyle(10, draw.XLeft)
	if p.Bar != nil {
		g.drawBar(c, *p.Bar, left)
	}
	capacity := maxKeyColumns * g.keysPerColumn()
	for i, key := range p.Keys[:min(len(p.Keys), capacity)] {
		x, y := left+keyColumn*vg.Length(i/g.keysPerColumn()), g.top-keyHeight*(vg.Length(i%g.keysPerColumn())+0.5)
		if i == capacity-1 && len(p.Keys) > capacity {
			key = Key{fmt.Sprintf("and %d more", len(p.Keys)-i), white}
		}
		fill(c, key.Color, box(x, y-5, 10, 10))
		write(c, style, vg.Point{X: x + 15, Y: y}, key.Name, keyColumn-22)
	}
}

func (g geometry) drawBar(c draw.Canvas, bar Bar, left vg.Length) {
	const bands, thickness = 64, 12
	height := g.legendHeight()
	bottom := g.top - height
	for i := range bands { // each covers the top of the one before, so no seam shows
		from := height * vg.Length(i) / bands
		fill(c, heat.Color((float64(i)+0.5)/bands), box(left, bottom+from, thickness, min(height-from, 2*height/bands)))
	}
	ticks := []plot.Tick{{Value: bar.Low, Label: "low"}}
	if bar.High > bar.Low {
		ticks = plot.DefaultTicks{}.Ticks(bar.Low, bar.High)
	}
	for _, tick := range ticks {
		if tick.IsMinor() || bar.IntegerTicks && tick.Value != float64(int(tick.Value)) {
			continue
		}
		y := bottom + height*vg.Length(bar.Share(tick.Value))
		c.StrokeLine2(draw.LineStyle{Color: textColor, Width: 0.6}, left+thickness, y, left+thickness+3, y)
		write(c, textStyle(9, draw.XLeft), vg.Point{X: left + thickness + 6, Y: y}, fmt.Sprintf("%.10g", tick.Value), barWidth-thickness-14)
	}
}
