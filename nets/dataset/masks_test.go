package dataset_test

import (
	"bytes"
	"image"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

func TestABackgroundOfZerosIsNoClass(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 5, 1, []float32{1, 2, 3, 4, 5}, "")
	gdaltest.Write(t, "labels.tif", 5, 1, []float32{0, 0, 7, 0, 9}, "-ot Byte")
	gdaltest.Write(t, "one.tif", 5, 1, []float32{0, 0, 7, 0, 7}, "-ot Byte")
	gdaltest.Write(t, "sparse.tif", 5, 1, []float32{0, 0, 7, 255, 255}, "-ot Byte -a_nodata 255")
	for _, mask := range []string{"labels.tif", "one.tif"} {
		for _, model := range []*nets.Schema{nil, schemaOf(t, dataset.Options{Masks: []string{"labels.tif"}, Allow: []string{"mask-mostly-zero"}}, "a.tif")} {
			_, err := loadAll(t, dataset.Options{Masks: []string{mask}, Model: model}, "a.tif")
			expect.Refused(t, err, "Options.Unlabelled=0")
		}
	}
	data, _ := loadFile(t, "a.tif", dataset.Options{Masks: []string{"sparse.tif"}, LabelledOnly: true})
	expect.Equal(t, data.Labels, []string{"0", "0", "7"})
	model := schemaOf(t, dataset.Options{Masks: []string{"labels.tif"}, Unlabelled: []float64{0}}, "a.tif")
	data, _ = loadFile(t, "a.tif", dataset.Options{Masks: []string{"labels.tif"}, LabelledOnly: true, Model: model})
	expect.Equal(t, []any{data.Labels, data.Values}, []any{[]string{"7", "9"}, []float32{3, 5}})
}

func TestBytesWithoutAPlaceAreCodes(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 2, 1, []float32{1, 2}, "")
	grey := func(name string, a, b byte) string {
		expect.Must(0, os.WriteFile(name, []byte(encoded(&image.Gray{Pix: []byte{a, b}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)})), 0o600))
		return name
	}
	gdaltest.Run(t, "gdal_translate -q "+grey("codes.png", 11, 95)+" codes.tif")
	gdaltest.Run(t, "gdal_translate -q -of VRT codes.png codes.vrt")
	palette := `<ColorInterp>Palette</ColorInterp><ColorTable><Entry c1="9" c2="0" c3="0" c4="255"/></ColorTable>`
	expect.Must(0, os.WriteFile("codes.vrt", bytes.Replace(expect.Must(os.ReadFile("codes.vrt")), []byte("<ColorInterp>Gray</ColorInterp>"), []byte(palette), 1), 0o600))
	gdaltest.Run(t, "gdal_translate -q codes.vrt paletted.tif")
	gdaltest.Run(t, "gdal_translate -q -a_srs EPSG:32633 -a_ullr 500000 5000000 500020 4999990 codes.png placed.tif")
	gdaltest.Zip(t, "codes.zip", "placed.tif")
	gdaltest.Run(t, "gdal_translate -q -of AAIGrid placed.tif codes.asc")
	gdaltest.Run(t, "gzip codes.asc")
	for _, mask := range []string{"codes.png", "codes.tif", "paletted.tif", "codes.zip", "codes.asc.gz"} {
		data, _ := loadFile(t, "a.tif", dataset.Options{Masks: []string{mask}})
		expect.Equal(t, data.Labels, []string{"11", "95"})
	}
	for mask, want := range map[string][]string{grey("dark.png", 1, 2): {"1", "2"}, grey("painted.png", 0, 255): {"#000000", "#ffffff"}} {
		data, _ := loadFile(t, "codes.png", dataset.Options{Masks: []string{mask}})
		expect.Equal(t, data.Labels, want)
	}
}

