package gdal

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
)

// Grid has a nil place for a raster that has none.
func (d *Dataset) Grid() Grid { return Grid{d.Place(), image.Pt(d.Width, d.Height)} }

// ErrElsewhere means that a raster has no pixel on a grid.
var ErrElsewhere = errors.New("it lies wholly outside")

// OnGrid takes over a dataset, and gives it as GDAL resamples it to a grid: each pixel has the value, or the lack of data, that lies at its centre.
// If either of the two has no place, they must have one size.
func (d *Dataset) OnGrid(target Grid) (resampled *Dataset, err error) {
	switch own := d.Grid(); {
	case own.Size == target.Size && (!own.HasGrid() || !target.HasGrid() || own.Equal(target)):
		return d, nil
	case !own.HasGrid() || !target.HasGrid():
		err = fmt.Errorf("it is %dx%d, and cannot be resampled to %dx%d, since one of the two has no place on Earth", d.Width, d.Height, target.Size.X, target.Size.Y)
	case !target.isUpright():
		err = errors.New("it is on another grid than the scene, whose rows are turned, so it cannot be resampled to that; gdalwarp makes the scene upright")
	default:
		resampled, err = d.resample(own, target)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	resampled.source = d
	for i, band := range d.Bands { // which not every release of GDAL carries over
		resampled.Bands[i].Name, resampled.Bands[i].Scale, resampled.Bands[i].Offset = band.Name, band.Scale, band.Offset
	}
	return resampled, nil
}

func (g Grid) isUpright() bool { return g.Transform[2] == 0 && g.Transform[4] == 0 }

func (d *Dataset) resample(own, target Grid) (*Dataset, error) {
	sameSystem := own.sameSystem(target)
	covered := own.boundsOn(target, sameSystem)
	if covered.Empty() {
		return nil, fmt.Errorf("%w the scene: it has %s, and the scene has %s", ErrElsewhere, own.Describe(), target.Describe())
	}
	across, down := target.Transform[1]/own.Transform[1], target.Transform[5]/own.Transform[5]
	enlarges := sameSystem && own.isUpright() && min(across, down) > 0 && max(across, down) <= 1+1e-9
	resampled, err := open(func() (handle, error) {
		if enlarges { // which is many times faster than a warp
			return d.translate(own, target)
		}
		return d.warp(target, sameSystem)
	})
	if err == nil && enlarges { // a warp's own mask covers the rest
		resampled.Covered = covered
	}
	return resampled, err
}

// boundsOn gives the pixels of another grid whose centres lie within the bounding box of this one.
func (g Grid) boundsOn(target Grid, sameSystem bool) image.Rectangle {
	all, corners := image.Rectangle{Max: target.Size}, g.corners()
	if !sameSystem { // the other's outline is taken to this system, since this grid may be the whole globe
		outline := target.corners()
		_ = reading.do(func() error {
			from, to := newSystem(target.System), newSystem(g.System)
			defer c.OSRRelease(from)
			defer c.OSRRelease(to)
			copy(outline[:], transformed(from, to, outline[:]))
			return nil
		})
		if box := g.boxOf(outline); box[0] > float64(g.Size.X) || box[1] > float64(g.Size.Y) || box[2] < 0 || box[3] < 0 {
			return image.Rectangle{}
		}
		return all
	}
	box := target.boxOf(corners)
	return image.Rect(pixelAt(box[0]+0.5), pixelAt(box[1]+0.5), pixelAt(box[2]+0.5), pixelAt(box[3]+0.5)).Intersect(all)
}

// boxOf gives the least column and row of some points, and then the greatest.
func (g Grid) boxOf(points [4][2]float64) [4]float64 {
	var toPixels [6]float64
	c.GDALInvGeoTransform(&g.Transform, &toPixels)
	box := [4]float64{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for _, point := range points {
		x, y := apply(toPixels, point[0], point[1])
		box = [4]float64{min(box[0], x), min(box[1], y), max(box[2], x), max(box[3], y)}
	}
	return box
}

// pixelAt rounds a column or a row down, within what GDAL can count.
func pixelAt(v float64) int { return int(math.Floor(max(math.MinInt32, min(math.MaxInt32-1, v)))) }

func newArguments(words ...any) handle {
	var texts []string
	for _, word := range words {
		texts = append(texts, fmt.Sprint(word))
	}
	return newList(texts...)
}

// translate is gdal_translate, as a VRT in memory.
func (d *Dataset) translate(own, target Grid) (handle, error) {
	box := own.boxOf(target.corners())
	arguments := newArguments("-of", "VRT", "-r", "near", "-srcwin", box[0], box[1], box[2]-box[0], box[3]-box[1], "-outsize", target.Size.X, target.Size.Y)
	defer c.CSLDestroy(arguments)
	options := c.GDALTranslateOptionsNew(arguments, 0)
	if options == 0 {
		return 0, lastError()
	}
	defer c.GDALTranslateOptionsFree(options)
	return orLastError(c.GDALTranslate("", d.handle, options, nil))
}

// warp is gdalwarp, as a VRT in memory. A raster without a no-data value gets an alpha band, for the pixels that it does not reach.
func (d *Dataset) warp(target Grid, sameSystem bool) (handle, error) {
	corners := target.corners()
	words := []any{"-of", "VRT", "-r", "near", "-ovr", "NONE", "-ts", target.Size.X, target.Size.Y, "-te", corners[3][0], corners[3][1], corners[1][0], corners[1][1]}
	if !sameSystem {
		words = append(words, "-t_srs", target.System)
	}
	if slices.ContainsFunc(d.Bands, func(b Band) bool { return b.Mask != ValueMask }) {
		words = append(words, "-dstalpha")
	}
	arguments := newArguments(words...)
	defer c.CSLDestroy(arguments)
	options := c.GDALWarpAppOptionsNew(arguments, 0)
	if options == 0 {
		return 0, lastError()
	}
	defer c.GDALWarpAppOptionsFree(options)
	source := d.handle
	return orLastError(c.GDALWarp("", 0, 1, &source, options, nil))
}

func orLastError(dataset handle) (handle, error) {
	if dataset == 0 {
		return 0, fmt.Errorf("GDAL cannot resample it: %w", lastError())
	}
	return dataset, nil
}
