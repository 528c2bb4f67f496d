package dataset_test

import (
	"os"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// schemaOf is that of a model which was trained on some files.
func schemaOf(t *testing.T, o dataset.Options, paths ...string) *nets.Schema {
	t.Helper()
	data, _, err := dataset.Load(t.Context(), paths, o)
	schema := expect.Must(data.Schema, err)
	schema.Means = make([]float32, data.Cols)
	return &schema
}

func loadAll(t *testing.T, o dataset.Options, paths ...string) ([]float32, error) {
	t.Helper()
	data, _, err := dataset.Load(t.Context(), paths, o)
	return data.Values, err
}

func writePixel(t *testing.T, name, flags string, values []float32, names ...string) string {
	t.Helper()
	gdaltest.Write(t, name, 1, 1, values, flags)
	gdaltest.Name(t, name, names...)
	return name
}

func TestNamedBandsAreMatchedByName(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	expect.Must(0, os.WriteFile("t.csv", []byte("B02,B04,B08\n2,4,8\n3,5,7\n"), 0o600))
	expect.Must(0, os.WriteFile("turned.csv", []byte("B08,B02,B04\n8,2,4\n"), 0o600))
	for _, flags := range []string{"-ot UInt16", "-ot Byte -co PHOTOMETRIC=RGB"} {
		ofRaster := schemaOf(t, dataset.Options{}, writePixel(t, "a.tif", flags, []float32{2, 4, 8}, "B02", "B04", "B08"))
		expect.Equal(t, ofRaster.FeatureNames(), []string{"B02", "B04", "B08"})
		writePixel(t, "turned.tif", flags, []float32{8, 2, 4}, "b08", "B2", "B04")
		writePixel(t, "more.tif", "-ot UInt16", []float32{11, 8, 4, 3, 2}, "B11", "B08", "B04", "B03", "B02")
		writePixel(t, "other.tif", flags, []float32{2, 3, 8}, "B02", "B03", "B08")
		writePixel(t, "unnamed.tif", "-ot UInt16", []float32{2, 4, 8})
		for _, model := range []*nets.Schema{ofRaster, schemaOf(t, dataset.Options{}, "t.csv")} {
			for _, input := range []string{"turned.tif", "more.tif", "unnamed.tif", "turned.csv"} {
				expect.Equal(t, expect.Must(loadAll(t, dataset.Options{Model: model}, input)), []float32{2, 4, 8})
			}
			_, err := loadAll(t, dataset.Options{Model: model}, "other.tif")
			expect.Refused(t, err, `its bands ["B02" "B03" "B08"] would be taken for ["B02" "B04" "B08"]`)
			for _, o := range []dataset.Options{{Model: model, Bands: []int{1, 2, 3}}, {Model: model, Allow: []string{"band-names"}}} {
				expect.Equal(t, expect.Must(loadAll(t, o, "other.tif")), []float32{2, 3, 8})
			}
		}
		expect.Equal(t, expect.Must(loadAll(t, dataset.Options{}, "a.tif", "turned.tif")), []float32{2, 4, 8, 2, 4, 8})
	}
	colors := schemaOf(t, dataset.Options{}, writePixel(t, "rgb.tif", "-ot Byte -co PHOTOMETRIC=RGB", []float32{3, 2, 1}, "Blue", "Green", "Red"))
	expect.Equal(t, []any{colors.Bands, expect.Must(loadAll(t, dataset.Options{Model: colors}, "rgb.tif"))}, []any{[]int(nil), []float32{1, 2, 3}})
	_, err := loadAll(t, dataset.Options{Model: colors}, writePixel(t, "false.tif", "-ot Byte -co PHOTOMETRIC=RGB", []float32{3, 2, 1}, "nir", "red", "green"))
	expect.Refused(t, err, "would be taken for")
}

func TestBandsAreChosenByRangesAndNames(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	writePixel(t, "a.tif", "", []float32{1, 2, 3, 4, 5}, "blue", "green", "red, 665 nm", "NIR", "1610")
	for list, want := range map[string][]float32{"2-4": {2, 3, 4}, "nir, 2 - 1": {4, 2, 1}, "red, 665 nm": {3}, "1610,1": {5, 1}} {
		expect.Equal(t, expect.Must(loadAll(t, dataset.Options{BandNames: []string{list}}, "a.tif")), want)
	}
	for list, want := range map[string]string{"1-99999999999999999999": "there is no band", "swir": `no band "swir"; it has ["blue"`, "1-2,green": "band 2 is chosen twice", "0-2": "numbers from 1", "1,,2": "numbers from 1"} {
		_, err := loadAll(t, dataset.Options{BandNames: []string{list}}, "a.tif")
		expect.Refused(t, err, want)
	}
}

func TestOtherUnitsAreConverted(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	const before, since, undeclared = "-ot UInt16 -a_scale 0.0001 -a_offset 0", "-ot UInt16 -a_scale 0.0001 -a_offset -0.1", "-ot UInt16"
	for _, c := range []struct {
		model, scene string
		value, want  float32
	}{
		{before, since, 3500, 2500}, {since, before, 2500, 3500}, {before, "-ot Float32", 0.25, 2500}, {"-ot Float32", since, 3500, 0.25},
		{undeclared, "-ot UInt16 -a_offset -1000", 3500, 2500}, {before, undeclared, 2500, 2500}, {undeclared, since, 3500, -1}, {since, undeclared, 3500, -1},
	} {
		gdaltest.Write(t, "a.tif", 1, 1, []float32{1, 1}, c.model)
		gdaltest.Write(t, "b.tif", 2, 1, []float32{c.value, c.value, 7, 7}, c.scene)
		got, err := loadAll(t, dataset.Options{Model: schemaOf(t, dataset.Options{}, "a.tif"), NoData: []float64{7}}, "b.tif")
		if c.want < 0 {
			expect.Refused(t, err, "whether their counts start from the same zero")
		} else {
			expect.Equal(t, expect.Must(got, err), []float32{c.want, c.want})
		}
	}
}

func TestAnAlphaBandOfMeasurementsIsAFeature(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	const flags = "-ot Byte -co PHOTOMETRIC=RGB -co ALPHA=YES"
	infrared := []float32{1, 2, 3, 200, 1, 2, 3, 40, 1, 2, 3, 0}
	gdaltest.Write(t, "cutout.tif", 4, 1, []float32{1, 2, 3, 255, 4, 5, 6, 255, 7, 8, 9, 128, 1, 2, 3, 0}, flags)
	for _, place := range []string{" -co PROFILE=BASELINE --config GDAL_PAM_ENABLED NO", ""} {
		gdaltest.Write(t, "nir.tif", 3, 1, infrared, flags+place)
		for _, o := range []dataset.Options{{}, {AllBands: true}, {Model: schemaOf(t, dataset.Options{}, "nir.tif")}} {
			expect.Equal(t, expect.Must(loadAll(t, o, "nir.tif")), infrared)
		}
	}
	expect.Equal(t, expect.Must(loadAll(t, dataset.Options{Allow: []string{"alpha-band"}}, "nir.tif")), []float32{1, 2, 3, 1, 2, 3})
	expect.Equal(t, expect.Must(loadAll(t, dataset.Options{AllBands: true}, "cutout.tif")), []float32{1, 2, 3, 4, 5, 6, 7, 8, 9})
	_, err := loadAll(t, dataset.Options{Model: schemaOf(t, dataset.Options{}, "nir.tif")}, "cutout.tif")
	expect.Refused(t, err, "it has 3 bands, and the model has 4")
}

func TestBandFilesStackOnTheFinestGrid(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	const coarse = " -a_ullr 500000 5000000 500040 4999980"
	for _, date := range []string{"2021", "2022"} {
		gdaltest.Write(t, "S2_"+date+"_B11.tif", 2, 1, []float32{110, 0}, "-ot UInt16 -a_nodata 0"+coarse)
		gdaltest.Write(t, "S2_"+date+"_B02.tif", 4, 2, []float32{1, 2, 3, 4, 5, 6, 7, 8}, "-ot Byte")
	}
	model, want := schemaOf(t, dataset.Options{Stack: true}, "S2_2021_B11.tif", "S2_2021_B02.tif"), []float32{110, 1, 110, 2, 110, 5, 110, 6}
	expect.Equal(t, []any{model.Stacked, model.FeatureNames()}, []any{true, []string{"B11", "B02"}})
	expect.Equal(t, expect.Must(loadAll(t, dataset.Options{Model: model}, "S2_2022_B02.tif", "S2_2022_B11.tif")), want)
	gdaltest.Run(t, "gdalbuildvrt -q -separate -resolution highest all.vrt S2_2022_B11.tif S2_2022_B02.tif")
	expect.Equal(t, expect.Must(loadAll(t, dataset.Options{Model: model}, "all.vrt", "all.vrt")), append(want, want...))
	_, err := loadAll(t, dataset.Options{}, "S2_2021_B11.tif", "S2_2021_B02.tif")
	expect.Refused(t, err, "Options.Stack takes the inputs as the bands of one")

	gdaltest.Write(t, "half.tif", 1, 1, []float32{0.5}, "-a_ullr 500020 5000000 500040 4999980")
	gdaltest.Write(t, "south.tif", 1, 1, []float32{0.5}, "-a_srs EPSG:32733 -a_ullr 500020 15000000 500040 14999980")
	for _, half := range []string{"half.tif", "south.tif"} {
		expect.Equal(t, expect.Must(loadAll(t, dataset.Options{Stack: true}, "S2_2021_B02.tif", half)), []float32{3, 0.5, 4, 0.5, 7, 0.5, 8, 0.5})
	}
	for _, system := range []string{"32633", "32634"} {
		gdaltest.Write(t, "far.tif", 1, 1, []float32{1}, "-a_srs EPSG:"+system+" -a_ullr 600000 5000000 600020 4999980")
		_, err = loadAll(t, dataset.Options{Stack: true}, "S2_2021_B02.tif", "far.tif")
		expect.Refused(t, err, "far.tif: it lies wholly outside the scene")
	}
}
