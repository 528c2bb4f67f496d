package main

import (
	"image/color"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

const knownRows = "depth,flow,site\n0,1,a\n0,0,a\n12,1,b\n10,14,c\n7,6,b\n"

var (
	knownFeatures = [][]float64{{0, 1}, {0, 0}, {12, 1}, {10, 14}, {7, 6}}
	knownUMatrix  = []float64{48.0 / 3 / 16, 72.0 / 5 / 16, 44.0 / 3 / 16, 46.0 / 3 / 16, 98.0 / 5 / 16, 36.0 / 3 / 16}
)

// trainKnownMap writes rows.csv, and map.bin with these weights in the data's units:
//
//	(0, 0)  (12, 0)   (2, 0)
//	(1, 9)  (10, 16)  (6, 6)
//
// The rows' winners are 0, 0, 1, 4 and 5, at Manhattan distances of 1, 0, 1, 2 and 1. For the
// first two rows and the last, the second-best unit is not adjacent to the winner.
func trainKnownMap(t *testing.T) {
	t.Helper()
	write("rows.csv", knownRows)
	write("start.csv", "0,0\n0.75,0\n0.125,0\n0.0625,0.5625\n0.625,1\n0.375,0.375\n")
	says(t, 0, "train som --label site --grid 3x2 --metric manhattan --range 0:16 --init start.csv --mode online --rate 0 --radius 1:0.5 --epochs 1 -o map.bin rows.csv",
		"quantization error 0.0625, topographic error 0.6\n")
}

func TestAMapFromTrainingToExport(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("start.csv", "0\n0.25\n0.5\n1\n")
		vkann(t, 0, "train som --label site --grid 2x2 --range 0:8 --radius 0 --epochs 1 --init start.csv -o m.bin t.csv")
		write("q.csv", "depth,site\n4,-1\n3,-1\n8,-1\n")
		prints(t, "classify --model m.bin q.csv", "unit,x,y,distance,label\n2,0,1,0,-1\n1,1,0,0.125,-1\n3,1,1,0,'=2+2\n")
		prints(t, "eval --json --model m.bin -", `{"rows":1,"quantization_error":0,"topographic_error":0}`+"\n")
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

func TestAMatchMapShowsDistancesInGrey(t *testing.T) {
	enter(t, "cpu")
	writePicture("p.png", red, color.NRGBA{G: 1, B: 200, A: 255}) // green must vary to count
	vkann(t, 0, "train som --grid 2x1 --radius 0 --metric manhattan -o p.bin p.png")
	writePicture("q.png", red, color.NRGBA{R: 200, G: 255, A: 255}, color.NRGBA{G: 86, B: 200, A: 255})
	vkann(t, 0, "classify --model p.bin --match-map match.png q.png")
	got := pixelsOf("match.png")
	expect.Within(t, 0.6, []float64{float64(got[0].R), float64(got[1].R), float64(got[2].R)}, 255, 255.0/2, 255/(1+1.0/3))
}

func TestKMeans(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("start.csv", "depth\n0\n1\n")
		says(t, 0, "train kmeans --clusters 2 --init start.csv --scale none --label site -o m.bin t.csv", "inertia 0.5 after 3 steps")
		prints(t, "classify --model m.bin t.csv", "cluster,distance,label\n0,0.5,-1\n0,0.5,-1\n1,0,'=2+2\n")
		contains(t, "eval --json --model m.bin t.csv", `"inertia":0.5,`)
		contains(t, "inspect m.bin", "cluster rows label depth 0 2 -1 0.5 1 1 =2+2 8")

		says(t, 0, "train kmeans --clusters 3 -o p.bin p.png", "1 cluster has no rows")
		contains(t, "classify --model p.bin --redraw r.png p.png", "cluster,pixels,color")
		says(t, 2, "train kmeans -o m.bin t.csv", "needs --clusters")
		says(t, 2, "train kmeans --clusters 2 --restarts 3 --init start.csv -o m.bin t.csv", "would all end alike")
		says(t, 1, "train kmeans --clusters 3 --init start.csv --ignore site -o m.bin t.csv", "start.csv: there are 2 starting centres for 3 clusters")
		says(t, 2, "train kmeans --clusters 3 --resume m.bin -o m.bin t.csv", "leave out --clusters")
	})
}

