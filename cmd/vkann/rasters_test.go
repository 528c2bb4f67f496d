package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets/metrics"
)

// writeScene has 6 × 2 pixels in three pairs of columns, and no data in its last.
func writeScene(t *testing.T) {
	gdaltest.Write(t, "scene.tif", 6, 2, gdaltest.Values(6, 2, 5, func(x, y, band int) float32 {
		if x == 5 && y == 1 && band == 3 {
			return -9999
		}
		return float32(1000*(x/2-1) + band + y)
	}), "-ot Int16 -a_nodata -9999")
}

func gdalSays(t *testing.T, name string, wanted ...string) {
	t.Helper()
	info := gdaltest.Run(t, "gdalinfo "+name)
	for _, want := range wanted {
		if !strings.Contains(info, want) {
			t.Errorf("gdalinfo %s does not say %q", name, want)
		}
	}
}

func TestASceneWithPolygonsGivesAClassMap(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	onEachDevice(t, func(t *testing.T) {
		writeScene(t)
		boxes := []string{gdaltest.Box(`"kind":"wood"`, 0, 0, 2, 2), gdaltest.Box(`"kind":"=<lake>"`, 2, 0, 3, 2), gdaltest.Box(`"kind":"town"`, 4, 0, 9, 2)}
		gdaltest.WriteBoxes(t, "areas.geojson", "-t_srs EPSG:4326", boxes...)
		says(t, 0, "train knn --k 1 --mask areas.geojson --mask-field KIND -o m.bin scene.tif", "labelled pixels: =<lake>: 2, town: 3, wood: 4\n")
		prints(t, "classify --model m.bin scene.tif --match-map .", "label,pixels,color,file,map,code,hectares\n'=<lake>,4,#ffd37c,scene.tif,scene.classes.tif,1,0.04\n"+
			"town,3,#d6403a,scene.tif,scene.classes.tif,2,0.03\nwood,4,#3f8f3a,scene.tif,scene.classes.tif,3,0.04\n")
		expect.Within(t, 0, gdaltest.Read(t, "scene.classes.tif"), 3, 3, 1, 1, 2, 2, 3, 3, 1, 1, 2, 255)
		gdalSays(t, "scene.classes.tif", "UTM zone 33N", "Origin = (500000.0", "Block=256x256 Type=Byte", "DEFLATE", "NoData Value=255", "1: 255,211,124,255", "1: =<lake>")
		expect.Equal(t, strings.Count(read("scene.classes.qml"), "<paletteEntry"), 3)
		expect.Equal(t, strings.Contains(read("scene.classes.qml"), `label="=&lt;lake&gt;"`), true)
		confidence := gdaltest.Read(t, "scene.match.tif")
		expect.Equal(t, []any{confidence[10], math.IsNaN(float64(confidence[11]))}, []any{float32(1), true})
		vkann(t, 0, "classify --model m.bin scene.tif --scores -o scene.classes.tif")
		expect.Within(t, 0, gdaltest.Read(t, "scene.classes.tif")[4:12], 3, 0, 0, 1, 1, 1, 0, 0)

		gdaltest.WriteBoxes(t, "check.gpkg", "", gdaltest.Box(`"kind":"wood"`, 0, 0, 3, 1), gdaltest.Box(`"kind":"town"`, 4, 0, 6, 2))
		printed, _ := vkann(t, 0, "eval --json --model m.bin --mask check.gpkg --mask-field kind scene.tif")
		var m metrics.Measures
		expect.Must(0, json.Unmarshal([]byte(printed), &m))
		expect.Within(t, 1e-9, []float64{float64(m.Labelled), *m.Accuracy, *m.Kappa, m.Classes[2].F1, m.Classes[2].IoU}, 6, 5.0/6, 5.0/7, 0.8, 2.0/3)
	})
}

func TestAMapKeepsTheUsersCodes(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	writeScene(t)
	for _, c := range [][4]float32{{0, 255, 7, 254}, {11, 311, 42, 65535}, {-5, 0, 300, 32767}} {
		gdaltest.Write(t, "labels.tif", 6, 2, []float32{c[0], 1, c[1], 1, c[2], 1, 1, 1, 1, 1, 1, c[0]}, "-ot Int16 -a_nodata 1")
		vkann(t, 0, "train knn --k 1 --mask labels.tif --allow fill-codes -o m.bin scene.tif")
		vkann(t, 0, "classify --model m.bin -o map.TIFF scene.tif")
		expect.Within(t, 0, gdaltest.Read(t, "map.TIFF")[6:], c[0], c[0], c[1], c[1], c[2], c[3])
		gdalSays(t, "map.TIFF", fmt.Sprint("NoData Value=", c[3]))
	}
}

