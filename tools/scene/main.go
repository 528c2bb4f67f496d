// Command scene writes a made-up satellite scene of reflectance × 10,000, with a corner without data, and the training polygons areas.geojson.
// For docs/rasters.md it comes as scenes are handed out: B1.tif to B7.tif, of which the last two are coarser, and clouds.tif. With
// those go the reference points.geojson and legend.csv. With a SIDE, for `make bench`, it is the one file scene.tif.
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

const legend = "label,code,color\nwater,11,#3b7dd8\ntown,21,#d6403a\nbare,31,#c4a98a\nforest,41,#1e7a3c\ncrops,82,#f0cf4a\n"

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

// writeRaster has fill give each pixel its bands, row after row.
func writeRaster(path string, side, metres int, names []string, fill func(x, y int, pixel []int16)) error {
	file, err := gdal.Create[int16](path, gdal.Layout{
		Size: image.Pt(side, side), Bands: names, NoData: noData,
		Place: &gdal.Place{System: utm33, Transform: [6]float64{west, float64(metres), 0, north, 0, -float64(metres)}},
	})
	if err != nil {
		return err
	}
	row := make([]int16, side*len(names))
	for y := 0; y < side && err == nil; y++ {
		for x := range side {
			fill(x, y, row[x*len(names):][:len(names)])
		}
		err = file.Write(image.Rect(0, y, side, y+1), row)
	}
	return errors.Join(err, file.Close())
}

// sensor gives each pixel's bands in turn, with noise.
func sensor(side int) func(x, y int, pixel []int16) {
	noise := rand.New(rand.NewPCG(1, 2))
	return func(x, y int, pixel []int16) {
		spectrum, light := &covers[coverAt(x, y)].spectrum, 1+0.12*noise.NormFloat64()
		for band, v := range spectrum {
			pixel[band] = int16(max(1, v*light+150*noise.NormFloat64()))
			if 5*x+y < side/2 {
				pixel[band] = noData
			}
		}
	}
}

func writeBandFiles(folder string, side int) error {
	const fineBands, cloudTop = 5, 6000
	cloudy := func(x, y int) bool { return hills(x/2*2, y/2*2, 5) > 0.76 }
	all, measure := make([]int16, side*side*len(bands)), sensor(side)
	for i := range side * side {
		measure(i%side, i/side, all[i*len(bands):])
	}
	err := writeRaster(filepath.Join(folder, "clouds.tif"), side/2, 2*pixelMetres, []string{"cloud"}, func(x, y int, pixel []int16) {
		pixel[0] = map[bool]int16{true: 1}[cloudy(2*x, 2*y)]
	})
	for band := 0; band < len(bands) && err == nil; band++ {
		step := 1 + band/fineBands
		err = writeRaster(filepath.Join(folder, fmt.Sprintf("B%d.tif", band+1)), side/step, step*pixelMetres, bands[band:band+1], func(x, y int, pixel []int16) {
			pixel[0] = all[step*(y*side+x)*len(bands)+band]
			if pixel[0] != noData && cloudy(step*x, step*y) {
				pixel[0] += cloudTop
			}
		})
	}
	return err
}

// polygons has 8 squares of each cover.
func polygons(side int) []byte {
	const size, each = 6, 8
	var features []string
	places, counts := rand.New(rand.NewPCG(1, 3)), make([]int, len(covers))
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
	return collection(features)
}

// points are drawn at random from the whole scene.
func points(side int) []byte {
	const count = 600
	var features []string
	for places := rand.New(rand.NewPCG(2, 3)); len(features) < count; {
		x, y := places.IntN(side), places.IntN(side)
		features = append(features, fmt.Sprintf(`{"type":"Feature","properties":{"class":%q},"geometry":{"type":"Point","coordinates":[%d,%d]}}`,
			covers[coverAt(x, y)].name, west+pixelMetres*x+pixelMetres/2, north-pixelMetres*y-pixelMetres/2))
	}
	return collection(features)
}

func collection(features []string) []byte {
	return []byte(`{"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"EPSG:32633"}},"features":[` + "\n" + strings.Join(features, ",\n") + "]}\n")
}

func main() {
	arguments := slices.Concat(os.Args[1:], []string{"500"})
	side, err := strconv.Atoi(arguments[min(1, len(arguments)-1)])
	if len(os.Args) < 2 || len(os.Args) > 3 || err != nil || side < 100 {
		log.Fatal("usage: scene FOLDER [SIDE, from 100]")
	}
	in := func(name string) string { return filepath.Join(arguments[0], name) }
	err = errors.Join(os.MkdirAll(arguments[0], 0o755), os.WriteFile(in("areas.geojson"), polygons(side), 0o644))
	if len(os.Args) == 3 {
		err = errors.Join(err, writeRaster(in("scene.tif"), side, pixelMetres, bands, sensor(side)))
	} else {
		err = errors.Join(err, writeBandFiles(arguments[0], side), os.WriteFile(in("points.geojson"), points(side), 0o644), os.WriteFile(in("legend.csv"), []byte(legend), 0o644))
	}
	if err != nil {
		log.Fatal(err)
	}
}
