package main

import (
	"encoding/json"
	"fmt"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

const skewedRows = "size,n=count,cost\n1,0,2\n10,3,8\n100,8,50\n1000,99,800\n"

const skewedFlags = "--target cost --transform n=count=log1p --transform log --transform cost=log --scale robust "

func TestTransformsGoFromTheFlagsToEveryResult(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("t.csv", skewedRows)
		write("q.csv", "size,n=count,cost\n2,1,0\n400,40,200\n")
		vkann(t, 0, "train knn --k 2 "+skewedFlags+"-o m.bin t.csv")
		expect.Within(t, 1e-9, predictedColumn(t, "predict --model m.bin q.csv"), 4, 200)
		var measures struct{ MAE float64 }
		printed, _ := vkann(t, 0, "eval --json --model m.bin q.csv")
		expect.Must(0, json.Unmarshal([]byte(printed), &measures))
		expect.Within(t, 1e-9, []float64{measures.MAE}, 2)

		var details struct{ Transforms map[string]string }
		printed, _ = vkann(t, 0, "inspect --json m.bin")
		expect.Must(0, json.Unmarshal([]byte(printed), &details))
		expect.Equal(t, details.Transforms, map[string]string{"size": "log", "n=count": "log1p", "cost": "log"})
		printed, _ = vkann(t, 0, "inspect m.bin")
		vkann(t, 0, "report --model m.bin -o m.html")
		for _, text := range []string{printed, read("m.html")} {
			expect.Equal(t, strings.Contains(text, "log of size, log1p of n=count, log of the target cost"), true)
		}

		says(t, 1, "train knn --resume m.bin -o more.bin q.csv", `q.csv: line 2, the target "cost" is 0`)
		says(t, 1, "predict --learn --model m.bin q.csv", `q.csv: line 2, the target "cost" is 0`)
		says(t, 2, "train knn --resume m.bin --transform log -o more.bin t.csv", "--resume keeps the transforms of m.bin")
		vkann(t, 0, "train knn --resume m.bin "+skewedFlags+"-o more.bin t.csv")
		says(t, 1, "train som --transform log -o more.bin t.csv", "\ntry: --transform n=count=log1p")
		says(t, 2, "train som --transform asinh -o more.bin t.csv", "as in asinh:5")
		says(t, 0, "train fuzzyart --scale robust -o more.bin t.csv", "clamps them all to 0")
	})
}

func TestTuneComparesTransforms(t *testing.T) {
	enter(t, "cpu")
	rows := "x,zero,y\n"
	for i := range 40 { // y is a straight line in log x
		rows += fmt.Sprintf("%g,%d,%d\n", math.Exp(float64(i*7%40)/4), min(1, (i+5)%40), 1+i*7%40)
	}
	write("t.csv", rows)
	tune := "tune mlp --hidden none --epochs 100 --rate 0.1 --target y --split random -o m.bin t.csv "
	says(t, 0, tune+"--transform zero=none --try transform=none/log", "with transform=log")
	says(t, 0, tune+"--test 0.2 --try transform=log/none", `row 36, feature 2 ("zero") is 0`)
	says(t, 1, tune+"--transform log --try l2=0/1", `t.csv: line 37, column "zero" is 0`)
	says(t, 2, "tune kmeans --clusters 2 --try transform=log1p/none -o m.bin t.csv", "labels or targets")

	printed, _ := vkann(t, 0, "tune knn --target y --try transform=y=log/y=none -o m.bin t.csv")
	lines := strings.Split(printed, "\n")
	if strings.Fields(lines[1])[1] == strings.Fields(lines[2])[1] {
		t.Errorf("the target's transform makes no difference:\n%s", printed)
	}
}

func TestPicturesAreTransformedOnEveryPath(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		dark, light := color.NRGBA{R: 2, G: 3, B: 4, A: 255}, color.NRGBA{R: 200, G: 90, B: 250, A: 255}
		writePicture("two.png", dark, light, dark)
		vkann(t, 0, "train fuzzyart --transform log -o m.bin two.png")
		vkann(t, 0, "classify --model m.bin --redraw again.png -o classes.png two.png")
		expect.Equal(t, pixelsOf("again.png"), []color.NRGBA{dark, light, dark})
		says(t, 1, "classify --model m.bin -o other.png p.png", `p.png: pixel x=1, y=0, column "red" is 0`)

		writePicture("mask.png", red, blue, red)
		vkann(t, 0, "train mlp --features window --hidden 3 --epochs 1 --transform log --mask mask.png -o net.bin two.png")
		writePicture("flat.png", dark, dark)
		says(t, 1, "classify --model net.bin -o found.png flat.png", `flat.png: pixel x=0, y=0, column "sd red" is 0`)
		says(t, 2, "export --unscaled --model net.bin -o weights.csv", "its ONNX file does")
	})
}
