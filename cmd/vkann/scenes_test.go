package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/mlp"
)

// writeBandFiles has 8 × 4 pixels, with water on the left and forest on the right, and a speck of each in the other. A cloud covers the last row.
func writeBandFiles(t *testing.T) {
	gdaltest.Write(t, "S_red.tif", 8, 4, gdaltest.Values(8, 4, 1, func(x, y, _ int) float32 {
		if isSpeck := y == 1 && (x == 1 || x == 6); x < 4 != isSpeck {
			return float32(100 + y)
		}
		return float32(900 + y)
	}), "-ot UInt16")
	gdaltest.Write(t, "S_swir.tif", 4, 2, slices.Repeat([]float32{50}, 8), "-a_ullr 500000 5000000 500080 4999960")
	gdaltest.Write(t, "clouds.tif", 1, 4, []float32{4, 4, 4, 9}, "-ot Byte -a_ullr 500000 5000000 500080 4999960")
	gdaltest.WriteBoxes(t, "areas.gpkg", "", gdaltest.Box(`"c":"water"`, 2, 0, 4, 3), gdaltest.Box(`"c":"forest"`, 4, 0, 6, 3))
	write("legend.csv", "label,code,color\nWater,11,#0000ff\nforest,41,green\ntown,21,red\n")
}

func TestBandFilesBecomeACleanMapWithAreas(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	onEachDevice(t, func(t *testing.T) {
		writeBandFiles(t)
		const train = "train knn --k 1 --mask areas.gpkg --mask-field c --legend legend.csv -o m.bin S_red.tif S_swir.tif"
		says(t, exitFailed, train, "try: --stack\n")
		vkann(t, 0, train+" --stack")
		const job = " --model m.bin --exclude clouds.tif=8,9 S_swir.tif S_red.tif"
		prints(t, "classify --sieve 2 --match-map ."+job, "label,pixels,color,file,map,code,hectares\n"+
			"forest,12,#008000,S_swir.tif,S.classes.tif,41,0.12\nwater,12,#0000ff,S_swir.tif,S.classes.tif,11,0.12\n")
		expect.Equal(t, gdaltest.Read(t, "S.classes.tif"), append(slices.Repeat([]float32{11, 11, 11, 11, 41, 41, 41, 41}, 3), slices.Repeat([]float32{255}, 8)...))
		gdalSays(t, "S.classes.tif", "41: 0,128,0,255", "11: water")
		vkann(t, 0, "classify -o raw.tif"+job)
		expect.Equal(t, gdaltest.Read(t, "raw.tif")[8:16], []float32{11, 41, 11, 11, 41, 41, 11, 41})

		const water, forest = `"c":"water"`, `"c":"forest"`
		gdaltest.WriteBoxes(t, "points.gpkg", "", gdaltest.Point(water, 0.5, 0.5), gdaltest.Point(water, 1.5, 1.5), gdaltest.Point(water, 2.5, 2.5), gdaltest.Point(water, 3.5, 0.5),
			gdaltest.Point(forest, 7.5, 0.5), gdaltest.Point(water, 4.5, 2.5), gdaltest.Point(forest, 7.5, 3.5), gdaltest.Point(forest, 20, 1))
		const judged = " --mask points.gpkg --mask-field c --areas" + job
		var plain, sieved results.Evaluation
		for flags, into := range map[string]*results.Evaluation{"": &plain, "--sieve 2": &sieved} {
			printed, _ := vkann(t, 0, "eval --json "+flags+judged)
			expect.Must(0, json.Unmarshal([]byte(printed), into))
		}
		expect.Equal(t, []any{plain.Rows, *plain.Accuracy, *sieved.Accuracy, *plain.LeftOut, plain.AUC != nil, sieved.AUC != nil},
			[]any{6, 4.0 / 6, 5.0 / 6, dataset.LeftOut{Outside: 1, NoData: 1, Of: 8}, true, false})
		area := sieved.Classes[1].ClassArea // half of the points in the map's forest are water
		expect.Within(t, 1e-9, []float64{area.Hectares, area.AdjustedHectares, area.AdjustedHectares95}, 0.12, 0.18, 1.96*0.06)

		vkann(t, 0, "report -o map.html --sieve 2"+judged)
		vkann(t, 0, "report -o unlabelled.html --sieve 2"+job)
		for _, want := range []string{"<h2>Map</h2>", `#008000"></i>forest</div></th><td>41</td><td>12</td><td>50.0%</td><td>0.12000</td>`, "uses red, swir"} {
			if !strings.Contains(read("map.html"), want) || !strings.Contains(read("unlabelled.html"), want) {
				t.Errorf("a report lacks %s", want)
			}
		}
		vkann(t, 0, "train kmeans --clusters 2 --stack -o k.bin S_red.tif S_swir.tif")
		vkann(t, 0, "report --model k.bin -o k.html S_red.tif S_swir.tif")
		expect.Equal(t, []bool{strings.Contains(read("k.html"), "<div>red</div>"), strings.Contains(read("k.html"), "feature 1")}, []bool{true, false})
		expect.Equal(t, strings.Contains(read("map.html"), "<td>0.12000</td><td>0.18000</td><td>0.11760</td>"), true)
	})
}