func TestShapesThatLabelNothingAreCounted(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 4, 1, []float32{1, 2, 0, 0}, "-a_nodata 0")
	gdaltest.Write(t, "next.tif", 4, 1, []float32{1, 2, 3, 4}, "-a_ullr 500040 5000000 500080 4999990")
	const a, b = `"c":"a"`, `"c":"b"`
	gdaltest.WriteBoxes(t, "p.gpkg", "", gdaltest.Point(a, 0.5, 0.5), gdaltest.Point(b, 1.2, 0.5), gdaltest.Point(b, 1.7, 0.5), // the last two share a pixel
		gdaltest.Point(a, 2.2, 0.5), gdaltest.Point(a, 2.7, 0.5), gdaltest.Box(a, 3, 0, 3.9, 1), gdaltest.Point(a, 5.5, 0.5), gdaltest.Box(b, 20, 20, 30, 30))
	o := dataset.Options{Masks: []string{"p.gpkg"}, MaskField: "c", LabelledOnly: true}
	_, report := loadFile(t, "a.tif", o)
	expect.Equal(t, *report.LeftOut, dataset.LeftOut{Outside: 2, NoData: 3, NoPixel: 1, Of: 8})
	expect.Equal(t, report.Notes[0], "p.gpkg: left out 6 of its 8 shapes: 2 outside the scene, 3 on no data, 1 without a pixel of their own (polygons-left-out)")
	_, report, err := dataset.Load(t.Context(), []string{"a.tif", "next.tif"}, o)
	expect.Equal(t, *expect.Must(report.LeftOut, err), dataset.LeftOut{Outside: 1, NoData: 3, NoPixel: 1, Of: 8})
}

// Squares of 7 pixels lie across the borders of every tile and block. Class 3 is one patch that runs through the scene.
func TestAPatchOfALabelRasterIsOneGroup(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	const width, height, side = 1100, 600, 7
	random, classes := rand.New(rand.NewPCG(1, 2)), map[image.Point]float32{}
	gdaltest.Write(t, "a.tif", width, height, gdaltest.Values(width, height, 1, func(x, y, _ int) float32 { return float32(y*width + x) }), "-co TILED=YES")
	gdaltest.Write(t, "labels.tif", width, height, gdaltest.Values(width, height, 1, func(x, y, _ int) float32 {
		square := image.Pt(x/side, y/side)
		if classes[square] == 0 {
			classes[square] = float32(1 + random.IntN(2))
		}
		return map[bool]float32{true: 3, false: classes[square]}[square.X%4 == 0 || square.Y%4 == 0]
	}), "-ot Byte")
	data, _ := loadFile(t, "a.tif", dataset.Options{Masks: []string{"labels.tif"}, Sample: -1})
	groups, labels, distinct := make([]string, data.Rows), make([]string, data.Rows), map[string]map[string]bool{"1": {}, "2": {}, "3": {}}
	for row, place := range data.Values {
		groups[int(place)], labels[int(place)] = data.Groups[row], data.Labels[row]
		distinct[data.Labels[row]][data.Groups[row]] = true
	}
	for place := width + 1; place < len(groups); place++ {
		for _, neighbour := range []int{place - 1, place - width} {
			if place%width > 0 && labels[place] != "3" && (labels[place] == labels[neighbour]) != (groups[place] == groups[neighbour]) {
				t.Fatalf("pixel %d has the class %s and the group %s, and its neighbour %s and %s", place, labels[place], groups[place], labels[neighbour], groups[neighbour])
			}
		}
	}
	expect.Equal(t, []any{len(distinct["3"]), len(distinct["1"]) > 800}, []any{9 * 5, true})

	gdaltest.Write(t, "halves.tif", width, height, gdaltest.Values(width, height, 1, func(x, y, _ int) float32 { return float32(1 + x/20 + 9*(y/20)) }), "-ot Int16 -a_nodata 3")
	data, _ = loadFile(t, "a.tif", dataset.Options{Masks: []string{"halves.tif"}, Within: dataset.Region{Path: "halves.tif", Values: []float64{1, 2}}})
	expect.Equal(t, []any{data.Rows, data.Groups}, []any{800, []string(nil)})
}
