package dataset_test

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets/dataset"
)

// No float32 equals -9999.9, so such a pixel holds the nearest one, and keeps it when the raster is widened to float64.
func TestANoDataValueAlsoMatchesItsFloat32(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	for flags, noData := range map[string][]float64{
		"-ot Float32":                   {-9999.9},
		"-ot Float64":                   {-9999.9},
		"-ot Float64 -a_nodata -9999.9": nil,
	} {
		gdaltest.Write(t, "a.tif", 3, 1, []float32{1, -9999.9, -9999.899}, flags)
		data, _, err := dataset.Load(t.Context(), []string{"a.tif"}, dataset.Options{NoData: noData})
		expect.Equal(t, expect.Must(data, err).Values, []float32{1, -9999.899})
	}
}