func TestWhatAMapCannotHaveIsRefused(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	writeBandFiles(t)
	write("short.csv", "label,code\nwater,1\n")
	write("t.csv", "a\n1\n900\n")
	const train = "train knn --mask areas.gpkg --mask-field c -o m.bin S_red.tif"
	says(t, exitFailed, train+" --legend short.csv", `short.csv: the legend has no row for the class "forest"`)
	says(t, exitFailed, "train kmeans --clusters 2 --legend legend.csv -o k.bin S_red.tif", "must be the numbers of its clusters")
	vkann(t, 0, train)
	says(t, 0, "classify --model m.bin --exclude clouds.tif S_red.tif", "no pixel with data is left after --exclude")
	vkann(t, 0, "train kmeans --clusters 2 -o k.bin S_red.tif")
	says(t, exitFailed, "classify --model k.bin --legend legend.csv S_red.tif", "must be their numbers, from 0 to 1")
	for line, want := range map[string]string{
		"classify --model m.bin --sieve 4 --scores S_red.tif": "not its numbers", "classify --model m.bin --sieve 4 t.csv": "not a picture's pixels",
		"classify --model m.bin --sieve -1 S_red.tif": "--sieve must be a number of pixels", "classify --model m.bin --exclude clouds.tif=a S_red.tif": "such as clouds.tif=3,8,9",
		"eval --model k.bin --areas S_red.tif": "--areas is for a classifier", "eval --model k.bin --sieve 4 S_red.tif": "only the measures of a classifier",
	} {
		says(t, exitUsage, line, want)
	}
	for _, flags := range []string{"--exclude clouds.tif -o clouds.tif S_red.tif", "--stack --bands 1 -o S_swir.tif S_red.tif S_swir.tif"} {
		says(t, exitFailed, "classify --force --model m.bin "+flags, "is an input")
	}
	says(t, 0, "eval --model m.bin --areas --mask areas.gpkg --mask-field c S_red.tif", "the intervals are too narrow")
}

func TestClassifyStopsAtASceneInOtherUnits(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	gdaltest.Write(t, "a.tif", 8, 8, gdaltest.Values(8, 8, 2, func(x, y, band int) float32 { return float32(1000 + 20*x + y + 500*band) }), "-ot UInt16")
	gdaltest.Run(t, "gdal_translate -q -scale 0 10000 1000 11000 a.tif shifted.tif")
	for _, features := range []string{"pixel", "window"} {
		vkann(t, 0, "train kmeans --clusters 2 --features "+features+" -o m.bin a.tif")
		says(t, exitFailed, "classify --model m.bin --sieve 2 -o map.tif shifted.tif", "outside-training")
		_, err := os.Stat("map.tif")
		expect.Equal(t, os.IsNotExist(err), true)
	}
}

func TestAClassKeepsItsColourAmongOthers(t *testing.T) {
	enter(t, "cpu")
	colorOf := func(labels ...string) string {
		write("t.csv", "red,green,blue,y\n255,0,0,"+labels[0]+"\n0,0,255,"+labels[1]+"\n")
		vkann(t, 0, "train knn --k 1 --label y -o m.bin t.csv")
		printed, _ := vkann(t, 0, "classify --model m.bin p.png")
		_, row, _ := strings.Cut(printed, "\n"+labels[0]+",")
		return strings.Split(row, ",")[1]
	}
	for _, labels := range [][3]string{{"maize", "barley", "wheat"}, {"42", "7", "311"}} {
		expect.Equal(t, colorOf(labels[0], labels[1]), colorOf(labels[0], labels[2]))
	}
	expect.Equal(t, colorOf("Forest", "x"), "#1e7a3c")
}

// Each square has a spectrum of its own and a random class, so nothing can be learned of a square that was not seen.
func writeRandomSquares(t *testing.T) {
	const side, squares = 6, 10
	random := rand.New(rand.NewPCG(3, 4))
	var spectra [squares * squares][3]float32
	var classes [squares * squares]float32
	var boxes []string
	for i := range spectra {
		spectra[i], classes[i] = [3]float32{random.Float32(), random.Float32(), random.Float32()}, float32(1+random.IntN(2))
		left, top := float64(side*(i%squares)), float64(side*(i/squares))
		boxes = append(boxes, gdaltest.Box(fmt.Sprint(`"c":`, classes[i]), left, top, left+side, top+side))
	}
	square := func(x, y int) int { return y/side*squares + x/side }
	gdaltest.Write(t, "s.tif", side*squares, side*squares, gdaltest.Values(side*squares, side*squares, 3, func(x, y, band int) float32 {
		return spectra[square(x, y)][band] + random.Float32()/1000
	}), "")
	gdaltest.Write(t, "labels.tif", side*squares, side*squares, gdaltest.Values(side*squares, side*squares, 1, func(x, y, _ int) float32 { return classes[square(x, y)] }), "-ot Byte")
	gdaltest.WriteBoxes(t, "p.gpkg", "", boxes...)
}

