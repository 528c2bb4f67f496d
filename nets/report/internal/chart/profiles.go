package chart

import (
	"image/color"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/safetext"
)

// Profiles compares clusters or categories, column by column.
type Profiles struct {
	// Group names one of them, and Counted what they count.
	Group, Counted string
	Columns        []string
	Groups         []Profile
	// LeftOut has a sentence for each limit that was reached.
	LeftOut []string
}

// Profile is one group, with a cell for each column.
type Profile struct {
	Number, Count int
	Label         string
	Cells         []Cell
}

// Cell is a text on a colour.
type Cell struct {
	Text string
	Fill color.NRGBA
}

// Table has the groups' numbers, their counts, any labels, and then a row for each column. A row starts with its name.
func (p Profiles) Table() (rows [][]Cell) {
	add := func(name string, cell func(Profile) Cell) {
		row := []Cell{{name, white}}
		for _, group := range p.Groups {
			row = append(row, cell(group))
		}
		rows = append(rows, row)
	}
	add(p.Group, func(g Profile) Cell { return Cell{strconv.Itoa(g.Number), white} })
	add(p.Counted, func(g Profile) Cell { return Cell{strconv.Itoa(g.Count), white} })
	if slices.ContainsFunc(p.Groups, func(g Profile) bool { return g.Label != "" }) {
		add("label", func(g Profile) Cell { return Cell{g.Label, white} })
	}
	for j, name := range p.Columns {
		add(name, func(g Profile) Cell { return g.Cells[j] })
	}
	return rows
}

// WriteProfiles draws that table.
func WriteProfiles(w io.Writer, format Format, p Profiles) error {
	const rowHeight, padding, maxTextWidth, minWidth = 20, 12, 150, 380
	rows, style := p.Table(), textStyle(10, draw.XRight)
	widths, width := make([]vg.Length, len(rows[0])), vg.Length(0)
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], min(maxTextWidth, style.Width(safetext.Line(row[i].Text)))+padding)
		}
		width += widths[i]
	}
	notes := append([]string{"Orange is above the mean of all rows, and blue below it."}, p.LeftOut...)
	width, top := max(width, minWidth), margin+rowHeight*vg.Length(len(rows)+len(notes))
	canvas, c := format.newCanvas(width+2*margin, top+titleHeight+margin)
	write(c, textStyle(13, draw.XLeft), vg.Point{X: margin, Y: top + titleHeight/2}, "Each "+p.Group+", in the data's own units", width)
	for _, row := range rows {
		right := vg.Length(margin)
		top -= rowHeight
		for i, cell := range row {
			right += widths[i]
			fill(c, cell.Fill, box(right-widths[i], top, widths[i]-0.8, rowHeight-0.8))
			write(c, style, vg.Point{X: right - padding/2, Y: top + rowHeight/2}, cell.Text, maxTextWidth)
		}
	}
	for i, note := range notes {
		write(c, textStyle(10, draw.XLeft), vg.Point{X: margin, Y: top - rowHeight*(vg.Length(i)+0.7)}, note, width)
	}
	_, err := canvas.WriteTo(w)
	return err
}
