package gdal

import (
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
)

func enter(t *testing.T) {
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 4, 3, gdaltest.Values(4, 3, 1, func(x, y, _ int) float32 { return float32(10*y + x) }), "-ot Int16")
}

func TestAGeoTIFFTakesWindowsInAnyOrder(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	source := expect.Must(Open("a.tif"))
	defer source.Close()
	const width, height = 600, 300
	at := func(x, y, _ int) float32 { return float32((x*7 + y*13) % 400) }
	g := expect.Must(Create[uint16]("map.tif", Layout{
		Size: image.Pt(width, height), Place: source.Place(), Bands: []string{"class"}, NoData: 65535,
		Classes: []Class{{311, "forêt & <bois>", color.NRGBA{R: 1, G: 2, B: 3}}},
	}))
	for _, window := range []image.Rectangle{image.Rect(100, 77, width, height), image.Rect(0, 0, width, 77), image.Rect(0, 77, 100, height)} {
		var pixels []uint16
		for _, v := range gdaltest.Values(window.Dx(), window.Dy(), 1, func(x, y, _ int) float32 { return at(window.Min.X+x, window.Min.Y+y, 0) }) {
			pixels = append(pixels, uint16(v))
		}
		expect.Must(0, g.Write(window, pixels))
	}
	expect.Must(0, g.Close())
	expect.Within(t, 0, gdaltest.Read(t, "map.tif"), gdaltest.Values(width, height, 1, at)...)
	info := gdaltest.Run(t, "gdalinfo map.tif")
	for _, want := range []string{"UTM zone 33N", "Origin = (500000.0", "Block=256x256", "DEFLATE", "NoData Value=65535", "311: 1,2,3,255", "311: forêt & <bois>", "<F>311</F>"} {
		if !strings.Contains(info, want) {
			t.Errorf("gdalinfo does not say %q", want)
		}
	}
}

func TestControlPointsAreKept(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	gdaltest.Run(t, "gdal_translate -q -a_srs EPSG:4326 -gcp 0 0 15 45 -gcp 4 0 16 45 -gcp 0 3 15 44 a.tif radar.tif")
	source := expect.Must(Open("radar.tif"))
	defer source.Close()
	g := expect.Must(Create[uint8]("map.tif", Layout{Size: image.Pt(4, 3), Place: source.Place(), Bands: []string{"class"}}))
	expect.Must(0, g.Write(image.Rect(0, 0, 4, 3), make([]uint8, 12)))
	expect.Must(0, g.Close())
	if info := gdaltest.Run(t, "gdalinfo map.tif"); !strings.Contains(info, "(4,0) -> (16,45,0)") || !strings.Contains(info, "WGS 84") {
		t.Error(info)
	}
}

func TestPolygonsLabelThePixelsWhoseCentresTheyHold(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	scene := expect.Must(Open("a.tif"))
	defer scene.Close()
	for name, flags := range map[string]string{"p.geojson": "-t_srs EPSG:4326", "p.gpkg": "-t_srs EPSG:3857", "p.shp": ""} {
		gdaltest.WriteBoxes(t, name, flags, gdaltest.Box(`"c":1.0`, 0.4, 0.4, 2.4, 1.6), gdaltest.Box(`"c":2.5`, 1.4, 1.4, 9, 2.4),
			gdaltest.Box(`"c":null`, 0, 0, 4, 3), gdaltest.Box(`"c":7`, 50, 50, 60, 60))
		p := expect.Must(OpenPolygons(name, "C", scene.Grid()))
		shapes, contested, err := p.Burn(image.Rect(0, 1, 4, 3))
		expect.Equal(t, []any{p.Classes, p.Count, p.Unlabelled, shapes, contested, err}, []any{[]string{"1", "2.5"}, 3, 1, []int32{1, 2, 2, 2, 0, 0, 0, 0}, 1, nil})
		p.Close()
	}
}
