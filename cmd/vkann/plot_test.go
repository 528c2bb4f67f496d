package main

import (
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/heat"
)

func heatColours(low, high float64, values ...float64) (colours []string) {
	for _, v := range values {
		colours = append(colours, hexColour(heat.Color((v-low)/(high-low))))
	}
	return colours
}

func containsText(t *testing.T, f svgFile, want string) {
	t.Helper()
	if !strings.Contains("|"+f.allText(), "|"+want+"|") {
		t.Errorf("the picture says %s, want %s", f.allText(), want)
	}
}

func TestTheColourMapRunsFromDarkToLight(t *testing.T) {
	var greys []uint8
	for i := range 11 {
		greys = append(greys, color.GrayModel.Convert(heat.Color(float64(i)/10)).(color.Gray).Y)
	}
	if !slices.IsSorted(greys) || greys[0] > 50 || greys[10] < 200 {
		t.Error(greys)
	}
}

func TestTheUMatrixAndComponentPlanesShowTheMap(t *testing.T) {
	enter(t, "cpu")
	trainKnownMap(t)
	f := plotted(t, "--model map.bin")
	expect.Equal(t, fillsOf(f.cells(4)), heatColours(12.0/16, 19.6/16, knownUMatrix...))
	containsText(t, f, "U-matrix: mean distance to neighbours|0|1|2|0|1|0.8|1|1.2")

	depth, flow := heatColours(0, 12, 0, 12, 2, 1, 10, 6), heatColours(0, 16, 0, 0, 0, 9, 16, 6)
	f = plotted(t, "--model map.bin --view components")
	expect.Equal(t, fillsOf(f.cells(4)), slices.Concat(depth[:3], flow[:3], depth[3:], flow[3:]))
	containsText(t, f, "depth|0|1|2|0|1|0|5|10|flow|0|1|2|0|1|0|5|10|15")
	for _, column := range []string{"FLOW", "2"} {
		f = plotted(t, "--model map.bin --column "+column)
		expect.Equal(t, fillsOf(f.cells(4)), flow)
		containsText(t, f, "flow")
	}
	says(t, exitFailed, "plot --model map.bin -o plot.png --column size", `no column "size"`)
}

func TestHitsAndLabelsAreWrittenOnTheirUnits(t *testing.T) {
	enter(t, "cpu")
	trainKnownMap(t)
	const grey = "EBEBEB"
	f, heat := plotted(t, "--model map.bin --view hits"), heatColours(1, 2, 1, 2)
	expect.Equal(t, f.textOn(f.cells(4)), []string{"2", "1", "", "", "1", "1"})
	expect.Equal(t, fillsOf(f.cells(4)), []string{heat[1], heat[0], grey, grey, heat[0], heat[0]})

	write("q.csv", "depth,flow\n1,9\n2,0\n1,9\n1,8\n")
	f = plotted(t, "--model map.bin q.csv")
	expect.Equal(t, f.textOn(f.cells(4)), []string{"", "", "1", "3", "", ""})

	f = plotted(t, "--model map.bin --view labels")
	expect.Equal(t, f.textOn(f.cells(4)), []string{"a", "b", "", "", "c", "b"})
	keys := fillsOf(f.paths[len(f.paths)-3:])
	containsText(t, f, "1|a|b|c")
	expect.Equal(t, keys[:2], []string{"3F96E7", "FF90B2"})
	expect.Equal(t, fillsOf(f.cells(4)), []string{keys[0], keys[1], "BFDCF7", "FFDAE5", keys[2], keys[1]})
}

func TestATrajectoryJoinsTheWinnersInOrder(t *testing.T) {
	enter(t, "cpu")
	trainKnownMap(t)
	write("q.csv", "depth,flow\n1,9\n2,0\n10,16\n0,0\n")
	f := plotted(t, "--model map.bin --view trajectory q.csv")
	cells := f.cells(4)
	unitAt := func(p svgPath, i int) int {
		return slices.IndexFunc(cells, func(cell svgPath) bool { return cell.encloses(p.x[i], p.y[i]) })
	}
	var moves [][2]int
	for _, p := range f.paths {
		if p.stroke != "" && unitAt(p, 0) >= 0 {
			moves = append(moves, [2]int{unitAt(p, 0), unitAt(p, 1)})
		}
	}
	// Behind the curve, the U-matrix runs from F0 at its lowest to 8A at its highest.
	expect.Equal(t, fillsOf(cells), []string{"BABABA", "CFCFCF", "CCCCCC", "C3C3C3", "8A8A8A", "F0F0F0"})
	expect.Equal(t, moves, [][2]int{{3, 2}, {2, 4}, {4, 0}})
	expect.Equal(t, f.textOn(cells), []string{"end", "", "", "start", "", ""})
	says(t, exitUsage, "plot --model map.bin -o plot.png --view trajectory", "needs an input")
}

