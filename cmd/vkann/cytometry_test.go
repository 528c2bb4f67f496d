package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/internal/fcs/fcstest"
)

// sampleOf has some cells with CD4 and then some with CD8, at 1000, 1100 and so on. A share of CD4 spills into CD8's channel.
func sampleOf(helpers, killers int, spillover float32) string {
	var values []float32
	for i := range helpers {
		values = append(values, 7, float32(1000+100*i), spillover*float32(1000+100*i))
	}
	for i := range killers {
		values = append(values, 7, 0, float32(1000+100*i))
	}
	return fcstest.Floats("FSC-A,FITC-A=CD4,PE-A==CD8", fmt.Sprintf("$SRC|blood|$SPILLOVER|2,FITC-A,PE-A,1,%g,0,1|", spillover), values...)
}

// trainOnCells gives the cells with CD4 cluster 0, and the others cluster 1.
func trainOnCells(t *testing.T) (said string) {
	write("samples/a.fcs", sampleOf(3, 1, 0.5))
	write("samples/b.fcs", sampleOf(1, 7, 0.25))
	write("samples/c.fcs", sampleOf(0, 0, 0.25))
	write("start.csv", "CD4,=CD8\n2.6,0\n2.8,0\n0,2.8\n")
	_, said = vkann(t, 0, "train som --grid 3x1 --init start.csv --radius 0 --clusters 2 -o map.bin samples")
	return said
}

// channelsIn gives an FCS file's values by channel, as it stores them.
func channelsIn(name string) (*fcs.DataSet, map[string][]float64) {
	file := read(name)
	d := expect.Must(fcs.Open(io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), 1, nil))
	records, channels := expect.Must(io.ReadAll(d.Data)), map[string][]float64{}
	for i, c := range d.Channels {
		channels[c.Name] = make([]float64, d.Events)
		d.Values(channels[c.Name], records, i)
	}
	return d, channels
}

const abundances = `file,cluster,rows,share,mean:FSC-A,median:FSC-A,mean:CD4,median:CD4,mean:=CD8,median:=CD8
samples/a.fcs,0,3,0.75,7,7,1100,1100,0,0
samples/a.fcs,1,1,0.25,7,7,0,0,1000,1000
samples/b.fcs,0,1,0.125,7,7,1000,1000,0,0
samples/b.fcs,1,7,0.875,7,7,0,0,1300,1300
samples/c.fcs,0,0,,,,,,,
samples/c.fcs,1,0,,,,,,,
`

func TestFromFCSFilesToAbundancesAndLabelledFiles(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		mustMatch(t, trainOnCells(t), `2 channels: CD4 \(FITC-A\), =CD8 \(PE-A\)\ncompensation: each file by its own spillover matrix\ntransform: asinh:150 of every numeric feature; no further scaling\n`)
		matches(t, "inspect map.bin", `(?s)compensation +each file by its own.*by average linkage.*rows +CD4 +=CD8`)
		prints(t, "summarize --model map.bin --by file samples", abundances)

		says(t, 0, "classify --model map.bin -o samples/labelled samples", "wrote samples/labelled/a.fcs, samples/labelled/b.fcs and samples/labelled/c.fcs")
		d, got := channelsIn("samples/labelled/a.fcs")
		expect.Equal(t, got, map[string][]float64{
			"FSC-A": {7, 7, 7, 7}, "FITC-A": {1000, 1100, 1200, 0}, "PE-A": {500, 550, 600, 1000}, "unit": {0, 0, 1, 2}, "cluster": {0, 0, 0, 1},
		})
		expect.Equal(t, []string{d.Keywords.Get("$SRC"), d.Keywords.Get("$SPILLOVER")}, []string{"blood", "2,FITC-A,PE-A,1,0.5,0,1"})
		empty, _ := channelsIn("samples/labelled/c.fcs")
		expect.Equal(t, []int{empty.Events, len(empty.Channels)}, []int{0, 5})

		// The results now lie among the samples, and are not counted as more.
		prints(t, "summarize --model map.bin --by file samples", abundances)
		vkann(t, 0, "classify --model map.bin -o samples/labelled/ samples")
		vkann(t, 0, "classify --model map.bin -o one.fcs samples/a.fcs")
		expect.Equal(t, read("one.fcs"), read("samples/labelled/a.fcs"))
	})
}

func TestNoSampleIsEverReplaced(t *testing.T) {
	enter(t, "cpu")
	trainOnCells(t)
	write("other/b.fcs", sampleOf(2, 2, 0))
	write("late/a.fcs", read("samples/a.fcs"))
	write("late/b.fcs", fcstest.Floats("FITC-A=CD4,PE-A==CD8", "", 1, float32(math.NaN())))
	write("m.csv", "FITC-A,PE-A\n1,0.5\n0,1\n")
	for line, want := range map[string]string{
		"classify --model map.bin --force -o samples samples":                   "samples/a.fcs is an input",
		"classify --model map.bin --force -o samples/a.fcs samples/a.fcs":       "samples/a.fcs is an input",
		"classify --model map.bin -o other samples":                             "other/b.fcs",
		"classify --model map.bin -o out late":                                  `late/b.fcs: event 1, column "PE-A"`,
		"summarize --model map.bin --force --compensate m.csv -o m.csv samples": "m.csv is an input",
	} {
		refused(t, line, want)
	}
	says(t, exitUsage, "classify --model map.bin -o all.fcs samples", "with several FCS files, -o must be a folder")
	says(t, exitUsage, "summarize --model map.bin -o a.fcs samples", "this output is CSV")
	says(t, 0, "train kmeans --clusters 2 --label site --compensate no -o k.bin t.csv", "--compensate has no effect on these inputs")
}

