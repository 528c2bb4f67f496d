package main

import (
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/expect"
)

// reportPage is a report's markup.
type reportPage string

func reported(t *testing.T, flags string) reportPage {
	t.Helper()
	vkann(t, 0, "report -o r.html "+flags)
	return reportPage(read("r.html"))
}

func (p reportPage) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(p), -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (p reportPage) sections() string { return strings.Join(p.all(`<h2>(.*?)</h2>`), ", ") }

func (p reportPage) section(title string) reportPage {
	_, rest, _ := strings.Cut(string(p), "<h2>"+title+"</h2>")
	rest, _, _ = strings.Cut(rest, "</section>")
	return reportPage(rest)
}

// says takes tags for spaces, and any run of those as one.
func (p reportPage) says(t *testing.T, wanted ...string) {
	t.Helper()
	text := strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`).ReplaceAllString(string(p), " "))), " ")
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("the page says %.3000s\nwant %s", text, want)
		}
	}
}

func (p reportPage) file(index int) string {
	return string(expect.Must(base64.StdEncoding.DecodeString(p.all(`<img src="data:[^,]*,([^"]*)"`)[index])))
}

func (p reportPage) svg(t *testing.T, index int) svgFile {
	write("figure.svg", p.file(index))
	return readSVG(t, "figure.svg")
}

func (p reportPage) picture(index int) image.Image {
	return expect.Must(png.Decode(strings.NewReader(p.file(index))))
}

func TestEachKindHasItsSectionsAndRepeatsItsReport(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		const classes, maps = "Confusion matrix, Each class, ", "Map, Component planes, "
		for train, want := range map[string]struct{ alone, measured string }{
			"fuzzyart --ignore site":                           {"Profiles, Model, ", "Profiles, Measures, Importance, Ranges, Model, "},
			"artmap --label site":                              {"Profiles, Model, ", "Measures, " + classes + "Profiles, Importance, Model, "},
			"som --ignore site --grid 2x2":                     {maps + "Model, ", "Measures, " + maps + "Importance, Model, "},
			"som --label site --grid 2x2 --clusters 2":         {"Profiles, " + maps + "Model, ", "Profiles, Measures, " + maps + classes + "Importance, Model, "},
			"kmeans --ignore site --clusters 2":                {"Profiles, Model, ", "Profiles, Measures, Importance, Model, "},
			"mlp --label site --epochs 2":                      {"Model, Loss curve, ", "Measures, " + classes + "Probabilities, Importance, Model, Loss curve, "},
			"parzen --ignore site --contamination 0.25":        {"Model, ", "Measures, The most unusual rows, Importance, Model, "},
			"mlp --target depth --categorical site --epochs 2": {"Model, Loss curve, ", "Measures, Predicted against true, Importance, Model, Loss curve, "},
			"parzen --target depth --categorical site":         {"Model, ", "Measures, Predicted against true, Importance, Model, "},
			"som --target depth --categorical site --grid 2x1": {maps + "Model, ", "Measures, " + maps + "Predicted against true, Importance, Model, "},
			"knn --label site --k 1":                           {"Model, ", "Measures, " + classes + "Probabilities, Importance, Model, "},
			"knn --label site --k 1 --test 0.3": {
				"Held-out test, " + classes + "Model, ", "Held-out test, " + classes + "Measures, Importance, Model, ",
			},
		} {
			vkann(t, 0, "train "+train+" -o m.bin t.csv")
			expect.Equal(t, reported(t, "--model m.bin").sections(), want.alone+"Columns, Settings")
			page := reported(t, "--model m.bin t.csv")
			expect.Equal(t, page.sections(), want.measured+"Columns, Settings")
			if reported(t, "--model m.bin t.csv") != page {
				t.Errorf("%s: two reports differ", train)
			}
		}
	})
}

