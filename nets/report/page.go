package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"io"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed map.js
	script string
)

// Only these three files and the addresses of our own pictures are trusted. The template escapes everything else.
type page struct {
	Title, Subtitle, Version string
	Sections                 []section
	Units                    *unitData // nil without a map
}

type section struct {
	Title string
	// Guide says how to read it, and LeftOut which limits were reached.
	Guide    string
	Scores   []score
	Facts    []fact
	Warnings []string
	Figures  []figure
	// Layout is the figures' class in page.css.
	Layout  string
	Tables  []table
	LeftOut []string
}

type score struct{ Name, Value, Meaning string }

type fact struct{ Name, Value string }

type figure struct {
	Title, Guide string
	Source       template.URL
	Keys         []chart.Key
	// Place is set for a map that can be pointed at.
	Place *chart.Placement
	// Column is the name that a component plane shows.
	Column string
}

// table has a heading for each column, and each row's first cell names the row.
type table struct {
	Title, Class string
	Head         []cell
	Rows         [][]cell
	// Screens lists the classes of the screens that show it. All do if it is nil.
	Screens []string
}

type cell struct {
	Text         string
	Fill, Swatch color.NRGBA
	Bar          *bar
}

// bar has places across its cell, in percent. The whisker may be empty.
type bar struct{ Zero, Left, Width, WhiskerLeft, WhiskerWidth float64 }

func cells(texts ...string) (row []cell) {
	for _, text := range texts {
		row = append(row, cell{Text: text})
	}
	return row
}

// name makes a user's text one line of a bounded length.
func name(text string) string { return shorten(text, 100) }

// shorten cuts out the middle, since long names often differ only at their ends.
func shorten(text string, most int) string {
	runes := []rune(safetext.Line(text))
	if len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
	}
	return string(runes)
}

// embedded draws a picture for an img element, in which an SVG can neither run nor load anything.
func embedded(format chart.Format, draw func(io.Writer, chart.Format) error) (template.URL, error) {
	var file bytes.Buffer
	err := draw(&file, format)
	kind := map[chart.Format]string{".svg": "image/svg+xml", ".png": "image/png"}[format]
	return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(file.Bytes())), err
}

func embeddedImage(picture image.Image) template.URL {
	source, _ := embedded(".png", func(w io.Writer, _ chart.Format) error { return png.Encode(w, picture) }) // it fails only for an empty picture
	return source
}

func (p page) write(w io.Writer) error {
	digest := sha256.Sum256([]byte(script))
	layout, err := template.New("page").Funcs(template.FuncMap{
		"name":   name,
		"line":   safetext.Line,
		"hex":    colors.Hex,
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"digest": func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
	}).Parse(markup)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}
