package main

import (
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestAMapFromTrainingToExport(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("start.csv", "0\n0.25\n0.5\n1\n")
		vkann(t, 0, "train som --label site --grid 2x2 --range 0:8 --radius 0 --epochs 1 --init start.csv -o m.bin t.csv")
		write("q.csv", "depth,site\n4,-1\n3,-1\n8,-1\n")
		prints(t, "classify --model m.bin q.csv", "unit,x,y,distance,label\n2,0,1,0,-1\n1,1,0,0.125,-1\n3,1,1,0,'=2+2\n")
		if got, _ := vkann(t, 0, "eval --json --model m.bin -"); got != `{"rows":1,"quantization_error":0,"topographic_error":0}`+"\n" {
			t.Error(got)
		}
		vkann(t, 0, "export --model m.bin --unscaled -o own.csv")
		vkann(t, 0, "export --model m.bin -o scaled.npy")
		vkann(t, 0, "train som --label site --grid 2x2 --range 0:8 --mode online --rate 0 --init scaled.npy -o copy.bin t.csv")
		vkann(t, 0, "train som --resume copy.bin -o copy.bin t.csv")
		vkann(t, 0, "export --model copy.bin -o scaled.csv")
		if own, scaled := read("own.csv"), read("scaled.csv"); own != "depth\n0.5\n2\n4\n8\n" || scaled != "depth\n0.0625\n0.25\n0.5\n1\n" {
			t.Error(own, scaled)
		}
		says(t, exitFailed, "train som --label site --grid 3x2 --init start.csv -o m.bin t.csv", "start.csv: there are starting weights for 4 units")
		says(t, exitUsage, "train som --resume m.bin --grid 3x2 -o m.bin t.csv", "leave out --grid")

		vkann(t, 0, "train som --grid 2x1 --radius 0 -o p.bin p.png")
		vkann(t, 0, "classify --model p.bin --redraw again.png p.png")
		if units := pixelsOf("p.classes.png"); units[0] != units[2] || units[0] == units[1] || !slices.Equal(pixelsOf("again.png"), []color.NRGBA{red, blue, red}) {
			t.Error(units, pixelsOf("again.png"))
		}
	})
}

// svgContents counts the six-sided shapes, and gathers the text.
func svgContents(t *testing.T, name string) (hexagons int, text string) {
	decoder := xml.NewDecoder(strings.NewReader(read(name)))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return hexagons, text
		}
		switch token := expect.Must(token, err).(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text", "defs"}, token.Name.Local) {
				t.Errorf("%s has the element %s", name, token.Name.Local)
			}
			if token.Name.Local == "path" && strings.Count(token.Attr[0].Value, "L") == 5 {
				hexagons++
			}
		}
	}
}

func TestPlots(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,flow,site\n0,5,<script>\n1,7,a\x1bb\n8,6,\uffff\n")
	vkann(t, 0, "train som --label site --grid 5x4 --topology hex -o m.bin t.csv")
	for flags, want := range map[string]struct {
		hexagons int
		text     string
	}{
		"": {20, "U-matrix"}, "--view hits": {20, "Hits in training"}, "t.csv": {20, "Hits: t.csv"}, "--view labels": {20, "<script>"},
		"--view components": {40, "flow"}, "--column FLOW": {20, "flow"}, "--view trajectory t.csv": {20, "start"},
	} {
		vkann(t, 0, "plot --model m.bin -o p.svg "+flags)
		if hexagons, text := svgContents(t, "p.svg"); hexagons != want.hexagons || !strings.Contains(text, want.text) {
			t.Errorf("%s: %d hexagons, text %q", flags, hexagons, text)
		}
		vkann(t, 0, "plot --model m.bin -o p.png "+flags)
		if size := expect.Must(png.DecodeConfig(strings.NewReader(read("p.png")))); size.Width < 600 {
			t.Errorf("%s: %+v", flags, size)
		}
	}
	says(t, exitUsage, "plot --model m.bin -o p.png --view trajectory", "needs an input")
	says(t, exitFailed, "plot --model m.bin -o p.png --column size", `no column "size"`)
}