func TestLabelsThatDoNotFitTheSceneAreRefused(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	writeScene(t)
	gdaltest.Write(t, "moved.tif", 6, 2, make([]float32, 12), "-a_ullr 500010 5000000 500070 4999980")
	gdaltest.Write(t, "small.tif", 3, 1, make([]float32, 3), "")
	gdaltest.WriteBoxes(t, "far.gpkg", "", gdaltest.Box(`"c":1`, 50, 50, 60, 60))
	gdaltest.WriteBoxes(t, "thin.shp", "", gdaltest.Box(`"c":1`, 0.1, 0, 0.2, 2))
	for mask, want := range map[string]string{
		"moved.tif": "the mask is on another grid: it has pixels of 10 x -10 from (500010, 5000000)", "small.tif": "another grid: it is 3x1",
		"scene.tif": "it has 5 bands, and a label raster has one", "far.gpkg": "--mask-field; it has [\"c\"]",
		"far.gpkg --mask-field d": `it has no field "d"`, "far.gpkg --mask-field c": "its polygons all lie outside scene.tif",
		"thin.shp --mask-field c": "no pixel with data has its centre inside one",
	} {
		says(t, exitFailed, "train knn -o m.bin scene.tif --mask "+mask, want)
	}
}

func TestAGeoTIFFReplacesOnlyAnEarlierResult(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	writeScene(t)
	vkann(t, 0, "train fuzzyart -o m.bin scene.tif")
	gdaltest.Run(t, "gdalbuildvrt -q all.vrt scene.tif")
	write("own.tif", read("scene.tif"))
	write("noted.tif.aux.xml", "<PAMDataset><Metadata>mine</Metadata></PAMDataset>")
	write("masked.tif.msk", "mine")
	write("cut.tif", read("scene.tif")[:len(read("scene.tif"))-40])
	vkann(t, 0, "classify --model m.bin -o map.tif scene.tif")
	before := snapshot()
	for arguments, want := range map[string]string{
		"-o own.tif scene.tif": "own.tif exists and is not an earlier result", "-o masked.tif scene.tif": "masked.tif.msk exists and is not",
		"--force -o scene.tif all.vrt": "scene.tif is an input", "-o map.tif cut.tif": "cut short", "-o . scene.tif cut.tif": "cut short",
	} {
		says(t, exitFailed, "classify --model m.bin "+arguments, want)
	}
	expect.Equal(t, snapshot(), before)
	says(t, exitFailed, "classify --model m.bin -o noted.tif scene.tif", "noted.tif.aux.xml exists and is not")
	expect.Equal(t, []string{read("noted.tif.aux.xml"), read("noted-kept.tif")}, []string{before["noted.tif.aux.xml"], before["map.tif"]})

	write("map.tif.aux.xml", strings.Replace(before["map.tif.aux.xml"], "category 0", "forest", 1))
	refused(t, "classify --model m.bin -o map.tif scene.tif", "map.tif.aux.xml"+notOurs)

	t.Setenv("VKANN_CACHE", "off")
	vkann(t, 0, "classify --model m.bin -o noted-kept.tif scene.tif") // the same bytes
	vkann(t, 0, "train kmeans --clusters 2 -o m.bin scene.tif")
	says(t, exitFailed, "classify --model m.bin -o map.tif scene.tif", "output is in map-kept.tif")
	expect.Equal(t, read("map.tif"), before["map.tif"])
	gdalSays(t, "map-kept.tif", "cluster 1")
}

func TestARastersSideFilesGoWithIt(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	writeScene(t)
	vkann(t, 0, "train fuzzyart -o m.bin scene.tif")
	vkann(t, 0, "classify --model m.bin -o map.tif scene.tif")
	gdaltest.Run(t, "gdaladdo -q -ro map.tif 2")
	gdaltest.Run(t, "gdalinfo -stats -hist map.tif") // as a GIS does on opening it
	vkann(t, 0, "classify --model m.bin -o map.tif scene.tif")
	expect.Equal(t, expect.Must(filepath.Glob("map.tif*")), []string{"map.tif", "map.tif.aux.xml", "map.tif.ovr"})
	vkann(t, 0, "classify --model m.bin -o other.tif --match-map map.tif scene.tif")
	expect.Equal(t, expect.Must(filepath.Glob("map.tif*")), []string{"map.tif"})
	expect.Equal(t, expect.Must(filepath.Glob("*.qml")), []string{"other.qml"})

	write("other.qml", strings.Replace(read("other.qml"), `label="category 0"`, `label="forest"`, 1))
	says(t, 0, "classify --model m.bin -o other.tif scene.tif", "left other.qml alone")
	expect.Equal(t, strings.Contains(read("other.qml"), `<paletteEntry value="1" color="#3f96e7" alpha="255" label="forest"/>`), true)
}

