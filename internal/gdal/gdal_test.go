package gdal

import (
	"fmt"
	"image"
	"image/color"
	"net"
	"os"
	"strings"
	"sync/atomic"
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

// listen counts the connections to a server of the test's own.
func listen(t *testing.T) (url string, connections *atomic.Int32) {
	listener := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	connections = new(atomic.Int32)
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			connections.Add(1)
			_ = connection.Close()
		}
	}()
	t.Setenv("no_proxy", "127.0.0.1")
	return "http://" + listener.Addr().String(), connections
}

func vrt(source string) string {
	return `<VRTDataset rasterXSize="4" rasterYSize="3"><VRTRasterBand dataType="Int16" band="1"><SimpleSource><SourceFilename relativeToVRT="1">` +
		source + `</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>`
}

func TestNothingReachesTheNetwork(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	url, connections := listen(t)
	save := func(name, text string) string {
		expect.Must(0, os.WriteFile(name, []byte(text), 0o600))
		return name
	}
	service := save("service.xml", `<GDAL_WMS><Service name="TMS"><ServerUrl>`+url+`/${z}/${x}/${y}.png</ServerUrl></Service><DataWindow><UpperLeftX>0</UpperLeftX>
		<UpperLeftY>1</UpperLeftY><LowerRightX>1</LowerRightX><LowerRightY>0</LowerRightY><TileLevel>1</TileLevel></DataWindow></GDAL_WMS>`)
	remote := []string{url + "/a.tif", "/vsicurl/" + url + "/a.tif", "/vsicurl_streaming/" + url + "/a.tif", "/vsicurl?url=" + url + "/a.tif", "/vsizip//vsicurl/" + url + "/a.zip/a.tif", "WMS:" + url}
	for _, source := range append(remote, `NETCDF:"`+url+`/a.nc":rain`) {
		_, err := Open(save("outer.vrt", vrt(save("inner.vrt", vrt(source)))))
		expect.Refused(t, err, "only local files are read")
	}
	for _, name := range append(remote, service) { // past the check of names, GDAL itself has no way out
		_, err := open(name)
		expect.Refused(t, err, "GDAL cannot open it")
	}
	linked := save("linked.geojson", fmt.Sprintf(`{"type":"FeatureCollection","crs":{"type":"link","properties":{"href":"%s/crs"}},"features":[%s]}`, url, gdaltest.Box(`"c":1`, 0, 0, 1, 1)))
	if p, err := OpenPolygons(linked, "c", &Place{Transform: [6]float64{0, 1, 0, 0, 0, -1}}, image.Pt(4, 3)); err == nil {
		p.Close()
	}
	expect.Equal(t, connections.Load(), 0)

	_, err := Open(save("gone.vrt", vrt("gone.tif")))
	expect.Refused(t, err, `it names "gone.tif", which is not a file here`)
	local, values := expect.Must(Open(save("local.vrt", vrt("a.tif")))), make([]int16, 2)
	defer local.Close()
	expect.Must(0, Read(local, image.Rect(1, 2, 3, 3), []int{0}, values))
	expect.Equal(t, values, []int16{21, 22})
}

func TestPolygonsLabelThePixelsWhoseCentresTheyHold(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	scene := expect.Must(Open("a.tif"))
	defer scene.Close()
	for name, flags := range map[string]string{"p.geojson": "-t_srs EPSG:4326", "p.gpkg": "-t_srs EPSG:3857", "p.shp": ""} {
		gdaltest.WriteBoxes(t, name, flags, gdaltest.Box(`"c":1.0`, 0.4, 0.4, 2.4, 1.6), gdaltest.Box(`"c":2.5`, 1.4, 1.4, 9, 2.4),
			gdaltest.Box(`"c":null`, 0, 0, 4, 3), gdaltest.Box(`"c":7`, 50, 50, 60, 60))
		p := expect.Must(OpenPolygons(name, "C", scene.Place(), image.Pt(4, 3)))
		classes, contested, err := p.Burn(image.Rect(0, 1, 4, 3))
		expect.Equal(t, []any{p.Classes, p.Count, p.Unlabelled, classes, contested, err}, []any{[]string{"1", "2.5"}, 3, 1, []int32{1, 2, 2, 2, 0, 0, 0, 0}, 1, nil})
		p.Close()
	}
}