func TestRandomClassesAreNotLearned(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	writeRandomSquares(t)
	for _, mask := range []string{"p.gpkg --mask-field c", "labels.tif"} {
		var tuning struct {
			Trials []struct{ Mean float64 }
			Test   metrics.Measures
		}
		printed, _ := vkann(t, 0, "tune knn --try k=1/3 --test 0.3 --json -o m.bin s.tif --mask "+mask)
		expect.Must(0, json.Unmarshal([]byte(printed), &tuning))
		if scores := []float64{tuning.Trials[0].Mean, tuning.Trials[1].Mean, *tuning.Test.Accuracy}; slices.Max(scores) > 0.7 {
			t.Errorf("under %s, random classes score %v", mask, scores)
		}

		// A net that is judged on pixels of the squares that it learns would have a falling loss there.
		var early [2]float64
		for i, memory := range []string{"--sample all", "--memory 32K"} {
			vkann(t, 0, "train mlp --validation 0.3 --epochs 60 --patience 60 --batch 4000 --restarts 1 -o m.bin s.tif --mask "+mask+" "+memory)
			curve := expect.Must(mlp.Load(strings.NewReader(read("m.bin")))).Curve()
			if last := curve[len(curve)-1].Validation; last < math.Ln2 {
				t.Errorf("under %s %s, the held-out loss is %v, which beats chance", mask, memory, last)
			}
			early[i] = curve[4].Validation // before rounding has parted the two runs
		}
		expect.Within(t, 1e-4, early[1:], early[0])
	}
}

// The newest GDAL from conda-forge needs a newer C++ library than a system's Vulkan driver brings.
func TestGDALIsLoadedBeforeVulkan(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	onEachDevice(t, func(t *testing.T) {
		writeBandFiles(t)
		vkann(t, 0, "train fuzzyart -o m.bin p.png")
		for line, want := range map[string]string{
			"devices": "was found, for GeoTIFF", "train kmeans --clusters 2 -o k.bin S_red.tif": "wrote k.bin", "classify --model m.bin --sieve 2 p.png": "wrote p.classes.png",
		} {
			cmd := exec.Command(os.Args[0], strings.Fields(line)...)
			cmd.Env = append(os.Environ(), "VKANN_TEST_AS_COMMAND=1")
			if printed, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(printed), want) {
				t.Errorf("%s: %v: %s", line, err, printed)
			}
		}
	})
}

// The file has one pixel of water, with B04 and B08 of 100 and 50, and one of forest, with 300 and 900. Their scale is 0.0001.
func TestAKeptModelOfBandFilesGivesItsMap(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	model := read("../../testdata/models/knn-v3-scene.bin")
	enter(t, "cpu")
	write("m.bin", model)
	gdaltest.Write(t, "2024_B04.tif", 2, 1, []float32{1300, 1100}, "-ot UInt16 -a_scale 0.0001 -a_offset -0.1")
	gdaltest.Write(t, "2024_B08.tif", 2, 1, []float32{1900, 1050}, "-ot UInt16 -a_scale 0.0001 -a_offset -0.1")
	gdaltest.Write(t, "labels.tif", 2, 1, []float32{0, 1}, "-ot Byte")
	prints(t, "classify --model m.bin 2024_B08.tif 2024_B04.tif", "label,pixels,color,file,map,code,hectares\n"+
		"1,1,#0000ff,2024_B08.tif,2024.classes.tif,11,0.01\n2,1,#008000,2024_B08.tif,2024.classes.tif,41,0.01\n")
	expect.Equal(t, gdaltest.Read(t, "2024.classes.tif"), []float32{41, 11})
	printed, _ := vkann(t, 0, "eval --json --model m.bin --mask labels.tif 2024_B08.tif 2024_B04.tif")
	expect.Equal(t, strings.Contains(printed, `"accuracy":1,"labelled":1,`), true)
}

// Each class is one patch, and in the last rows the two have each other's values.
func TestValidationWithoutGroupsHoldsOutAnArea(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	gdaltest.Write(t, "s.tif", 40, 50, gdaltest.Values(40, 50, 1, func(x, y, _ int) float32 { return float32((x/20 + y/40) % 2) }), "")
	gdaltest.Write(t, "labels.tif", 40, 50, gdaltest.Values(40, 50, 1, func(x, _, _ int) float32 { return float32(1 + x/20) }), "-ot Byte")
	for _, flags := range []string{"", "--sample all", "--memory 8K"} {
		vkann(t, 0, "train mlp --validation 0.2 --epochs 20 --patience 20 --mask labels.tif -o m.bin s.tif "+flags)
		curve := expect.Must(mlp.Load(strings.NewReader(read("m.bin")))).Curve()
		if last := curve[len(curve)-1]; last.Loss > 0.1 || last.Validation < 2 {
			t.Errorf("%s: the losses are %+v, so the last rows were learned", flags, last)
		}
	}
}