// The tiled raster is too wide for one slab, so its windows come in pieces, across and down.
func TestWindowsHaveNoSeams(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	const width, height = 4200, 270
	enter(t, "cpu")
	values := gdaltest.Values(width, height, 2, func(x, y, band int) float32 { return float32((x*x + 7*x*y + 31*band) % 101) })
	gdaltest.Write(t, "tiles.tif", width, height, values, "-ot Float64 -a_nodata 50 -co TILED=YES")
	gdaltest.Write(t, "strips.tif", width, height, values, "-ot Int16 -a_nodata 50")
	vkann(t, 0, "train kmeans --clusters 9 --features window --sample 500 -o m.bin tiles.tif")
	vkann(t, 0, "classify --model m.bin -o map.tif tiles.tif")
	vkann(t, 0, "classify --model m.bin -o map.npy strips.tif")
	want := make([]int32, width*height)
	expect.Must(binary.Decode([]byte(read("map.npy")[128:]), binary.LittleEndian, want))
	expect.Equal(t, []int32{slices.Min(want), slices.Max(want)}, []int32{-2, 8})
	for i, code := range gdaltest.Read(t, "map.tif") {
		if uint8(code) != uint8(want[i]+1) {
			t.Fatalf("pixel x=%d, y=%d has the code %v, and the cluster %d", i%width, i/width, code, want[i])
		}
	}
}

func writeDeepPicture(name string, width, height int, level func(x int) int) {
	m := image.NewGray16(image.Rect(0, 0, width, height))
	for i := range width * height {
		m.Set(i%width, i/width, color.Gray16{Y: uint16(level(i % width))})
	}
	var file strings.Builder
	expect.Must(0, png.Encode(&file, m))
	write(name, file.String())
}

func TestSixteenBitsKeepTheirDepth(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		writeDeepPicture("cells.png", 40, 9, func(x int) int { return 60 + 50*(x/30) })
		writeDeepPicture("mask.png", 40, 9, func(x int) int { return 1 + x/30 })
		says(t, 0, "train fuzzyart -o m.bin cells.png", "2 categories")
		expect.Equal(t, read("m.bin")[8], 3)
		vkann(t, 0, "train knn --k 1 --features window --mask mask.png -o m.bin cells.png")
		prints(t, "classify --model m.bin cells.png", "label,pixels,color,file,map\n1,270,#3f96e7,cells.png,cells.classes.png\n2,90,#ff90b2,cells.png,cells.classes.png\n")
		prints(t, "track --model m.bin cells.png", "frame,x,y,confidence\ncells.png,34.50,4.00,1.000\n")
	})
}

// The expected values are what the program that wrote each file answered.
func TestKeptModelsOfSixteenBitsGiveTheirAnswers(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	folder := expect.Must(filepath.Abs("../../testdata/models"))
	onEachDevice(t, func(t *testing.T) {
		writeDeepPicture("ramp.png", 12, 1, func(x int) int { return 5000*x + 123 })
		writeDeepPicture("halves.png", 12, 1, func(x int) int { return 300 + 40_000*(x/6) })
		gdaltest.Run(t, "gdal_translate -q -a_srs EPSG:4326 -a_ullr 0 1 12 0 ramp.png ramp.tif")
		gdaltest.Run(t, "gdal_translate -q -b 1 -b 1 -ot Int16 -scale 0 65535 -30000 30000 ramp.png two.tif")
		quarters, halves := []float32{1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4}, append(slices.Repeat([]float32{300}, 6), slices.Repeat([]float32{40_300}, 6)...)
		for job, want := range map[string][]float32{
			"fuzzyart-v1-16-bits.bin ramp.png": quarters, "fuzzyart-v1-16-bits.bin ramp.tif": quarters, "som-v1-16-bits.bin ramp.png": quarters,
			"som-v1-16-bits.bin ramp.tif": quarters, "knn-v2-deep.bin ramp.tif": halves, "knn-v2-bands.bin two.tif": halves,
		} {
			model, input, _ := strings.Cut(job, " ")
			write(model, read(filepath.Join(folder, model)))
			vkann(t, 0, "classify -o map.tif --model "+model+" "+input)
			expect.Within(t, 0, gdaltest.Read(t, "map.tif"), want...)
		}
		printed, _ := vkann(t, 0, "eval --json --model fuzzyart-v1-16-bits.bin --mask halves.png ramp.png")
		var m metrics.Measures
		expect.Must(0, json.Unmarshal([]byte(printed), &m))
		expect.Within(t, 1e-6, []float64{m.MeanMatch, *m.Accuracy}, 0.847409799695015, 1)
	})
}

func TestWithoutGDALOnlyWhatNeedsItFails(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t, "cpu")
	writeScene(t)
	gdaltest.Run(t, "gdal_translate -q -a_srs EPSG:4326 -a_ullr 0 1 3 0 p.png photo.tif")
	says(t, 0, "train fuzzyart -o m.bin photo.tif", "2 categories")
	for _, c := range [][2]string{
		{"classify --model m.bin photo.tif", "wrote photo.classes.png"}, {"devices", `the loader says "./absent.so: cannot open`},
		{"classify --model m.bin scene.tif", "install it"}, {"classify --model m.bin p.png -o map.tif", "install it"},
	} {
		cmd := exec.Command(os.Args[0], strings.Fields(c[0])...)
		cmd.Env = append(os.Environ(), "VKANN_TEST_AS_COMMAND=1", "VKANN_GDAL=./absent.so")
		printed, err := cmd.CombinedOutput()
		if !strings.Contains(string(printed), c[1]) || (err != nil) != (c[1] == "install it") {
			t.Errorf("%s: %v: %s", c[0], err, printed)
		}
	}
}