func TestAHexagonalMapShiftsEveryOtherRowAndEscapesLabels(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,flow,site\n0,5,<script>\n1,7,a\x1bb\n8,6,\uffff\n")
	vkann(t, 0, "train som --label site --grid 5x4 --topology hex -o m.bin t.csv")
	for flags, want := range map[string]struct {
		hexagons int
		text     string
	}{
		"--view hits": {20, "Hits in training"}, "t.csv": {20, "Hits: t.csv"}, "--view labels": {20, `<script>|a\x1bb`},
		"--view components": {40, "flow"}, "--view trajectory t.csv": {20, "start"},
	} {
		f := plotted(t, "--model m.bin "+flags)
		expect.Equal(t, len(f.cells(6)), want.hexagons)
		containsText(t, f, want.text)
	}
	cells := plotted(t, "--model m.bin").cells(6)
	expect.Within(t, 0.05, []float64{cells[0].x[0], cells[10].x[0]}, (cells[5].x[0]+cells[6].x[0])/2, cells[0].x[0])
}

func TestTheConfusionPictureHasTheCounts(t *testing.T) {
	enter(t, "cpu")
	write("train.csv", "depth,site\n0,a\n1,b\n2,c\n")
	write("test.csv", "depth,site\n"+strings.Repeat("0,a\n", 12)+"1,a\n1,a\n1,a\n1,b\n0,c\n0,c\n2,c\n2,c\n")
	vkann(t, 0, "train knn --k 1 --label site -o m.bin train.csv")
	f := plotted(t, "--model m.bin test.csv")
	expect.Equal(t, f.textOn(f.cells(4)), []string{"12", "3", "", "", "1", "", "2", "", "2"})
	containsText(t, f, "test.csv: 75.00% right|predicted|true|a|a|12|3|b|b|1|c|c")
	fills := fillsOf(f.cells(4)) // by shares of 1, 0.8, 0.5, 0.5, 0.2 and 0
	if shades := []string{fills[4], fills[0], fills[6], fills[8], fills[1], fills[2]}; !slices.IsSorted(shades) || len(slices.Compact(shades)) != 5 {
		t.Error(fills)
	}
}

type curvePoint struct{ Loss, Validation float64 }

func lossCurve(t *testing.T) []curvePoint {
	return printedJSON[struct{ Curve []curvePoint }](t, "inspect --json m.bin").Curve
}

func TestTheLossPictureHasBothCurves(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,site\n"+strings.Repeat("0,a\n1,a\n2,b\n3,a\n4,b\n5,b\n6,b\n", 3))
	vkann(t, 0, "train mlp --label site --hidden 3 --rate 0.05 --epochs 7 --validation 0.3 -o m.bin t.csv")
	curve := lossCurve(t)
	f := plotted(t, "--model m.bin")
	containsText(t, f, "training|validation")
	lines := slices.DeleteFunc(f.paths, func(p svgPath) bool { return len(p.y) != 7 })
	if len(lines) != 2 || len(curve) != 7 {
		t.Fatalf("%d lines of %d points", len(lines), len(curve))
	}
	// Two points give the axis's scale, and all others must then lie at their losses.
	origin, scale := lines[0].y[0], (curve[6].Loss-curve[0].Loss)/(lines[0].y[6]-lines[0].y[0])
	for i, point := range curve {
		drawn := []float64{curve[0].Loss + scale*(lines[0].y[i]-origin), curve[0].Loss + scale*(lines[1].y[i]-origin)}
		expect.Within(t, 1e-3, drawn, point.Loss, point.Validation)
	}
	if !(scale > 0) || !slices.IsSorted(lines[0].x) {
		t.Error("an axis is reversed")
	}
}
