package dataset_test

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func counting(x, y, band int) float32 { return float32(1 + x + 5*y + 40*band) }

func TestEveryLayoutAndTypeKeepsItsValues(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	for name, c := range map[string]struct {
		bands  int
		offset float32
		flags  string
	}{
		"signed.tif":  {1, -3000, "-ot Int16 -co COMPRESS=ZSTD"},
		"counts.tif":  {1, 900, "-ot UInt16"},
		"planes.TIF":  {3, 0, "-of GTiff -ot Byte -co PROFILE=BASELINE -co INTERLEAVE=BAND -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16"},
		"nir.tif":     {4, 0, "-ot Byte -colorinterp red,green,blue,undefined"},
		"big.tif":     {9, 0.25, "-ot Float64 -co BIGTIFF=YES"},
		"envi.img":    {2, 0, "-of ENVI -ot Int32"},
		"wrapped.vrt": {2, -0.5, "-of VRT"},
	} {
		values := gdaltest.Values(20, 18, c.bands, func(x, y, band int) float32 { return counting(x, y, band) + c.offset })
		gdaltest.Write(t, name, 20, 18, values, c.flags)
		data, _ := loadFile(t, name, dataset.Options{})
		expect.Within(t, 0, data.Values, values...)
	}
	data, _ := loadFile(t, "big.tif", dataset.Options{Bands: []int{9, 2}})
	expect.Equal(t, []any{data.Row(1), data.Schema.Bands, data.Schema.BandCount, data.Scale}, []any{[]float32{322.25, 42.25}, []int{9, 2}, 9, nets.Scale{}})
	_, _, err := dataset.Load(t.Context(), []string{"nir.tif"}, dataset.Options{Model: &nets.Schema{Pattern: nets.Pixel, Bands: []int{2}, BandCount: 9, Means: []float32{0}}})
	expect.Refused(t, err, "it has 4 bands, and the model has 1 features from a raster of 9")

	for _, name := range []string{"big.tif", "envi.img"} {
		expect.Must(0, os.Truncate(name, 2000))
		_, _, err := dataset.Load(t.Context(), []string{name}, dataset.Options{})
		expect.Refused(t, err, "cut short")
	}
}

func TestNoDataInAnyBandLeavesThePixelOut(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	for flags, c := range map[string]struct{ values, want []float32 }{
		"-a_nodata -9999.9":                                {[]float32{1, -9999.9, nan, 2, 3, 4, -3.4e38, 5, 7, 6}, []float32{3, 4}},
		"-ot Int16 -colorinterp gray,alpha":                {[]float32{-1, 255, 2, 0, 3, 9, 7, 255, 5, 0}, []float32{-1, 3}},
		"-ot Int16 -b 1 -mask 2":                           {[]float32{-1, 255, 2, 0, 3, 255, 7, 255, 5, 0}, []float32{-1, 3}},
		"-ot Byte -colorinterp gray,undefined -a_nodata 0": {[]float32{1, 0, 0, 2, 3, 4, 5, 6, 7, 8}, []float32{3, 4, 5, 6}},
	} {
		gdaltest.Write(t, "a.tif", 5, 1, c.values, flags)
		data, _ := loadFile(t, "a.tif", dataset.Options{NoData: []float64{7}})
		expect.Within(t, 0, data.Values, c.want...)
	}
}

func TestWindowsPassOverNoData(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 3, 1, []float32{1000, 0, 3000}, "-ot UInt16 -a_nodata 0")
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		// Each of the first window's 7 rows is 1000 four times, a gap, and 3000 twice.
		data, _ := loadFile(t, "a.tif", dataset.Options{Pattern: nets.Window, Device: device})
		deviation := float32(2000 * math.Sqrt(2.0/9*42/41))
		expect.Within(t, 1e-3, data.Values, 5000.0/3, deviation, 1000, 7000.0/3, deviation, 3000)
	})
}

func TestASampleKeepsRareClassesWhole(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 200, 100, gdaltest.Values(200, 100, 1, func(x, y, _ int) float32 { return float32(200*y + x) }), "")
	gdaltest.Write(t, "labels.tif", 200, 100, gdaltest.Values(200, 100, 1, func(x, _, _ int) float32 { return float32(min(1, x) + min(1, x/100)) }), "-ot Byte -a_nodata 1")
	data, report := loadFile(t, "a.tif", dataset.Options{Masks: []string{"labels.tif"}, LabelledOnly: true, Sample: 1000})
	counts, rowSum := map[string]int{}, 0
	for i, label := range data.Labels {
		counts[label]++
		rowSum += int(data.Values[i]) / 200
		expect.Equal(t, label, map[bool]string{true: "0", false: "2"}[int(data.Values[i])%200 == 0])
	}
	expect.Equal(t, []any{report.Labelled, counts["0"], len(counts)}, []any{map[string]int{"0": 100, "2": 10_000}, 100, 2})
	if meanRow := rowSum / data.Rows; data.Rows < 800 || data.Rows > 1000 || meanRow < 45 || meanRow > 54 {
		t.Errorf("%d pixels, whose mean row is %d", data.Rows, meanRow)
	}
}

