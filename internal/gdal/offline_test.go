package gdal

import (
	"fmt"
	"image"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
)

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

func save(name, text string) string {
	expect.Must(0, os.WriteFile(name, []byte(text), 0o600))
	return name
}

func mapService(url string) string {
	return `<GDAL_WMS><Service name="TMS"><ServerUrl>` + url + `/${z}/${x}/${y}.png</ServerUrl></Service><DataWindow><UpperLeftX>0</UpperLeftX>
		<UpperLeftY>1</UpperLeftY><LowerRightX>1</LowerRightX><LowerRightY>0</LowerRightY><TileLevel>1</TileLevel></DataWindow></GDAL_WMS>`
}

// geolocated is a warped VRT that takes each pixel's place from two other rasters.
func geolocated(key, places string) string {
	return fmt.Sprintf(`<VRTDataset rasterXSize="4" rasterYSize="3" subClass="VRTWarpedDataset"><VRTRasterBand dataType="Int16" band="1" subClass="VRTWarpedRasterBand"/>
		<GDALWarpOptions><SourceDataset relativeToVRT="1">a.tif</SourceDataset><Transformer><GeoLocTransformer><Metadata>
		<MDI %[1]s="X_DATASET">%[2]s</MDI><MDI key="X_BAND">1</MDI><MDI %[1]s="Y_DATASET">%[2]s</MDI><MDI key="Y_BAND">1</MDI>
		<MDI key="PIXEL_OFFSET">0</MDI><MDI key="LINE_OFFSET">0</MDI><MDI key="PIXEL_STEP">1</MDI><MDI key="LINE_STEP">1</MDI>
		</Metadata></GeoLocTransformer></Transformer><BandList><BandMapping src="1" dst="1"/></BandList></GDALWarpOptions></VRTDataset>`, key, places)
}

func remoteNames(url string) []string {
	return []string{url + "/a.tif", "/vsicurl/" + url + "/a.tif", "/vsicurl_streaming/" + url + "/a.tif", "/vsicurl?url=" + url + "/a.tif",
		"/vsizip//vsicurl/" + url + "/a.zip/a.tif", "WMS:" + url, `NETCDF:"` + url + `/a.nc":rain`}
}

func TestNothingReachesTheNetwork(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	url, connections := listen(t)
	netCDF := `NETCDF:"` + url + `/a.nc":rain`
	files := []string{
		save("geolocated.vrt", geolocated("key", netCDF)), save("unkeyed.vrt", geolocated("name", netCDF)),
		save("future.vrt", strings.Replace(vrt("a.tif"), "<SimpleSource>", "<SimpleSource><Lookup>"+netCDF+"</Lookup>", 1)),
		save("served.vrt", vrt(save("service.xml", mapService(url)))),
	}
	for i, source := range remoteNames(url) {
		files = append(files, save(fmt.Sprint(i, ".vrt"), vrt(save(fmt.Sprint("inner", i, ".vrt"), vrt(source)))))
	}
	gdaltest.Run(t, "gdal_translate -q a.tif overviewed.tif")
	save("overviewed.tif.aux.xml", `<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">`+netCDF+`</MDI></Metadata></PAMDataset>`)
	gdaltest.Zip(t, "masked.zip", "a.tif", save("a.tif.msk", vrt(netCDF)))
	expect.Must(0, os.Remove("a.tif.msk"))
	gdaltest.Zip(t, "disguised.zip", save("b.tif", vrt(netCDF)))
	files = append(files, "overviewed.tif", save("over.vrt", vrt("overviewed.tif")), "masked.zip", "disguised.zip", save("zipped.vrt", vrt("/vsizip/disguised.zip/b.tif")))
	for _, file := range files {
		_, err := Open(file)
		expect.Refused(t, err, "only local files are read")
	}
	_, err := Open("service.xml")
	expect.Refused(t, err, "GDAL cannot open it")
	linked := save("linked.geojson", fmt.Sprintf(`{"type":"FeatureCollection","crs":{"type":"link","properties":{"href":"%s/crs"}},"features":[%s]}`, url, gdaltest.Box(`"c":1`, 0, 0, 1, 1)))
	if p, err := OpenPolygons(linked, "c", Grid{Size: image.Pt(4, 3)}); err == nil {
		p.Close()
	}
	expect.Equal(t, connections.Load(), 0)
}

func TestLocalSourcesAreRead(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	_, err := Open(save("gone.vrt", vrt("gone.tif")))
	expect.Refused(t, err, `it names "gone.tif", which is not a file here`)
	gdaltest.Zip(t, "a.zip", "a.tif", save("notes.txt", "1 2 3\n4 5 6\n"))
	cited := strings.Replace(vrt("a.tif"), "<VRTRasterBand", `<Metadata><MDI key="references">https://example.org/scene</MDI></Metadata>
		<Metadata domain="GEOLOCATION"><MDI key="X_DATASET">NETCDF:"moved.nc":lon</MDI></Metadata><VRTRasterBand`, 1)
	for _, file := range []string{save("cited.vrt", cited), "a.zip", save("zipped.vrt", strings.Replace(vrt("/vsizip/a.zip/a.tif"), `"1">/vsi`, `"0">/vsi`, 1))} {
		local, values := expect.Must(Open(file)), make([]int16, 2)
		expect.Must(0, Read(local, image.Rect(1, 2, 3, 3), []int{0}, values))
		expect.Equal(t, values, []int16{21, 22})
		local.Close()
	}
	gdaltest.Run(t, "gdal_translate -q a.tif b.tif")
	gdaltest.Zip(t, "two.zip", "a.tif", "b.tif")
	_, err = Open("two.zip")
	expect.Refused(t, err, `it holds 2 rasters, such as "a.tif" and "b.tif"`)
}

// The test's own thread stands for a host program.
func TestAHostKeepsItsGDAL(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	expect.Must(Open("a.tif")).Close()
	expect.Equal(t, []any{c.GDALGetDriverByName("CSV") != 0, c.GDALGetDriverByName("WMS") != 0, os.Getenv("all_proxy") == noProxy}, []any{true, true, false})
	for key := range settings {
		expect.Equal(t, c.CPLGetConfigOption(key, "unset"), "unset")
	}
	url, connections := listen(t)
	c.GDALOpenEx("/vsicurl/"+url+"/a.tif", rasterFlag, 0, 0, 0)
	if connections.Load() == 0 {
		t.Error("the host's own request was not made")
	}
}

// It runs itself again, since GDAL is loaded once.
func TestAProcessOfOurOwnHasNoWayOut(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	url, isChild := os.LookupEnv("VKANN_TEST_SERVER")
	if !isChild {
		url, connections := listen(t)
		child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "VKANN_TEST_SERVER="+url)
		if printed, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, printed)
		}
		expect.Equal(t, connections.Load(), 0)
		return
	}
	OwnProcess()
	enter(t)
	expect.Must(0, Load())
	for _, name := range append(remoteNames(url), save("service.xml", mapService(url))) { // past every check of ours
		expect.Equal(t, c.GDALOpenEx(name, rasterFlag, 0, 0, 0), 0)
	}
	c.GDALOpenEx(save("geolocated.vrt", geolocated("key", `NETCDF:"`+url+`/a.nc":rain`)), rasterFlag, 0, 0, 0)
}