func TestAClassifiersReportHasItsMeasures(t *testing.T) {
	enter(t, "cpu")
	write("train.csv", "plot,depth,soil,site\np,0,clay,a\nq,1,clay,b\nr,2,clay,c\ns,9,sand,d\n")
	write("test.csv", "depth,soil,site\n"+strings.Repeat("0,clay,a\n", 12)+"1,clay,a\n1,clay,a\n1,clay,a\n1,clay,b\n0,clay,c\n0,clay,c\n2,clay,c\n2,clay,c\nNA,clay,a\n")
	vkann(t, 0, "train knn --k 1 --label site --id plot --categorical soil -o m.bin train.csv")
	page := reported(t, "--model m.bin --missing skip test.csv")
	page.says(t, "2 columns of a table, 1 of them categorical Training rows 4 Label column site Classes 4: a, b, c, d Identifiers plot Scaling standard",
		"20 rows of test.csv", "Accuracy 75.0% of 20 labelled rows", "Warning: skipped 1 row", "given rows a b 3 c a 2", "a 15 85.7% 80.0% 82.8% 70.6%",
		"depth 3 0 9", "soil 2 clay 75%, sand 25%", "k 1 kind knn")
	matrix := page.section("Confusion matrix").svg(t, 0)
	expect.Equal(t, matrix.textOn(matrix.cells(4))[:12], []string{"12", "3", "", "", "", "1", "", "", "2", "", "2", ""})
	depth := printedJSON[struct {
		Importance struct {
			Columns []struct{ Mean, Spread float64 }
		}
	}](t, "eval --json --importance --model m.bin --missing skip test.csv").Importance.Columns[0]
	page.says(t, fmt.Sprintf("fall spread depth %.4f %.4f soil 0.0000 0.0000", depth.Mean, depth.Spread))

	expect.Equal(t, reported(t, "--model m.bin --importance=false train.csv").section("Importance"), "")
	says(t, exitUsage, "report --model m.bin", "-o OUT.html")
	says(t, exitUsage, "report --model m.bin -o r.pdf", "end its name in .html")
	says(t, exitUsage, "report --model m.bin --importance -o r.html", "needs an input")
	says(t, 0, "report --model m.bin --missing skip -o r.htm", "--missing has no effect")
}

func TestARegressionsReportHasItsErrors(t *testing.T) {
	enter(t, "cpu")
	write("train.csv", "depth,flow,heat\n0,10,1\n1,20,2\n2,40,3\n")
	write("test.csv", "depth,flow,heat\n0,10,1\n1,17,2\n2,45,3\n")
	// The errors are 0, 3 and 5, and the squares about the mean add up to 686.
	vkann(t, 0, "train knn --k 1 --target flow --ignore heat -o m.bin train.csv")
	page := reported(t, "--model m.bin test.csv")
	page.says(t, "Predicts flow", "R² 0.950", "MAE 2.667", "RMSE 3.367", "the R² falls from 0.9504")
	containsText(t, page.section("Predicted against true").svg(t, 0), "R² 0.950, RMSE 3.367; 3 rows")

	write("start.csv", "0\n1\n2\n")
	vkann(t, 0, "train som --grid 3x1 --radius 0 --scale none --init start.csv --target flow --target heat -o m.bin train.csv")
	page = reported(t, "--model m.bin test.csv")
	page.says(t, "Mean R² of 2 targets 0.975", "RMSE flow 0.950 2.667 3.367 heat 1.000 0 0", `"predicted flow","Values":[10,20,40]`)
	plane := page.section("Component planes").svg(t, 0)
	expect.Equal(t, fillsOf(plane.cells(4)), heatColours(10, 40, 10, 20, 40))
}

func TestProfilesAreInTheUsersUnits(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,time,soil\n0,1700000001,clay\n1,1700000002,clay\n2,1700000003,sand\n80,1700000090,sand\n")
	vkann(t, 0, "train kmeans --clusters 2 --categorical soil --restarts 5 -o m.bin t.csv")
	f := plotted(t, "--model m.bin")
	containsText(t, f, "cluster|0|1|all|training rows|3|1|4|share|75%|25%|100%|depth|1|80|20.75|time|1700000002|1700000090|1700000024|soil: sand|33%|100%|50%")
	// Two clusters of 3 rows and 1 lie −1/√3 and √3 standard deviations from the mean.
	expect.Equal(t, fillsOf(f.cells(4))[:2], []string{hexColour(colors.Diverging(-0.2887)), hexColour(colors.Diverging(0.866))})
	reported(t, "--model m.bin t.csv").says(t, "training rows 3 1 4 share 75% 25% 100% input rows 3 1 4 depth 1 80 20.75")

	vkann(t, 0, "train fuzzyart --vigilance 0.3 --ignore time --categorical soil -o m.bin t.csv")
	reported(t, "--model m.bin").says(t, "wins in training 3 1 4 share 75% 25% 100% depth 0 to 2 80 0 to 80 soil clay or sand sand clay or sand")
	vkann(t, 0, "train som --ignore time --ignore soil --grid 2x2 -o m.bin t.csv")
	says(t, exitFailed, "plot --model m.bin --view profiles -o p.svg", "train it with --clusters")
	reported(t, "--model m.bin -").says(t, "1 row of standard input", "Importance")
}

