package classmap_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/gdal/gdaltest"
	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/dataset"
)

// eachBatch takes each pixel's value for its winner.
func eachBatch(t *testing.T, use func(dataset.Batch, []int32) error, paths ...string) {
	t.Helper()
	reader := expect.Must(dataset.Open(paths, dataset.Options{AllBands: true}))
	defer reader.Close()
	batch, err := reader.Next(t.Context())
	for ; err == nil; batch, err = reader.Next(t.Context()) {
		var winners []int32
		for _, v := range batch.Values {
			winners = append(winners, int32(v))
		}
		expect.Must(0, use(batch, winners))
	}
	expect.Equal(t, errors.Is(err, io.EOF), true)
}

func TestASmallPatchJoinsItsLargestNeighbour(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	gdaltest.Write(t, "a.tif", 6, 3, []float32{
		0, 0, 300, 1, 9, -1,
		0, 0, 1, 1, 9, 9,
		0, 300, 1, 300, 300, 300,
	}, "-ot Int16 -a_nodata 9")
	gdaltest.Write(t, "b.tif", 4, 1, []float32{1, 1, 1, -1}, "")
	var got []string
	sieve := classmap.NewSieve(3, 301, func(batch dataset.Batch, winners []int32) error {
		got = append(got, fmt.Sprint(batch.File, winners, batch.Absent[len(batch.Absent)/2+1]))
		return nil
	})
	eachBatch(t, sieve.Add, "a.tif", "b.tif")
	expect.Must(0, sieve.Flush())
	expect.Equal(t, got, []string{"0 [0 0 0 1 -1 0 0 1 1 0 0 1 300 300 300] true", "1 [1 1 1 1] false"})
}

func TestHectaresAreThoseOnTheGround(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	t.Chdir(t.TempDir())
	// zone is the area of WGS 84 from the equator to a latitude, for each degree of longitude.
	zone := func(degrees float64) float64 {
		const minor, e = 6356752.314245, 0.0818191908426
		sin := math.Sin(degrees * math.Pi / 180)
		return math.Pi * minor * minor * (sin/(1-e*e*sin*sin) + math.Atanh(e*sin)/e) / 360 / 10_000
	}
	const degree, at60 = 111319.490793, 8399737.889818 // in Web Mercator
	const foot = 1200.0 / 3937
	halves := gdaltest.Values(200, 300, 1, func(_, y, _ int) float32 { return float32(y / 150) })
	for flags, want := range map[string][2]float64{
		"": {300, 300},
		"-a_srs EPSG:2264 -a_ullr 2000000 700000 2020000 670000":             {30_000 * foot * foot, 30_000 * foot * foot},
		"-a_srs EPSG:4326 -a_ullr 0 90 360 -30":                              {360 * (zone(90) - zone(30)), 720 * zone(30)},
		fmt.Sprintf("-a_srs EPSG:3857 -a_ullr 0 %f %f -%[1]f", at60, degree): {zone(60), zone(60)},
	} {
		gdaltest.Write(t, "a.tif", 200, 300, halves, "-ot Byte "+flags)
		areas := classmap.NewAreas(2)
		eachBatch(t, areas.Add, "a.tif", "a.tif")
		expect.Within(t, 2e-4, []float64{areas.Hectares(0) / want[0], areas.Hectares(1) / want[1]}, 2, 2)
		expect.Equal(t, []any{areas.Placed(), areas.Pixels(1), areas.Pixels(-1)}, []any{true, 60_000, 0})
	}
	gdaltest.Write(t, "unplaced.tif", 200, 300, halves, "-co PROFILE=BASELINE --config GDAL_PAM_ENABLED NO")
	areas := classmap.NewAreas(2)
	eachBatch(t, areas.Add, "unplaced.tif", "a.tif")
	expect.Equal(t, areas.Placed(), false)
}