// contains takes any run of spaces and line ends as one space.
func contains(t *testing.T, line, want string) {
	t.Helper()
	if got, _ := vkann(t, 0, line); !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
		t.Errorf("%s printed\n%s\nwant %s", line, got, want)
	}
}

func TestClustersOfAMap(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		const fixed = "train som --grid 3x1 --neighborhood box --radius 0 --scale none --init start.csv --clusters 2 "
		write("start.csv", "depth\n0\n1\n8\n")
		write("t.csv", "depth,site\n0,a\n1,b\n1,b\n1,b\n8,c\n")
		says(t, 0, fixed+"--label site -o m.bin t.csv", "3x1 units in 2 clusters")
		prints(t, "classify --model m.bin -", "unit,x,y,distance,label,cluster\n2,2,0,0,c,1\n")
		contains(t, "inspect m.bin", "cluster rows label depth 0 4 b 0.75 1 1 c 8")
		says(t, 0, "plot --model m.bin -o u.svg", "u.svg")
		expect.Equal(t, strings.Count(read("u.svg"), "stroke:#FFFFFF"), 1) // borders
		says(t, 2, "train som --clusters some -o m.bin t.csv", "want 1 or more, or auto")

		write("start.csv", "red,green,blue\n200,0,0\n190,0,0\n0,0,200\n")
		writePicture("p.png", red, color.NRGBA{R: 190, A: 255}, blue)
		says(t, 0, fixed+"-o p.bin p.png", "in 2 clusters")
		prints(t, "classify --model p.bin -o c.png p.png", "cluster,pixels,color,file,map\n0,2,#3f96e7,p.png,c.png\n1,1,#ff90b2,p.png,c.png\n")
	})
}

func TestAnomalies(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		const train = "train parzen --sigma 1 --scale none --contamination 0.25 -o m.bin t.csv "
		write("t.csv", "depth,site\n0,a\n1,a\n2,a\n3,a\n4,a\n")
		write("q.csv", "depth\n2\nNA\n-50\n")
		says(t, 0, train+"--label site", "5 windows")
		prints(t, "classify --model m.bin --missing skip q.csv", "label,confidence,anomaly\na,1,0\n,,\na,1,1\n")
		says(t, 0, train+"--ignore site", "5 windows")
		contains(t, "classify --model m.bin --missing skip q.csv", ",0 , -1252.5")
		contains(t, "inspect m.bin", "anomaly a log density below -2.5885") // ln((e^−½ + e^−2 + e^−4½ + e^−8)/4√2π)
		write("own.csv", "depth,site\n0,a\n1,a\n2,a\n3,a\n40,a\n")
		says(t, 0, "train parzen --label site --sigma 0.1 --contamination 0.1 -o own.bin own.csv", "5 windows")
		prints(t, "classify --model own.bin own.csv", "label,confidence,anomaly\na,1,0\na,1,0\na,1,0\na,1,0\na,1,1\n")
		says(t, 2, train+"--contamination 5", "want a share from 0 to 0.5")

		writePicture("usual.png", red, red, color.NRGBA{R: 190, A: 255})
		says(t, 0, "train parzen --sample 2 -o p.bin usual.png", "of 3 pixels at random")
		says(t, 0, "train parzen --contamination 0.1 -o p.bin usual.png", "3 windows")
		prints(t, "classify --model p.bin -o c.png p.png", "anomaly,pixels,color,file,map\n0,2,#e1e1e1,p.png,c.png\n1,1,#d7191c,p.png,c.png\n")
		contains(t, "classify --model p.bin -o own.png usual.png", "1,1,#d7191c,usual.png")
	})
}

func TestFilesWithClustersOrAnomaliesOpenWhole(t *testing.T) {
	folder := expect.Must(filepath.Abs("../../testdata/models"))
	enter(t, "cpu")
	write("q.csv", "depth,flow\n2,20\n48,50\n")
	write("m.bin", read(folder+"/som-v2-clusters.bin"))
	contains(t, "classify --model m.bin q.csv", ",dry,0 3,3,0,5,wet,1")
	write("m.bin", read(folder+"/parzen-v2-anomalies.bin"))
	contains(t, "classify --model m.bin q.csv", ",0 -51.8")
	contains(t, "inspect --json m.bin", `"threshold":-`)
}
