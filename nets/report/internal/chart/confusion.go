package chart

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/colors"
)

// WriteConfusion draws counts with a row for each true class, shaded by their share of the row.
func WriteConfusion(w io.Writer, format Format, title string, classes []string, counts [][]int) error {
	const maxClasses, maxNameWidth, heading = 200, 120, 18
	if len(classes) > maxClasses {
		return fmt.Errorf("there are %d classes, and a picture has room for %d; 'vkann eval --json' has the counts", len(classes), maxClasses)
	}
	step := max(14, min(60, 560/vg.Length(len(classes))))
	names, nameWidth := textStyle(min(11, step*0.7), draw.XRight), vg.Length(0)
	for _, class := range classes {
		nameWidth = max(nameWidth, min(maxNameWidth, names.Width(class)))
	}
	side, corner := step*vg.Length(len(classes)), margin+heading+nameWidth+6
	width := corner + max(side, 240) + margin
	canvas, c := format.newCanvas(width, corner+side+titleHeight+margin)
	write(c, textStyle(13, draw.XLeft), vg.Point{X: margin, Y: corner + side + titleHeight*0.7}, title, width-2*margin)

	columnNames, across, upwards := names, textStyle(11, draw.XCenter), textStyle(11, draw.XCenter)
	upwards.Rotation, columnNames.XAlign = math.Pi/2, draw.XCenter
	if nameWidth > step {
		columnNames.Rotation, columnNames.XAlign = math.Pi/2, draw.XRight
	} else {
		columnNames.YAlign = draw.YTop
	}
	write(c, across, vg.Point{X: corner + side/2, Y: margin + heading/3}, "predicted", side)
	write(c, upwards, vg.Point{X: margin + heading/3, Y: corner + side/2}, "true", side)
	for i, row := range counts {
		centre, total := step*(vg.Length(i)+0.5), 0
		write(c, names, vg.Point{X: corner - 5, Y: corner + side - centre}, classes[i], maxNameWidth)
		write(c, columnNames, vg.Point{X: corner + centre, Y: corner - 5}, classes[i], maxNameWidth)
		for _, count := range row {
			total += count
		}
		for j, count := range row {
			at, shade := vg.Point{X: corner + step*(vg.Length(j)+0.5), Y: corner + side - centre}, math.Sqrt(float64(count)/float64(max(1, total)))
			colour, style := colors.FromLevels([3]float64{0.96 - 0.9*shade, 0.96 - 0.7*shade, 0.96 - 0.4*shade}), textStyle(min(12, step/2.7), draw.XCenter)
			fill(c, colour, box(at.X-step/2, at.Y-step/2, step-0.8, step-0.8))
			if count > 0 {
				style.Color = textColorOn(colour)
				write(c, style, at, strconv.Itoa(count), step)
			}
		}
	}
	_, err := canvas.WriteTo(w)
	return err
}
