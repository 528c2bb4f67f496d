package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
)

func predictedColumn(t *testing.T, line string) (values []float64) {
	printed, _ := vkann(t, 0, line)
	for _, cell := range strings.Fields(printed)[1:] {
		values = append(values, expect.Must(strconv.ParseFloat(cell, 64)))
	}
	return values
}

func float32sOf(name string) []float32 {
	values := make([]float32, (len(read(name))-128)/4)
	expect.Must(binary.Decode([]byte(read(name)[128:]), binary.LittleEndian, values))
	return values
}

const wells = "well;x;depth;time\na;1,5;0;1700000000,25\nb;2,5;1;1700000000,75\nc;10;8;1700000003\n"

func TestRegressionWritesEachTargetInItsOwnUnits(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("t.csv", wells)
		write("q.csv", "well,depth\np,0.4\nq,NA\nr,7\n")
		vkann(t, 0, "train knn --k 2 --id well --target TIME --target x -o m.bin t.csv")
		const query, want = "predict --model m.bin --missing skip q.csv", "well,time,x\np,1700000000.5,2\nq,,\nr,1700000001.875,6.25\n"
		prints(t, query, want)
		contains(t, "inspect m.bin", "targets 2: time, x")
		vkann(t, 0, query+" -o o.parquet")
		_, types := parquetAsCSV("o.parquet")
		expect.Equal(t, types, "BDD")
		vkann(t, 0, query+" -o o.npy")
		values := make([]float64, 6)
		expect.Must(binary.Decode([]byte(read("o.npy")[128:]), binary.LittleEndian, values))
		expect.Equal(t, fmt.Sprintf("%v %.3f", strings.Contains(read("o.npy"), "'<f8', 'fortran_order': False, 'shape': (3, 2)"), values),
			"true [1700000000.500 2.000 NaN NaN 1700000001.875 6.250]")
		for range 2 { // which replaces its own result
			vkann(t, 0, query+" -o o.csv")
		}

		vkann(t, 0, "train som --grid 2x1 --radius 0.01 --scale none --ignore well --target x --target time -o m.bin t.csv")
		matches(t, "predict --model m.bin -", `^unit,x,y,distance,predicted_x,time\n\d,\d,0,0,10,1700000003\n$`)
		contains(t, "inspect m.bin", "2 0.5 2 1700000000.5")
		vkann(t, 0, "train parzen --sigma 0.001 --ignore well --ignore time --target x -o m.bin t.csv")
		expect.Within(t, 1e-5, predictedColumn(t, "predict --model m.bin t.csv"), 1.5, 2.5, 10)
		matches(t, "predict --model m.bin --missing skip q.csv", `^x\n1\.\d+\n""\n`)

		vkann(t, 0, "train knn --k 1 --ignore well --ignore time --target x -o m.bin t.csv")
		write("more.csv", "x,depth\n50,20\n60,21\n")
		prints(t, "predict --learn --model m.bin more.csv", "x\n10\n50\n")
		vkann(t, 0, "train knn --resume m.bin --k 2 -o m.bin more.csv")
		prints(t, "predict --model m.bin more.csv", "x\n50\n60\n")
	})
}

func TestRegressionMeasuresEqualScikitLearns(t *testing.T) {
	var recorded struct {
		Rows, Queries  []float64
		Targets, Truth [][]float64
		Measures       map[string][]float64
	}
	expect.Must(0, json.Unmarshal(expect.Must(os.ReadFile("../../testdata/sklearn-regression.json")), &recorded))
	enter(t, "cpu")
	save := func(name string, x []float64, y [][]float64) {
		text := "a,b,c,<u>,v\n"
		for i := range y[0] {
			text += fmt.Sprintf("%g,%g,%g,%g,%g\n", x[3*i], x[3*i+1], x[3*i+2], y[0][i], y[1][i])
		}
		write(name, text)
	}
	save("t.csv", recorded.Rows, recorded.Targets)
	save("q.csv", recorded.Queries, recorded.Truth)
	vkann(t, 0, "train knn --target <u> --target v -o m.bin t.csv")
	type errors struct{ R2, RMSE, MAE float64 }
	var got struct {
		errors
		Targets []errors
	}
	printed, _ := vkann(t, 0, "eval --json --model m.bin q.csv")
	expect.Must(0, json.Unmarshal([]byte(printed), &got))
	for i, e := range []errors{got.errors, got.Targets[0], got.Targets[1]} {
		expect.Within(t, 1e-9, []float64{e.R2, e.RMSE, e.MAE}, recorded.Measures["r2"][i], recorded.Measures["rmse"][i], recorded.Measures["mae"][i])
	}
	vkann(t, 0, "plot --model m.bin -o p.svg q.csv")
	for _, want := range []string{">&lt;u&gt;<", "R² 0.765, RMSE 5.454; 12 rows", "R² 0.817"} {
		expect.Equal(t, strings.Contains(read("p.svg"), want), true)
	}
	reported(t, "--model m.bin q.csv").says(t, "targets 0.791", "v 0.817")
	write("q.csv", "a,b,c,<u>,v\n"+strings.Repeat("1,20,1,4,5\n", 9000))
	vkann(t, 0, "plot --model m.bin --view predicted --column v -o p.svg q.csv")
	expect.Equal(t, strings.Contains(read("p.svg"), "R² 0.000, RMSE") && strings.Count(read("p.svg"), "<path") < 4100, true)
}