func TestPicturesThatGoRefusesOrMisreads(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	folder := "../../testdata/pictures/"
	for _, name := range []string{"stripes-rle8.bmp", "stripes-565.bmp", "stripes-fax.tif", "stripes-fill-order-2.tif", "stripes-no-tables.jpg", "stripes-turned.webp", "stripes-pages.tif"} {
		data, _ := loadFile(t, folder+name, dataset.Options{Allow: []string{"other-pages"}})
		expect.Within(t, 2, data.Values, gdaltest.Values(16, 8, 3, func(x, _, _ int) float32 { return float32(255 * (x / 8)) })...)
	}
	refused(t, string(expect.Must(os.ReadFile(folder+"stripes-pages.tif"))), dataset.Options{}, "it has 2 pages, and only the first would be read")

	file := encoded(&image.Gray{Pix: []byte{10, 20}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)})
	chunk := []byte("eXIfMM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x03\x00\x00\x00\x00\x00\x00") // upside down
	chunk = slices.Concat([]byte{0, 0, 0, byte(len(chunk) - 4)}, chunk, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk)))
	data, _ := load(t, file[:33]+string(chunk)+file[33:], dataset.Options{AllBands: true})
	expect.Equal(t, data.Values, []float32{20, 10})
}

func TestAWholePictureLiesOnWhite(t *testing.T) {
	data, _ := load(t, strip(color.Transparent, color.NRGBA{A: 51}, black), dataset.Options{Pattern: nets.Image})
	expect.Equal(t, data.Values, []float32{255, 204, 0})
}

// No float32 equals -9999.9, so such a pixel holds the nearest one, and keeps it when the raster is widened to float64.
func TestANoDataValueAlsoMatchesItsFloat32(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	for flags, noData := range map[string][]float64{
		"-ot Float32": {-9999.9},
		"-ot Float64": {-9999.9},
	} {
		gdaltest.Write(t, "a.tif", 3, 1, []float32{1, -9999.9, -9999.899}, flags)
		data, _ := loadFile(t, "a.tif", dataset.Options{NoData: noData})
		expect.Equal(t, data.Values, []float32{1, -9999.899})
	}
}

func TestReadImageRoundsTo8BitsAndTurnsAPhotograph(t *testing.T) {
	deep := image.NewNRGBA64(image.Rect(0, 0, 2, 1))
	deep.SetNRGBA64(0, 0, color.NRGBA64{R: 0xffff, G: 10*257 + 129, B: 10*257 + 128, A: 0xffff})
	m := expect.Must(dataset.ReadImage("-", strings.NewReader(encoded(deep))))
	expect.Equal(t, []any{m.Rect, m.Pix}, []any{deep.Rect, []uint8{255, 11, 10, 255, 0, 0, 0, 0}})

	const folder = "../../testdata/pictures/"
	upright, turned := expect.Must(dataset.ReadImage(folder+"patches.png", nil)), expect.Must(dataset.ReadImage(folder+"patches-exif6.jpg", nil))
	expect.Equal(t, turned.Rect, upright.Rect)
	expect.Equal(t, dataset.ImagePixels(folder+"patches-exif6.jpg"), upright.Rect.Dx()*upright.Rect.Dy())
	got, want := turned.NRGBAAt(2, 2), upright.NRGBAAt(2, 2)
	expect.Within(t, 8, []float32{float32(got.R), float32(got.G), float32(got.B)}, float32(want.R), float32(want.G), float32(want.B))

	_, err := dataset.ReadImage("-", strings.NewReader("1,2\n"))
	expect.Refused(t, err, "standard input: it is not a picture")
	_, err = dataset.ReadImage("absent.png", nil)
	expect.Refused(t, err, "absent.png: ")
}

