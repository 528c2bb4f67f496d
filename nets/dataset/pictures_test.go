package dataset_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

func TestAMaskWithSmoothedEdgesIsStopped(t *testing.T) {
	var shades []color.Color
	for i := range 17 {
		shades = append(shades, color.NRGBA{R: uint8(15 * i), B: 9, A: 255})
	}
	inFolder(t, files{"soft.png": strip(shades...), "hard.png": strip(append(shades[:16:16], shades[0])...)})
	notes(t, strip(shades...), dataset.Options{Masks: []string{"soft.png"}}, "mask-colours")
	notes(t, strip(shades...), dataset.Options{Masks: []string{"hard.png"}}, "")
}

func TestTheChecksOnAScene(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	inFolder(t, nil)
	gdaltest.Write(t, "scene.tif", 6, 1, []float32{300, 310, 320, 330, 340, 0}, "-ot Int16 -a_nodata 0")
	checksOf := func(options dataset.Options) (nets.Data, string) {
		data, report := loadFile(t, "scene.tif", options)
		var names []string
		for _, f := range report.Findings {
			names = append(names, f.Check)
		}
		return data, strings.Join(names, " ")
	}

	gdaltest.WriteBoxes(t, "areas.geojson", "", gdaltest.Box(`"kind":"wood"`, 0, 0, 3, 1), gdaltest.Box(`"kind":"town"`, 2, 0, 4, 1),
		gdaltest.Box(`"kind":"Wood"`, 4, 0, 5, 1), gdaltest.Box(`"kind":"lake"`, 5, 0, 6, 1), gdaltest.Box(`"kind":null`, 0, 0, 1, 1))
	data, found := checksOf(dataset.Options{Masks: []string{"areas.geojson"}, MaskField: "kind"})
	expect.Equal(t, fmt.Sprint(data.Labels, found), "[wood wood town town wood]polygons-left-out polygons-left-out polygons-overlap polygons-without-pixels alike-labels")

	_, found = checksOf(dataset.Options{Model: &nets.Schema{Columns: []string{"height"}, Means: []float32{0}}, AllBands: true})
	expect.Equal(t, found, "bands-as-columns")

	gdaltest.Write(t, "labels.tif", 6, 1, []float32{0, 0, 0, 1, 2, 2}, "-ot Int16")
	_, _, err := dataset.Load(t.Context(), []string{"scene.tif"}, dataset.Options{Masks: []string{"labels.tif"}})
	expect.Refused(t, err, "mask-mostly-zero")
}