func TestEachKindAddsItsAnswersAsChannels(t *testing.T) {
	enter(t, "cpu")
	write("s.fcs", fcstest.Floats("A=CD4,B=CD8,dose", "", 1000, 0, 0.5, float32(math.NaN()), 0, 1, 0, 1000, 2.5, 0, 1100, 2.5))
	write("gates.txt", "T\nT\nB\nB\n")
	for training, want := range map[string]string{
		"knn --k 1 --labels gates.txt": "label [1 2 0 0]",
		"fuzzyart":                     "category [0 2 1 1]",
		"knn --k 1 --target dose":      "dose [0.5 NaN 2.5 2.5]",
		"parzen --contamination 0.4":   "anomaly [1 2 0 0]",
		"artmap --labels gates.txt":    "label [1 2 0 0]",
		"kmeans --clusters 1":          "cluster [0 1 0 0]",
	} {
		vkann(t, 0, "train "+training+" --missing skip -o m.bin s.fcs")
		vkann(t, 0, "classify --model m.bin -o out.fcs s.fcs")
		d, channels := channelsIn("out.fcs")
		name := d.Channels[3].Name
		expect.Equal(t, fmt.Sprint(name, " ", channels[name]), want)
		if name == "label" {
			expect.Equal(t, d.Keywords.Get("VKANN_LABEL_1"), "T")
		}
	}
}

// circlesOf gives the radius and the colour of each unit of a tree, from the largest down.
func circlesOf(f svgFile) (radii []float64, fills []string) {
	const outline = "1E1E1E"
	for i := 1; i < len(f.paths); i++ {
		if ring, disc := f.paths[i-1], f.paths[i]; strings.EqualFold(ring.fill, outline) {
			radii, fills = append(radii, disc.radius), append(fills, disc.fill)
		}
	}
	return radii, fills
}

func TestPicturesOfPopulations(t *testing.T) {
	enter(t, "cpu")
	trainOnCells(t)
	// The units have 3, 1 and 8 cells.
	tree := plotted(t, "--model map.bin")
	radii, fills := circlesOf(tree)
	expect.Within(t, 1e-3, []float64{radii[1] / radii[0], radii[2] / radii[0]}, math.Sqrt(3.0/8), math.Sqrt(1.0/8))
	expect.Equal(t, []any{len(radii), fills[0] != fills[1], fills[1] == fills[2]}, []any{3, true, true})
	radii, _ = circlesOf(plotted(t, "--model map.bin samples/a.fcs"))
	expect.Within(t, 1e-3, []float64{radii[1] / radii[0], radii[2] / radii[0]}, math.Sqrt(0.5), math.Sqrt(0.5))
	byChannel := plotted(t, "--model map.bin --view tree --column fitc-a")
	containsText(t, byChannel, "CD4")
	_, fills = circlesOf(byChannel)
	expect.Equal(t, []bool{fills[0] == heatColours(0, 1, 0)[0], fills[2] == fills[0]}, []bool{true, false})

	vkann(t, 0, "plot --model map.bin --view medians -o heat.svg samples")
	heat := readSVG(t, "heat.svg")
	containsText(t, heat, "CD4|=CD8|0|1.1k|0|33.3%|1|0|1.2k|66.7%")
	asinh := func(v float64) float64 { return math.Asinh(v / 150) }
	for _, colour := range heatColours(0, asinh(1250), asinh(1050), asinh(1250)) {
		expect.Equal(t, slices.Contains(fillsOf(heat.paths), colour), true)
	}
	vkann(t, 0, "plot --model map.bin --view abundances -o bars.svg samples")
	containsText(t, readSVG(t, "bars.svg"), "a.fcs|0|1|b.fcs|0|1|c.fcs")

	page := reported(t, "--model map.bin samples")
	mustMatch(t, page.sections(), "^Median markers, Tree, Abundances, Markers on the tree, ")
	page.section("Abundances").says(t, "sample cells 0 1 a.fcs 4 75.0% 25.0% b.fcs 8 12.5% 87.5% c.fcs 0 - -")
	page.section("Markers on the tree").says(t, "CD4 =CD8")
	mustMatch(t, reported(t, "--model map.bin").sections(), "^Tree, Markers on the tree, Profiles")
}

// The file was trained as trainOnCells does, with --compensate and a matrix in which half of CD4 spills.
func TestAKeptModelOfCellsGivesItsClusters(t *testing.T) {
	model := read("../../testdata/models/som-v3-cytometry.bin")
	enter(t, "cpu")
	write("m.bin", model)
	write("s.fcs", fcstest.Floats("PE-A==CD8,FITC-A=CD4", "", 500, 1000, 1000, 0))
	prints(t, "summarize --model m.bin s.fcs", "cluster,rows,share,mean:=CD8,median:=CD8,mean:CD4,median:CD4\n0,1,0.5,0,0,1000,1000\n1,1,0.5,1000,1000,0,0\n")
	write("s.fcs", fcstest.Floats("PE-A=CD19,FITC-A=CD4", "", 500, 1000))
	says(t, exitFailed, "classify --model m.bin s.fcs", `"PE-A" has "CD19" in place of "=CD8"`)
}
