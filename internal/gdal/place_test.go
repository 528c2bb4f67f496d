package gdal

import (
	"image"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
)

func gridOf(name string) Grid {
	d := expect.Must(Open(name))
	defer d.Close()
	return d.Grid()
}

func TestAGridIsTheSameInAnyWording(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	shifted := save("shifted.prj", `PROJCS["unnamed",GEOGCS["Bessel",DATUM["Deutsches_Hauptdreiecksnetz",SPHEROID["Bessel 1841",6377397.155,299.1528128],TOWGS84[500,100,400,0,0,0,0]],`+
		`PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",9],PARAMETER["false_easting",500000],UNIT["metre",1]]`)
	for _, system := range []string{"EPSG:4326 -a_ullr 15 45 15.004 44.997", "EPSG:3035", "EPSG:2193", "EPSG:32633", "EPSG:2264 -a_ullr 2000000 700000 2000400 699700", shifted} {
		gdaltest.Run(t, "gdal_translate -q -a_srs "+system+" a.tif scene.tif")
		for _, mask := range []string{"-of AAIGrid scene.tif m.asc", "-of HFA scene.tif m.img", "-of ENVI scene.tif m.bil"} {
			gdaltest.Run(t, "gdal_translate -q "+mask)
			if !gridOf("scene.tif").Equal(gridOf(mask[len(mask)-5:])) {
				t.Errorf("%s differs after %s", system, mask)
			}
		}
	}
	for _, other := range []string{"-a_srs EPSG:32634", "-a_srs EPSG:23033", "-a_ullr 500001 5000000 500041 4999970"} {
		gdaltest.Run(t, "gdal_translate -q "+other+" a.tif other.tif")
		if gridOf("a.tif").Equal(gridOf("other.tif")) {
			t.Errorf("%s is taken for the same grid", other)
		}
	}
}

func TestShapesWestOfGreenwichLieOnAGridFrom0To360(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	enter(t)
	box := func(west, east string) string {
		return `{"type":"Feature","properties":{"c":1},"geometry":{"type":"Polygon","coordinates":[[[` + west + `,0],[` + east + `,0],[` + east + `,30],[` + west + `,30],[` + west + `,0]]]}}`
	}
	save("p.geojson", `{"type":"FeatureCollection","features":[`+box("-140", "-130")+","+box("-50", "50")+"]}")
	gdaltest.Run(t, "gdal_translate -q -a_srs EPSG:4326 -a_ullr 0 90 360 -60 a.tif world.tif")
	for _, grid := range []Grid{gridOf("world.tif"), {&Place{Transform: gridOf("world.tif").Transform}, image.Pt(4, 3)}} {
		p := expect.Must(OpenPolygons("p.geojson", "c", grid))
		burnt, _, err := p.Burn(image.Rect(0, 1, 4, 2))
		var features []int
		for _, number := range burnt {
			features = append(features, -1)
			if number > 0 {
				features[len(features)-1] = p.Shapes[number-1].Feature
			}
		}
		expect.Equal(t, []any{features, err}, []any{[]int{1, -1, 0, 1}, nil})
		p.Close()
	}
}
