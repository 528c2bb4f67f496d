package chart

import (
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/safetext"
)

// Profiles is a table that compares clusters or categories. Each row starts with its name, and ends with a cell for all of them.
type Profiles struct {
	Title string
	Rows  [][]Cell
	// Notes say how to read it, and LeftOut has a sentence for each limit that was reached.
	Notes, LeftOut []string
}

// Cell is a text on a colour, which may be the zero value.
type Cell struct {
	Text string
	Fill color.NRGBA
}

// WriteProfiles draws the table.
func WriteProfiles(w io.Writer, format Format, p Profiles) error {
	const rowHeight, padding, maxTextWidth = 20, 12, 200
	rows, style := p.Rows, textStyle(10, draw.XRight)
	widths, width := make([]vg.Length, len(rows[0])), vg.Length(0)
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], min(maxTextWidth, style.Width(safetext.Line(row[i].Text)))+padding)
		}
		width += widths[i]
	}
	tableWidth := width
	notes := slices.Concat([]string{p.Title + "."}, p.Notes, p.LeftOut)
	for _, note := range notes {
		width = max(width, style.Width(note)+1)
	}
	top := margin + rowHeight*vg.Length(len(rows)+len(notes))
	canvas, c := format.newCanvas(width+2*margin, top+titleHeight+margin)
	write(c, textStyle(13, draw.XLeft), vg.Point{X: margin, Y: top + titleHeight/2}, "Profiles", width)
	for _, row := range rows {
		right := vg.Length(margin)
		top -= rowHeight
		for i, cell := range row {
			right += widths[i]
			if cell.Fill.A > 0 {
				fill(c, cell.Fill, box(right-widths[i], top, widths[i]-0.8, rowHeight-0.8))
			}
			write(c, style, vg.Point{X: right - padding/2, Y: top + rowHeight/2}, cell.Text, maxTextWidth)
		}
	}
	lastColumn := margin + tableWidth - widths[len(widths)-1]
	fill(c, grey, box(lastColumn, top, 0.8, rowHeight*vg.Length(len(rows))))
	for i, note := range notes {
		write(c, textStyle(10, draw.XLeft), vg.Point{X: margin, Y: top - rowHeight*(vg.Length(i)+0.7)}, note, width)
	}
	_, err := canvas.WriteTo(w)
	return err
}
