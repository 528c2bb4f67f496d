package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets/metrics"
)

// writeVisits has four like rows for each of 40 patients. A patient's outcome has nothing to do with the dose.
func writeVisits() {
	text := "patient,dose,outcome\n"
	for visit := range 160 {
		patient := visit * 7 % 40
		text += fmt.Sprintf("p%d,%d.%d,%s\n", patient, 10*patient, visit/40, []string{"well", "ill"}[patient%2])
	}
	write("t.csv", text)
}

func TestTrainTestsOnRowsThatItNeverSaw(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		writeVisits()
		const train = "train knn --k 1 --label outcome -o m.bin t.csv --test 0.2 "
		flattered := printedJSON[metrics.Measures](t, train+"--json --id patient")
		expect.Equal(t, []any{flattered.Rows, *flattered.Accuracy}, []any{32, 1.0})
		says(t, 0, train+"--group patient", "from 128 patterns")
		says(t, 0, train+"--group patient", "tested on 32 of 160 rows, held out as whole groups")
		honest := printedJSON[metrics.Measures](t, train+"--group patient --json")
		expect.Equal(t, *honest.Accuracy < 0.5, true)
		expect.Equal(t, printedJSON[struct{ Test metrics.Measures }](t, "inspect --json m.bin").Test, honest)
		matches(t, "inspect m.bin", fmt.Sprintf(`Tested on 32 of 160 rows, held out as whole groups:\nrows +32\n.*\naccuracy +%.4f`, *honest.Accuracy))

		tuned := printedJSON[struct{ Test metrics.Measures }](t, "tune knn --try k=1 --label outcome -o m.bin t.csv --test 0.2 --group patient --json")
		expect.Equal(t, tuned.Test, honest)
		page := reported(t, "--model m.bin --title <b>Visits t.csv")
		page.says(t, "Visits k nearest neighbours: m.bin.", "Accuracy "+fmt.Sprintf("%.1f%% of 32", 100**honest.Accuracy), "go by the held-out test", "These are the held-out rows.")
		expect.Equal(t, strings.Contains(string(page), "<h1>&lt;b&gt;Visits</h1>"), true)
		containsText(t, plotted(t, "--model m.bin --view roc"), fmt.Sprintf("AUC %.3f for well; 32 rows", *honest.AUC))
		containsText(t, plotted(t, "--model m.bin --view calibration t.csv"), "share of rows that are well")
	})
}

func TestATestIsRefusedWhereItCouldMislead(t *testing.T) {
	enter(t, "cpu")
	writeVisits()
	const train = "train mlp --epochs 2 --label outcome --id patient -o m.bin t.csv "
	vkann(t, 0, train)
	for flags, want := range map[string]string{
		"--test 20": "want a share between 0 and 1", "--json": "give --test SHARE", "--test 0.2 --memory 1M": "keep a file aside",
		"--test 0.2 --resume m.bin": "may have learned the rows", "--split sorted": "want random or ordered", "--threshold 30": "want a probability",
	} {
		says(t, exitUsage, train+flags, want)
	}
	says(t, exitUsage, "plot --model m.bin --view roc -o roc.png", "needs an input, or a model that was trained with --test")
	write("spelled.csv", "farm,x,y\nOak,1,1\noak,2,2\n**Oak**,3,3\nElm,4,4\n")
	says(t, exitFailed, "tune knn --try k=1 --target y --group farm --folds 3 -o m.bin spelled.csv", "3 folds need as many groups, and there are 2")
	says(t, 0, "train knn --split ordered --label outcome --id patient -o m.bin t.csv", "--split has no effect when no rows are held out")
}

func TestATimeSeriesMustSayHowItIsSplit(t *testing.T) {
	enter(t, "cpu")
	random, text := rand.New(rand.NewPCG(1, 1)), "a,b,y\n"
	var a, b, y float64
	for range 400 {
		a, b, y = a+random.NormFloat64(), b+random.NormFloat64(), y+random.NormFloat64()
		text += fmt.Sprintf("%.3f,%.3f,%.3f\n", a, b, y)
	}
	write("t.csv", text)
	for _, command := range []string{"tune knn --try k=1/3", "train knn --test 0.2", "train mlp --validation 0.2"} {
		says(t, exitFailed, command+" --target y -o m.bin t.csv", "\ntry: --split ordered\n")
	}
	const train = "train knn --k 1 --test 0.2 --json --target y -o m.bin t.csv --split "
	flattered, honest := printedJSON[metrics.Measures](t, train+"random"), printedJSON[metrics.Measures](t, train+"ordered")
	expect.Equal(t, honest.R2 < flattered.R2-1, true)
	containsText(t, plotted(t, "--model m.bin --view predicted"), fmt.Sprintf("R² %.3f, RMSE %.4g; 80 rows", honest.R2, honest.RMSE))
}

