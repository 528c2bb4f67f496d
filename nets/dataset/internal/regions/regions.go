// Package regions takes pixels out of a scene, by other rasters or by polygons: clouds, or all that lies outside a study area.
package regions

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
)

// Region is as dataset.Region describes it.
type Region struct {
	Path   string
	Values []float64
}

// Filter is some regions, laid on one scene's grid.
type Filter struct {
	Grid    gdal.Grid
	layers  []layer
	closers []func()
}

type layer struct {
	path string
	// keeps means that the pixels in the region are the ones that stay.
	keeps bool
	// contains gives a function that says whether each pixel of a window is in the region.
	contains func(window image.Rectangle) (func(pixel int) bool, error)
}

// Add lays one more region on the grid. One that lies wholly outside is added too, with no pixels, and gives [gdal.ErrElsewhere].
func (f *Filter) Add(region Region, keeps bool) error {
	l := layer{region.Path, keeps, func(image.Rectangle) (func(int) bool, error) { return func(int) bool { return false }, nil }}
	var shapes *gdal.Polygons
	var err error
	if gdal.MayHoldShapes(region.Path) {
		shapes, err = gdal.OpenRegion(region.Path, f.Grid)
	}
	if shapes != nil {
		err = f.takeShapes(shapes, region, &l)
	} else if err == nil || errors.Is(err, gdal.ErrNoShapes) && gdal.Identifies(region.Path) { // a GeoPackage or a zip may hold a raster
		err = f.openRaster(region, &l)
	}
	f.layers = append(f.layers, l)
	return err
}

func (f *Filter) takeShapes(shapes *gdal.Polygons, region Region, l *layer) error {
	f.closers = append(f.closers, shapes.Close)
	if region.Values != nil {
		return errors.New("it holds polygons, and values choose only among a raster's pixels; ogr2ogr -where saves some of them")
	}
	if shapes.Count == 0 && !l.keeps { // as a scene without clouds has
		return nil
	} else if shapes.Shapes == nil {
		return fmt.Errorf("%w the scene", gdal.ErrElsewhere)
	}
	l.contains = func(window image.Rectangle) (func(int) bool, error) {
		burnt, _, err := shapes.Burn(window)
		return func(pixel int) bool { return burnt[pixel] != 0 }, err
	}
	return nil
}

func (f *Filter) openRaster(region Region, l *layer) error {
	file, err := gdal.Open(region.Path)
	if err == nil {
		file, err = file.OnGrid(f.Grid)
	}
	if err != nil {
		return err
	}
	f.closers = append(f.closers, file.Close)
	source := raster.FromDataset(file)
	if count := len(source.DataBands()); count != 1 {
		return fmt.Errorf("it has %d bands, and a raster of regions has one", count)
	}
	read, band := source.Codes(nil), source.Bands[source.DataBands()[0]]
	listed := func(v float64) bool {
		return slices.ContainsFunc(region.Values, func(own float64) bool { return v == own || band.Type == gdal.Float32 && v == float64(float32(own)) })
	}
	l.contains = func(window image.Rectangle) (func(int) bool, error) {
		values, absent, err := read(window)
		return func(pixel int) bool {
			switch v := values[pixel]; {
			case absent != nil && absent[pixel]: // it is in the region only if its no-data value is asked for
				return band.Mask == gdal.ValueMask && v == band.NoData && listed(v)
			case region.Values == nil:
				return v != 0
			default:
				return listed(v)
			}
		}, err
	}
	return nil
}

// Mark is a raster.Plan's Exclude. It reads a few rows at a time, since an area may be large.
func (f *Filter) Mark(area image.Rectangle, markAbsent func(pixel int)) error {
	const mostPixels = 1 << 18
	for _, l := range f.layers {
		for top, rows := area.Min.Y, max(1, mostPixels/area.Dx()); top < area.Max.Y; top += rows {
			part := image.Rect(area.Min.X, top, area.Max.X, min(top+rows, area.Max.Y))
			contains, err := l.contains(part)
			if err != nil {
				return filename.Wrap(l.path, err)
			}
			for pixel, first := 0, (top-area.Min.Y)*area.Dx(); pixel < part.Dx()*part.Dy(); pixel++ {
				if contains(pixel) != l.keeps {
					markAbsent(first + pixel)
				}
			}
		}
	}
	return nil
}

// Close closes the files.
func (f *Filter) Close() {
	for _, closer := range f.closers {
		closer()
	}
}
