package main

import (
	"image/color"
	"slices"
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
	vkann(t, 0, "train som --grid 2x1 --radius 0 --metric manhattan -o p.bin p.png")
	writePicture("q.png", red, color.NRGBA{R: 200, G: 255, A: 255}, color.NRGBA{G: 85, B: 200, A: 255})
	vkann(t, 0, "classify --model p.bin --match-map match.png q.png")
	got := pixelsOf("match.png")
	expect.Within(t, 0.6, []float64{float64(got[0].R), float64(got[1].R), float64(got[2].R)}, 255, 255.0/2, 255/(1+1.0/3))
}