func TestAReportNamesTheUnusualRows(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "name,depth\na,0\nb,1\nc,2\nd,3\n")
	write("q.csv", "name,depth\nnear,1.5\ngap,NA\nfar,13\n")
	vkann(t, 0, "train parzen --id name --sigma 1 --scale none --contamination 0.25 -o m.bin t.csv")
	// The far row's is ln(exp(−50)/√(2π)/4).
	reported(t, "--model m.bin --missing skip q.csv").says(t, "Anomalies 1 50.0% of the rows", "row 3 far -52.31 yes row 1 near -1.424 no")
	vkann(t, 0, "train parzen --id name --sigma 1e-20 --scale none -o m.bin t.csv")
	reported(t, "--model m.bin --missing skip q.csv").section("Importance").says(t, "their score is infinite")
}

func TestAReportFindsTheOutliersOfTheTrainingFile(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "name,depth\na,0\nb,10\nc,20\nfar,40\n") // under their own windows, all have one density in float32
	// The far row's is ln(exp(−200)/√(2π)/3).
	for flags, want := range map[string]string{"": "row 4 far -202 row 1", "--contamination 0.2": "row 4 far -202 yes row 1"} {
		vkann(t, 0, "train parzen --id name --sigma 1 --scale none "+flags+" -o m.bin t.csv")
		reported(t, "--model m.bin t.csv").says(t, want, "without the window that lies on it")
	}
}

func TestAReportShowsPictures(t *testing.T) {
	enter(t, "cpu")
	writePicture("p.png", red, color.Transparent, blue, red)
	vkann(t, 0, "train fuzzyart -o m.bin p.png")
	vkann(t, 0, "classify --model m.bin -o c.png p.png")
	write("shown.png", reported(t, "--model m.bin p.png").section("Pictures").file(0))
	expect.Equal(t, pixelsOf("shown.png"), pixelsOf("c.png"))

	green := color.NRGBA{G: 200, A: 255}
	for i := range 4 {
		writePicture(fmt.Sprintf("all/a/%d.png", i), green, red)
		writePicture(fmt.Sprintf("all/b/%d.png", i), green, blue)
	}
	vkann(t, 0, "train artmap --features image -o m.bin all")
	page := reported(t, "--model m.bin all")
	centre, importance := page.section("Profiles").picture(1), page.section("Importance").picture(0)
	page.says(t, "fall spread x 1, y 0, band ")
	expect.Equal(t, []string{hexColour(centre.At(0, 0)), hexColour(centre.At(1, 0))}, []string{"00FF00", "0000FF"})
	expect.Equal(t, []string{hexColour(importance.At(0, 0)), hexColour(importance.At(1, 0))}, heatColours(0, 1, 0, 1))
}

func TestALargeReportSaysWhatItLeavesOut(t *testing.T) {
	enter(t, "cpu")
	random, table := rand.New(rand.NewPCG(1, 1)), new(strings.Builder)
	for row := range 1100 {
		for column := range 210 {
			fmt.Fprint(table, random.IntN(1+column/100*5), ",") // the first 100 are constant
		}
		fmt.Fprintln(table, "class", row)
	}
	write("t.csv", table.String())
	vkann(t, 0, "train som --label 211 --grid 6x5 --clusters 30 --epochs 2 --init random -o m.bin t.csv")
	page := reported(t, "--model m.bin --importance=false t.csv")
	page.says(t, "Classes 1100: class 0, class 1, class 10, class 100, class 1000, class 1001, class 1002 and 1093 more", "100 of 210 columns", "24 of 210 planes", "25 of the 1100 classes", "200 of 1100 classes", "largest 24 of 30 clusters",
		"40 of 210 columns", "first 200 of 210 columns", "The key to the 1100 classes is left out")
	if planes := page.all(`data-column="feature (\d+)"`); len(planes) != 24 || slices.ContainsFunc(planes, func(n string) bool { return parseNumber(n) <= 100 }) {
		t.Error("the planes are of the columns", planes)
	}
	if len(page) > 2<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}

	vkann(t, 0, "train mlp --label 211 --hidden 1200 --epochs 1 --batch 1100 -o m.bin t.csv")
	reported(t, "--model m.bin t.csv").section("Importance").says(t, "left out, since shuffling 210 columns would be slow")
}
