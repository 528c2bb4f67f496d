package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vkann/vkann/internal/base/safetext"
)

var (
	white     = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	grey      = color.NRGBA{R: 153, G: 153, B: 153, A: 255}
	textColor = color.NRGBA{R: 30, G: 30, B: 30, A: 255}
)

func box(left, bottom, width, height vg.Length) []vg.Point {
	return []vg.Point{{X: left, Y: bottom}, {X: left + width, Y: bottom}, {X: left + width, Y: bottom + height}, {X: left, Y: bottom + height}}
}

func fill(c draw.Canvas, colour color.NRGBA, corners []vg.Point) { c.FillPolygon(colour, corners) }

func textStyle(size vg.Length, align draw.XAlignment) draw.TextStyle {
	return draw.TextStyle{
		Color: textColor, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: align, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// write draws one line of text, cut to a width. The SVG canvas escapes markup, and XML cannot hold the rest.
func write(c draw.Canvas, style draw.TextStyle, at vg.Point, text string, width vg.Length) {
	runes := []rune(safetext.Line(text))
	runes = runes[:min(len(runes), 200)]
	for len(runes) > 1 && style.Width(string(runes)) > width {
		runes = append(runes[:len(runes)-2], '…')
	}
	c.FillText(style, at, string(runes))
}

// textColorOn is a colour that can be read on a background.
func textColorOn(background color.NRGBA) color.NRGBA {
	if color.GrayModel.Convert(background).(color.Gray).Y < 120 {
		return white
	}
	return textColor
}
