package chart

import (
	"io"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/safetext"
)

// This file has the two pictures of a study's populations: what each one expresses, and how common it is in each sample.

// HeatMap has a row of coloured values for each cluster.
type HeatMap struct {
	Title   string
	Columns []string
	Rows    []HeatRow
	Bar     Bar
}

// HeatRow starts with its cluster's key, and ends with a note.
type HeatRow struct {
	Key
	Cells []Cell
	Note  string
}

// widest measures some texts, up to a limit.
func widest(style draw.TextStyle, most vg.Length, texts ...string) (width vg.Length) {
	for _, text := range texts {
		width = max(width, min(most, style.Width(safetext.Line(text))+1))
	}
	return width
}

// headingOf is 0 for no title, which a page then gives.
func headingOf(title string) vg.Length {
	if title == "" {
		return 0
	}
	return titleHeight
}

// WriteHeatMap draws it, with the columns' names on end.
func WriteHeatMap(w io.Writer, format Format, h HeatMap) error {
	const cellWidth, rowHeight, swatch, mostName, noteWidth = 31, 22, 16, 150, 50
	style, nameWidth := textStyle(10, draw.XLeft), vg.Length(0)
	for _, row := range h.Rows {
		nameWidth = max(nameWidth, widest(style, mostName, row.Name))
	}
	var g geometry
	g.left, g.width, g.height = margin+swatch+nameWidth+6, cellWidth*vg.Length(len(h.Columns))+noteWidth, rowHeight*vg.Length(len(h.Rows))
	g.top = margin + g.legendHeight()
	names, width := widest(style, mostName, h.Columns...)+8, max(g.left+g.width+barWidth, widest(textStyle(13, draw.XLeft), 600, h.Title)+2*margin)
	canvas, c := format.newCanvas(width, g.top+names+headingOf(h.Title)+margin)
	write(c, textStyle(13, draw.XLeft), vg.Point{X: margin, Y: g.top + names + titleHeight/2}, h.Title, width)
	onEnd, onCell := style, textStyle(8.5, draw.XCenter)
	onEnd.Rotation = math.Pi / 2
	for j, name := range h.Columns {
		write(c, onEnd, vg.Point{X: g.left + cellWidth*(vg.Length(j)+0.5), Y: g.top + 5}, name, mostName)
	}
	for i, row := range h.Rows {
		y := g.top - rowHeight*(vg.Length(i)+0.5)
		fill(c, row.Color, box(margin, y-5, 10, 10))
		write(c, style, vg.Point{X: margin + swatch, Y: y}, row.Name, mostName)
		for j, cell := range row.Cells {
			left := g.left + cellWidth*vg.Length(j)
			onCell.Color = textColorOn(cell.Fill)
			fill(c, cell.Fill, box(left, y-rowHeight/2, cellWidth-0.8, rowHeight-0.8))
			write(c, onCell, vg.Point{X: left + cellWidth/2, Y: y}, cell.Text, cellWidth)
		}
		write(c, textStyle(10, draw.XRight), vg.Point{X: g.left + g.width - 4, Y: y}, row.Note, noteWidth)
	}
	g.drawLegend(c, Panel{Bar: &h.Bar})
	_, err := canvas.WriteTo(w)
	return err
}

// Stacks has a bar for each sample, which its clusters share.
type Stacks struct {
	Title   string
	Samples []string
	// Shares is by sample, and then by key.
	Shares [][]float64
	Keys   []Key
}

// WriteStacks draws the bars, and numbers the parts that have room.
func WriteStacks(w io.Writer, format Format, s Stacks) error {
	const barsWidth, mostName, manySamples = 480, 220, 30
	const widerFont = 1.15 // which a browser may take for an SVG's
	style, rowHeight := textStyle(10, draw.XLeft), vg.Length(22)
	if len(s.Samples) > manySamples {
		style, rowHeight = textStyle(8, draw.XLeft), 11
	}
	var g geometry
	g.left, g.width, g.height = margin+widerFont*widest(style, mostName, s.Samples...)+4, barsWidth, rowHeight*vg.Length(len(s.Samples))
	g.top = margin + axisMargin + g.legendHeight()
	legend, onPart := Panel{Keys: s.Keys}, textStyle(style.Font.Size-1, draw.XCenter)
	canvas, c := format.newCanvas(g.left+g.width+legendWidth(legend, g)+2*margin, g.top+headingOf(s.Title)+margin)
	write(c, textStyle(13, draw.XLeft), vg.Point{X: margin, Y: g.top + titleHeight/2}, s.Title, g.left+g.width)
	for i, shares := range s.Shares {
		left, y := g.left, g.top-rowHeight*(vg.Length(i)+0.5)
		write(c, style, vg.Point{X: margin, Y: y}, s.Samples[i], mostName)
		for k, share := range shares {
			if !(share > 0) {
				continue
			}
			key, width := s.Keys[k], barsWidth*vg.Length(share)
			fill(c, key.Color, box(left, y-0.45*rowHeight, width, 0.9*rowHeight))
			if onPart.Width(safetext.Line(key.Name))+3 < width {
				onPart.Color = textColorOn(key.Color)
				write(c, onPart, vg.Point{X: left + width/2, Y: y}, key.Name, width)
			}
			left += width
		}
	}
	for i, tick := range []string{"0%", "25%", "50%", "75%", "100%"} {
		write(c, textStyle(9, draw.XCenter), vg.Point{X: g.left + barsWidth*vg.Length(i)/4, Y: g.top - g.height - 9}, tick, 2*axisMargin)
	}
	g.drawLegend(c, legend)
	_, err := canvas.WriteTo(w)
	return err
}