func TestRegressionRefuses(t *testing.T) {
	enter(t, "cpu")
	write("y.csv", "depth,price\n0,1\n1,\n2,dear\n")
	write("n.csv", "depth,price\n0,1\n1,2\n")
	vkann(t, 0, "train knn --k 1 --target price -o m.bin n.csv")
	vkann(t, 0, "train knn --k 1 --label site -o c.bin t.csv")
	for line, want := range map[string]string{
		"train knn --target depth --label site -o o.bin t.csv":            "one or the other",
		"train kmeans --clusters 2 --target depth -o o.bin t.csv":         "kmeans does not predict numbers",
		"train mlp --target price --loss cross-entropy -o o.bin n.csv":    "has the loss mse",
		"train mlp --target price --class-weight balanced -o o.bin n.csv": "no classes to weigh",
		"train knn --resume c.bin --target price -o o.bin n.csv":          "trained without it",
		"eval --model m.bin --label price n.csv":                          "with --target, not --label",
		"predict --model m.bin --scores n.csv":                            "needs a classifier",
		"plot --model c.bin --view predicted -o p.svg t.csv":              "is for a regression",
	} {
		says(t, exitUsage, line, want)
	}
	for line, want := range map[string]string{
		"train knn --target price -o o.bin y.csv":                  `y.csv: line 3, column "price": the cell is empty; --missing skip`,
		"train knn --target price --missing mean -o o.bin y.csv":   `y.csv: line 4, column "price": "dear" is not a number`,
		"train knn --target price --target 2 -o o.bin n.csv":       "given as a target twice",
		"train knn --target y -o o.bin p.png":                      "no columns for --target",
		"train knn --target y --mask p.png -o o.bin p.png":         "a target needs numbers",
		"eval --model m.bin -":                                     `no values of "price"`,
		"train knn --k 1 --target y --labels t.csv -o o.bin n.csv": `t.csv: line 2`,
	} {
		says(t, exitFailed, line, want)
	}
	says(t, 0, "train mlp --target price --epochs 1 --rate 1e-9 --hidden 200 -o o.bin n.csv", "hardly better than answering the mean")
}

func TestRegressionOfARaster(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	const width, height = 6, 4
	gdaltest.Write(t, "scene.tif", width, height, gdaltest.Values(width, height, 2, func(x, y, band int) float32 {
		return []float32{float32(x), float32(y)}[band] - 100*float32(min(1, x*y/15)) // the last pixel has −95 and −97
	}), "-a_nodata -95")
	truth := func(x, y, band int) float32 { return float32(x)/4 + float32(10*y*band) }
	gdaltest.Write(t, "truth.tif", width, height, gdaltest.Values(width, height, 2, func(x, y, band int) float32 {
		if x+y == 0 {
			return -1
		}
		return truth(x, y, band)
	}), "-a_nodata -1")
	says(t, exitFailed, "train knn --mask truth.tif --target a -o m.bin scene.tif", "a band for each target")
	says(t, 0, "train knn --k 1 --scale none --mask truth.tif --target a --target b -o m.bin scene.tif", "a: 22, b: 22")
	contains(t, "predict --model m.bin scene.tif", "1.25,scene.tif,scene.classes.tif")
	got, want := gdaltest.Read(t, "scene.classes.tif"), gdaltest.Values(width, height, 2, truth)
	expect.Equal(t, got[2:len(got)-2], want[2:len(want)-2])
	expect.Equal(t, math.IsNaN(float64(got[len(got)-1])), true)
	printsFields(t, "eval --json --model m.bin --mask truth.tif scene.tif", `{"r2":1,"rmse":0,"labelled":22}`)

	says(t, 0, "train knn --k 1 --scale none --sample 12 --mask truth.tif --target a --target b -o m.bin scene.tif", "of 22 pixels at random")
	var kept struct{ Weights, Values [][]float32 }
	printed, _ := vkann(t, 0, "inspect --json m.bin")
	expect.Must(0, json.Unmarshal([]byte(printed), &kept))
	for i, row := range kept.Weights {
		expect.Equal(t, kept.Values[1][i], truth(int(row[0]), int(row[1]), 1))
	}

	gdaltest.WriteBoxes(t, "plots.gpkg", "", gdaltest.Box(`"biomass":2.5`, 0, 0, 1, 4), gdaltest.Box(`"biomass":40`, 5, 0, 6, 3))
	says(t, 0, "train knn --k 1 --scale none --mask plots.gpkg --target biomass -o m.bin scene.tif", "biomass: 7")
	vkann(t, 0, "predict --model m.bin -o o.npy scene.tif")
	expect.Equal(t, float32sOf("o.npy")[:width], []float32{2.5, 2.5, 2.5, 40, 40, 40})
}

func TestEveryKindKeepsATargetsDigitsInARaster(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	write("t.csv", "red,green,blue,time,x\n200,0,0,1700000000.25,1\n0,0,200,1700000003,2\n")
	for _, kind := range []string{"knn --k 1", "parzen --sigma 0.01", "som --grid 2x1 --radius 0.01", "mlp --epochs 300 --rate 0.01"} {
		vkann(t, 0, "train "+kind+" --target x --ignore time -o m.bin t.csv")
		vkann(t, 0, "predict --model m.bin -o o.tif p.png")
		gdalSays(t, "o.tif", "Type=Float32")
		vkann(t, 0, "train "+kind+" --target time --ignore x -o m.bin t.csv")
		vkann(t, 0, "predict --model m.bin -o o.tif p.png")
		got := expect.Must(strconv.ParseFloat(strings.TrimSpace(gdaltest.Run(t, "gdallocationinfo -valonly o.tif 1 0")), 64))
		expect.Within(t, 0.1, []float64{got}, 1700000003)
	}
}