// Each of 16 squares has one value, and a class that its neighbours in value do not have. The squares of a class are one feature.
func TestAPolygonIsHeldOutWhole(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	gdaltest.Write(t, "scene.tif", 32, 4, gdaltest.Values(32, 4, 1, func(x, _, _ int) float32 { return float32(100 * (x / 2)) }), "-ot Int16")
	var boxes []string
	for square := range 16 {
		boxes = append(boxes, gdaltest.Box(fmt.Sprintf(`"kind":%d`, square%2), float64(2*square), 0, float64(2*square+2), 4))
	}
	gdaltest.WriteBoxes(t, "squares.gpkg", "", boxes...)
	gdaltest.Run(t, "ogr2ogr -sql SELECT/**/kind,ST_Collect(geom)/**/FROM/**/boxes/**/GROUP/**/BY/**/kind dissolved.gpkg squares.gpkg")
	for _, mask := range []string{"squares.gpkg", "dissolved.gpkg"} {
		flags := " --mask-field kind -o m.bin scene.tif --mask " + mask
		says(t, 0, "train knn --k 1 --test 0.1"+flags, "tested on 16 of 128 rows, held out as whole polygons")
		expect.Equal(t, printedJSON[struct{ Trials []struct{ Mean float64 } }](t, "tune knn --try k=1 --folds 16 --json"+flags).Trials[0].Mean, 0)
	}
	gdaltest.WriteBoxes(t, "two.gpkg", "", boxes[:2]...)
	says(t, 0, "train knn --k 1 --test 0.25 --mask-field kind -o m.bin scene.tif --mask two.gpkg", "tested on 4 of 16 rows, held out by area")
}

func TestAThresholdFindsTheRarerClass(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("t.csv", "x,state\n0,ok\n1,ok\n2,ok\n3,ok\n4.5,fault\n5.2,ok\n6,ok\n9,fault\n")
		write("q.csv", "x,state\n0,ok\n4.4,fault\n")
		vkann(t, 0, "train knn --k 4 --label state -o m.bin t.csv")
		prints(t, "classify --model m.bin q.csv", "label,confidence\nok,1\nok,0.75\n")
		prints(t, "classify --model m.bin --threshold 0.25 q.csv", "label,confidence\nok,1\nfault,0.25\n")
		prints(t, "classify --model m.bin --threshold 0.26 q.csv", "label,confidence\nok,1\nok,0.75\n")
		prints(t, "classify --model m.bin --threshold ok=0.8 q.csv", "label,confidence\nok,1\nfault,0.25\n")
		matches(t, "eval --model m.bin --threshold 0.2 q.csv", `\naccuracy +1.0000`)
		says(t, exitUsage, "classify --model m.bin --threshold bad=0.2 q.csv", `"bad" is neither of the classes`)

		for _, kind := range []string{"knn --k 4", "parzen --sigma 0.5", "mlp --hidden none --epochs 200 --rate 0.1"} {
			vkann(t, 0, "train "+kind+" --threshold 0.15 --label state -o m.bin t.csv")
			matches(t, "classify --model m.bin q.csv", `\nok,.*\nfault,0\.[1-4]`)
			if !strings.HasPrefix(kind, "mlp") {
				matches(t, "classify --learn --model m.bin q.csv", `\nok,.*\nfault,0\.[1-4]`)
			}
			contains(t, "inspect m.bin", "threshold fault from a probability of 0.15")
		}
		matches(t, "tune knn --k 4 --try threshold=0.9/0.25 --score f1 --folds 8 --label state -o m.bin t.csv", `0.9 +0.0000 .*\n0.25 +0\.[1-9].*best`)
		vkann(t, 0, "train artmap --label state -o m.bin t.csv")
		says(t, exitUsage, "classify --model m.bin --threshold 0.2 q.csv", "this artmap model has no probabilities")
		write("three.csv", "x,state\n0,a\n1,b\n2,c\n")
		says(t, exitFailed, "train mlp --threshold 0.2 --label state -o m.bin three.csv", "--threshold is for two classes, and there are 3")
	})
}

func TestScoresThatSuitTheData(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "x,noise,state\n"+strings.Repeat("0,1,ok\n0,2,ok\n1,1,ok\n1,2,ok\n", 5)+"1.2,1,fault\n1.2,2,fault\n1.3,1,fault\n1.3,2,fault\n")
	const data = " --label state -o m.bin t.csv"
	contains(t, "tune knn --try k=1/15 --folds 2"+data, "k balanced accuracy spread")
	matches(t, "eval --importance --model m.bin t.csv", `fall in AUC when shuffled +spread\nx +0\.[3-6]`)
	matches(t, "eval --importance --score log-loss --model m.bin t.csv", `rise in log loss when shuffled +spread\nx +\d+\.`)
	says(t, exitUsage, "eval --importance --score rmse --model m.bin t.csv", "--score rmse needs targets")
	says(t, 0, "eval --score auc --model m.bin t.csv", "--score has no effect without --importance")
	says(t, exitFailed, "tune artmap --try vigilance=0/0.5 --score auc --folds 2"+data, "--score auc needs probabilities")
	matches(t, "tune kmeans --columns x --restarts 5 --try clusters=2/3 --folds 3"+data, `adjusted Rand index +spread\n2 .* -\n3 .* - +best`)
	says(t, 0, "tune kmeans --try clusters=2 --folds 3"+data, "--folds has no effect on a score of clusters")
}
