// Command scene writes a made-up satellite scene, for docs/rasters.md and `make bench`: scene.tif, with 7 bands
// of reflectance × 10,000 and a corner without data, and the polygons areas.geojson and check.geojson.
//
//	go run ./tools/scene FOLDER [SIDE]
package main

import (
	"errors"
	"fmt"
	"image"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/gdal"
)

const (
	west, north, pixelMetres = 500_000, 5_000_000, 30
	noData                   = -9999
	utm33                    = `PROJCS["WGS 84 / UTM zone 33N",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],` +
		`UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",15],` +
		`PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],PARAMETER["false_northing",0],UNIT["metre",1],AUTHORITY["EPSG","32633"]]`
)

const water, forest, crops, bare, town = 0, 1, 2, 3, 4

var (
	bands  = []string{"coastal", "blue", "green", "red", "near infrared", "short-wave infrared 1", "short-wave infrared 2"}
	covers = []struct {
		name     string
		spectrum [7]float64
	}{
		water:  {"water", [7]float64{520, 560, 610, 420, 260, 160, 120}},
		forest: {"forest", [7]float64{280, 320, 540, 360, 2900, 1350, 600}},
		crops:  {"crops", [7]float64{380, 470, 860, 640, 3700, 1950, 1000}},
		bare:   {"bare", [7]float64{850, 1000, 1400, 1750, 2500, 3200, 2600}},
		town:   {"town", [7]float64{1150, 1250, 1400, 1520, 2000, 2300, 2100}},
	}
)

// random is from 0 to 1, and fixed for a cell of a grid.
func random(x, y, seed int) float64 {
	var source rand.PCG
	source.Seed(uint64(x)<<32^uint64(y), uint64(seed)*0x9e3779b97f4a7c15)
	return float64(source.Uint64()>>11) / (1 << 53)
}

// hills is value noise in three octaves, from about 0 to 1.
func hills(x, y, seed int) (height float64) {
	for octave, weight := range []float64{0.62, 0.27, 0.11} {
		cell := 130 >> (2 * octave)
		ease := func(v int) float64 { return (1 - math.Cos(math.Pi*float64(v%cell)/float64(cell))) / 2 }
		at := func(right, down int) float64 { return random(x/cell+right, y/cell+down, 3*seed+octave) }
		u, v := ease(x), ease(y)
		height += weight * ((at(0, 0)*(1-u)+at(1, 0)*u)*(1-v) + (at(0, 1)*(1-u)+at(1, 1)*u)*v)
	}
	return height
}

// coverAt puts water in the lowland, forest on the heights, and towns and fields between.
func coverAt(x, y int) int {
	switch height := hills(x, y, 1); {
	case height < 0.33:
		return water
	case height > 0.58:
		return forest
	case hills(x, y, 2) > 0.66:
		return town
	case random((4*x+y)/90, (4*y-x+1<<20)/60, 20) < 0.35:
		return bare
	}
	return crops
}

func writeScene(path string, side int) error {
	file, err := gdal.Create[int16](path, gdal.Layout{
		Size: image.Pt(side, side), Bands: bands, NoData: noData,
		Place: &gdal.Place{System: utm33, Transform: [6]float64{west, pixelMetres, 0, north, 0, -pixelMetres}},
	})
	if err != nil {
		return err
	}
	noise, row := rand.New(rand.NewPCG(1, 2)), make([]int16, side*len(bands))
	for y := 0; y < side && err == nil; y++ {
		for x := range side {
			spectrum, light := &covers[coverAt(x, y)].spectrum, 1+0.12*noise.NormFloat64()
			for band, v := range spectrum {
				row[x*len(bands)+band] = int16(max(1, v*light+150*noise.NormFloat64()))
				if 5*x+y < side/2 {
					row[x*len(bands)+band] = noData
				}
			}
		}
		err = file.Write(image.Rect(0, y, side, y+1), row)
	}
	return errors.Join(err, file.Close())
}

// polygons has 8 squares of each cover.
func polygons(side int, seed uint64) []byte {
	const size, each = 6, 8
	var features []string
	places, counts := rand.New(rand.NewPCG(seed, 3)), make([]int, len(covers))
	for try := 0; try < 100_000 && len(features) < each*len(covers); try++ {
		x, y := places.IntN(side-size), places.IntN(side-size)
		cover, pure := coverAt(x, y), true
		for i := 0; i < size*size && pure; i++ {
			pure = counts[cover] < each && coverAt(x+i%size, y+i/size) == cover
		}
		if pure {
			counts[cover]++
			features = append(features, fmt.Sprintf(`{"type":"Feature","properties":{"class":%q},"geometry":{"type":"Polygon","coordinates":[[[%d,%d],[%d,%[3]d],[%[4]d,%[5]d],[%[2]d,%[5]d],[%[2]d,%[3]d]]]}}`,
				covers[cover].name, west+pixelMetres*x, north-pixelMetres*y, west+pixelMetres*(x+size), north-pixelMetres*(y+size)))
		}
	}
	return []byte(`{"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"EPSG:32633"}},"features":[` + "\n" + strings.Join(features, ",\n") + "]}\n")
}

func main() {
	arguments := slices.Concat(os.Args[1:], []string{"500"})
	side, err := strconv.Atoi(arguments[min(1, len(arguments)-1)])
	if len(os.Args) < 2 || len(os.Args) > 3 || err != nil || side < 100 {
		log.Fatal("usage: scene FOLDER [SIDE, from 100]")
	}
	in := func(name string) string { return filepath.Join(arguments[0], name) }
	if err := errors.Join(os.MkdirAll(arguments[0], 0o755), writeScene(in("scene.tif"), side),
		os.WriteFile(in("areas.geojson"), polygons(side, 1), 0o644), os.WriteFile(in("check.geojson"), polygons(side, 2), 0o644)); err != nil {
		log.Fatal(err)
	}
}