func TestNoDataIsWhatGDALMasks(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	values := []float32{-9999.9, 1, -9999.899, 2, -9999.8, 3, 0, 0, 0, 4, 5, 0, -9999, 6}
	gdaltest.Write(t, "plain.tif", 7, 1, values, "")
	source := func(band string) string {
		return `<SimpleSource><SourceFilename relativeToVRT="1">plain.tif</SourceFilename><SourceBand>` + band + `</SourceBand></SimpleSource>`
	}
	expect.Must(0, os.WriteFile("own.vrt", []byte(`<VRTDataset rasterXSize="7" rasterYSize="1"><VRTRasterBand dataType="Float32" band="1">`+source("1")+`</VRTRasterBand>`+
		`<VRTRasterBand dataType="Float32" band="2">`+source("2")+`<MaskBand><VRTRasterBand dataType="Byte">`+source("2")+`</VRTRasterBand></MaskBand></VRTRasterBand></VRTDataset>`), 0o600))
	gdaltest.Write(t, "narrow.tif", 7, 1, values, "-a_nodata -9999.9")
	gdaltest.Write(t, "wide.tif", 7, 1, values, "-ot Float64 -a_nodata -9999.9")
	gdaltest.Write(t, "together.tif", 7, 1, values, "")
	expect.Must(0, os.WriteFile("together.tif.aux.xml", []byte(`<PAMDataset><Metadata><MDI key="NODATA_VALUES">0 0</MDI></Metadata></PAMDataset>`), 0o600))
	gdaltest.Write(t, "picture.tif", 7, 1, values, "-ot Byte -b 2 -mask 2 -co PROFILE=BASELINE --config GDAL_PAM_ENABLED NO --config GDAL_TIFF_INTERNAL_MASK YES")
	for name, masks := range map[string]string{"own.vrt": "-b mask,2", "narrow.tif": "-b mask,1", "wide.tif": "-b mask,1", "together.tif": "-b mask,1", "picture.tif": "-b mask,1"} {
		gdaltest.Run(t, "gdal_translate -q -ot Byte -a_nodata none "+masks+" "+name+" mask.tif")
		var want []bool
		for _, valid := range gdaltest.Read(t, "mask.tif") {
			want = append(want, valid == 0)
		}
		reader := expect.Must(dataset.Open([]string{name}, dataset.Options{Allow: []string{"fill-codes"}}))
		if got := expect.Must(reader.Next(t.Context())).Absent; !slices.Equal(got, want) || !slices.Contains(want, true) {
			t.Errorf("%s: the absent pixels are %v, and GDAL's %v", name, got, want)
		}
		expect.Must(0, reader.Close())
	}
}

func TestRegionsTakePixelsOut(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 6, 1, []float32{1, 2, 3, 4, 5, 6}, "")
	gdaltest.Write(t, "q=1.tif", 6, 1, []float32{0, 3, 9, 255, 0, 1}, "-ot Byte -a_nodata 255")
	gdaltest.Write(t, "coarse.tif", 2, 1, []float32{8, 4}, "-ot Byte -a_ullr 500000 5000000 500040 4999980")
	gdaltest.Write(t, "fine.tif", 12, 1, []float32{0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1}, "-ot Byte -a_ullr 500000 5000000 500060 4999990")
	gdaltest.WriteBoxes(t, "p.gpkg", "-t_srs EPSG:4326", gdaltest.Box("", 1, 0, 3, 1))
	gdaltest.WriteBoxes(t, "far.shp", "", gdaltest.Box("", 50, 50, 60, 60))
	for text, inside := range map[string][]float32{
		"q=1.tif": {2, 3, 6}, "q=1.tif=3, 9": {2, 3}, "q=1.tif=255,0": {1, 4, 5}, "coarse.tif=4": {3, 4}, "coarse.tif": {1, 2, 3, 4}, "fine.tif": {2, 6}, "p.gpkg": {2, 3},
	} {
		region := expect.Must(dataset.ParseRegion(text))
		expect.Equal(t, expect.Must(loadAll(t, dataset.Options{Within: region}, "a.tif")), inside)
		outside := slices.DeleteFunc([]float32{1, 2, 3, 4, 5, 6}, func(v float32) bool { return slices.Contains(inside, v) })
		expect.Equal(t, expect.Must(loadAll(t, dataset.Options{Exclude: []dataset.Region{region}}, "a.tif")), outside)
	}
	_, err := loadAll(t, dataset.Options{Exclude: []dataset.Region{{Path: "far.shp"}}}, "a.tif")
	expect.Refused(t, err, "far.shp: it lies wholly outside the scene")

	// A window passes over the pixels that are out, as over any without data.
	cpu := expect.Must(nets.Open("cpu"))
	defer cpu.Close()
	windows := expect.Must(loadAll(t, dataset.Options{Within: dataset.Region{Path: "p.gpkg"}, Pattern: nets.Window, Device: cpu}, "a.tif"))
	expect.Equal(t, []float32{windows[0], windows[3]}, []float32{2.5, 2.5})
}
