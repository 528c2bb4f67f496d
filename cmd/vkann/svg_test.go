package main

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// svgFile is a picture's paths and text. Coordinates are in points, and y grows upwards.
type svgFile struct {
	paths []svgPath
	texts []svgText
}

type svgPath struct {
	x, y         []float64 // of its vertices
	radius       float64   // of a circle
	fill, stroke string
}

type svgText struct {
	x, y float64
	text string
}

func parseNumber(text string) float64 { return expect.Must(strconv.ParseFloat(text, 64)) }

var svgVertex, svgColour = regexp.MustCompile(`[ML]([^,]+),([-+.\de]+)`), regexp.MustCompile(`(fill|stroke):#(\w{6})`)

// readSVG fails the test on any element but those that a chart needs.
func readSVG(t *testing.T, name string) (f svgFile) {
	for decoder := xml.NewDecoder(strings.NewReader(read(name))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return f
		}
		start, isStart := expect.Must(token, err).(xml.StartElement)
		if !isStart || slices.Contains([]string{"svg", "g", "defs"}, start.Name.Local) {
			continue
		}
		var element struct {
			X     float64    `xml:"x,attr"`
			Y     float64    `xml:"y,attr"`
			Path  string     `xml:"d,attr"`
			Style string     `xml:"style,attr"`
			Text  string     `xml:",chardata"`
			Inner []xml.Name `xml:",any"`
		}
		expect.Must(0, decoder.DecodeElement(&element, &start))
		switch name := start.Name.Local; {
		case element.Inner != nil || name != "text" && name != "path":
			t.Errorf("the picture has the element %s %v", name, element.Inner)
		case name == "text":
			f.texts = append(f.texts, svgText{element.X, -element.Y, element.Text})
		default:
			f.paths = append(f.paths, parseSVGPath(element.Path, element.Style))
		}
	}
}

func parseSVGPath(path, style string) (p svgPath) {
	for _, vertex := range svgVertex.FindAllStringSubmatch(path, -1) {
		p.x, p.y = append(p.x, parseNumber(vertex[1])), append(p.y, parseNumber(vertex[2]))
	}
	if arc := regexp.MustCompile(`A([\d.]+),`).FindStringSubmatch(path); arc != nil {
		p.radius = parseNumber(arc[1])
	}
	colours := map[string]string{}
	for _, match := range svgColour.FindAllStringSubmatch(style, -1) {
		colours[match[1]] = match[2]
	}
	p.fill, p.stroke = colours["fill"], colours["stroke"]
	return p
}

func (p svgPath) encloses(x, y float64) bool {
	return x > slices.Min(p.x) && x < slices.Max(p.x) && y > slices.Min(p.y) && y < slices.Max(p.y)
}

// cells returns the large polygons with so many corners, after the background, in reading order.
func (f svgFile) cells(corners int) []svgPath {
	cells := slices.DeleteFunc(slices.Clone(f.paths[1:]), func(p svgPath) bool {
		return p.fill == "" || len(p.x) != corners || slices.Max(p.x)-slices.Min(p.x) < 30
	})
	slices.SortFunc(cells, func(a, b svgPath) int { return cmp.Or(cmp.Compare(b.y[0], a.y[0]), cmp.Compare(a.x[0], b.x[0])) })
	return cells
}

// textOn returns what is written on each cell.
func (f svgFile) textOn(cells []svgPath) []string {
	texts := make([]string, len(cells))
	for _, text := range f.texts {
		if i := slices.IndexFunc(cells, func(p svgPath) bool { return p.encloses(text.x, text.y) }); i >= 0 {
			texts[i] += text.text
		}
	}
	return texts
}

// allText is in the order of drawing.
func (f svgFile) allText() (all string) {
	for _, text := range f.texts {
		all += text.text + "|"
	}
	return all
}

func hexColour(c color.Color) string {
	n := color.NRGBAModel.Convert(c).(color.NRGBA)
	return fmt.Sprintf("%02X%02X%02X", n.R, n.G, n.B)
}

func fillsOf(cells []svgPath) (fills []string) {
	for _, cell := range cells {
		fills = append(fills, cell.fill)
	}
	return fills
}

// plotted draws a picture as SVG and as PNG, and checks that their square cells have the same colours.
func plotted(t *testing.T, flags string) svgFile {
	t.Helper()
	vkann(t, 0, "plot -o p.svg "+flags)
	vkann(t, 0, "plot -o plot.png "+flags)
	f, raster := readSVG(t, "p.svg"), expect.Must(png.Decode(strings.NewReader(read("plot.png"))))
	const pixelsPerPoint, inset = 120.0 / 72, 4
	for _, cell := range f.cells(4) {
		x, y := pixelsPerPoint*(slices.Min(cell.x)+inset), pixelsPerPoint*(slices.Min(cell.y)+4*inset)
		expect.Equal(t, hexColour(raster.At(int(x), raster.Bounds().Dy()-int(y))), cell.fill)
	}
	return f
}
