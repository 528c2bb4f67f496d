package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/internal/imaging"
)

// Place is where a raster lies on Earth.
type Place struct {
	// System is the reference system as WKT, or empty.
	System string
	// Transform is GDAL's geotransform: a pixel's corner is at x = T[0] + T[1]·column + T[2]·row and
	// y = T[3] + T[4]·column + T[5]·row. It is all 0 for a raster that is placed by one of the next two.
	Transform [6]float64
	// ControlPoints each have a column, a row, x, y and z.
	ControlPoints [][5]float64
	// RPC has the rational polynomial coefficients, as GDAL's KEY=VALUE.
	RPC []string
}

// takesOwnBands reports whether a picture, which may have 16 bits, gives its bands as they are, and not red, green and blue.
func (r *Reader) takesOwnBands(f *imagefile.File, deep bool) bool {
	s := r.schema
	_, colors := picture.BandOrder(s.Columns)
	switch {
	case r.options.AllBands || r.options.Bands != nil || s.Bands != nil:
		return true
	case r.features == 0:
		return deep && f.Geo
	}
	// A model of an array or a table, but for one without bounds, which is from a release that put 16 bits on a scale of 255.
	return deep && !colors && s.Least != nil && (s.Pattern == nets.Pixel || s.Pattern == nets.TableRow) && f.Geo
}

// chooseBands gives those that the options or the schema name, counting from 0, or else all but alpha.
func (r *Reader) chooseBands(source *raster.Raster) (bands []int, _ error) {
	numbers, count := r.options.Bands, len(source.Bands)
	if s := r.schema; numbers == nil && !r.options.AllBands && s.Bands != nil {
		numbers = s.Bands
		if all := source.DataBands(); len(all) != s.BandCount && count != s.BandCount {
			return nil, fmt.Errorf("it has %d bands, and %s has %d features from a raster of %d; --bands says which of its own match them", len(all), r.owner(), r.features, s.BandCount)
		}
	}
	for _, number := range numbers {
		if number > count {
			return nil, fmt.Errorf("there is no band %d: it has %d", number, count)
		}
		bands = append(bands, number-1)
	}
	if bands == nil {
		bands = source.DataBands()
	}
	return bands, nil
}

// openBands reads a raster's bands in their own units.
func (r *Reader) openBands(source *raster.Raster, f *imagefile.File, folder string) (input, error) {
	bands, err := r.chooseBands(source)
	if err != nil {
		return nil, err
	}
	schema := nets.Schema{Pattern: nets.Pixel, BandCount: max(len(source.DataBands()), slices.Max(bands)+1)}
	for _, band := range bands {
		schema.Bands = append(schema.Bands, band+1)
	}
	r.scene, r.wideValues = true, r.wideValues || !source.Bytes(bands)
	if r.options.Pattern == nets.Image {
		return r.openWholeBands(source, bands, schema, folder)
	}
	if r.options.Pattern == nets.Window {
		schema.Pattern, schema.Columns = nets.Window, imaging.WindowNames(schema.Bands)
	}
	if _, colors := picture.BandOrder(r.schema.Columns); r.schema.Pattern == nets.TableRow && len(r.schema.Columns) == len(bands) && !colors {
		r.note("its bands are taken in order for the columns %s of %s", list(r.schema.Columns), r.owner())
	}
	if taken := r.bandsTaken(); taken != 0 && taken != len(bands) {
		return nil, fmt.Errorf("it has %d bands, and %s has %d; --bands chooses among them", len(bands), r.owner(), taken)
	}
	return r.openScan(source, bands, schema, f)
}

// bandsTaken is 0 until the schema is set.
func (r *Reader) bandsTaken() int {
	if r.schema.Pattern == nets.Window {
		return r.features / 2
	}
	return r.features
}

// openWholeBands gives a raster as one row.
func (r *Reader) openWholeBands(source *raster.Raster, bands []int, schema nets.Schema, folder string) (input, error) {
	schema.Pattern, schema.Width, schema.Height = nets.Image, source.Size.X, source.Size.Y
	want := [2]int{r.options.Width, r.options.Height}
	if r.features != 0 {
		want = [2]int{r.schema.Width, r.schema.Height}
	}
	if want[0] != 0 && want != [2]int{schema.Width, schema.Height} {
		return nil, fmt.Errorf("it is %dx%d, not %dx%d, and only pictures are resampled; gdal_translate -outsize %[3]d %[4]d does it", schema.Width, schema.Height, want[0], want[1])
	}
	if err := r.acceptWhole(schema, schema.Width*schema.Height*len(bands), "values"); err != nil {
		return nil, err
	}
	var values []float32
	var absent []bool
	if err := source.Each(bands, r.options.NoData, func(w raster.Window) error {
		values, absent = append(values, w.Values...), append(absent, w.Absent...)
		absent = append(absent, make([]bool, len(values)/len(bands)-len(absent))...)
		return nil
	}); err != nil {
		return nil, err
	}
	return r.newWholeInput(values, absent, folder)
}

// scanInput gives a raster's pixels, or their window features, a window at a time.
type scanInput struct {
	scanner   *raster.Scanner
	first     Batch // what all batches share
	bands     int
	extractor *imaging.Extractor // for window features
}

func (r *Reader) openScan(source *raster.Raster, bands []int, schema nets.Schema, f *imagefile.File) (_ input, err error) {
	in := &scanInput{first: Batch{Pattern: nets.Pixel, Width: source.Size.X, Height: source.Size.Y, Place: (*Place)(f.Place)}, bands: len(bands)}
	plan, features := raster.Plan{Bands: bands, NoData: r.options.NoData, AnyOrder: r.options.AnyOrder && r.options.LabelFile == ""}, len(bands)
	if schema.Pattern == nets.Window {
		plan.Margin, features = kernel.WindowReach, kernel.Patch{Bands: len(bands)}.Features()
		if in.extractor, err = r.windowExtractor(); err != nil {
			return nil, err
		}
	}
	if err := r.acceptWhole(schema, features, "values a pixel"); err != nil {
		return nil, err
	}
	if source.Size.X > math.MaxInt32/features {
		return nil, errors.New("a row of it has too many values")
	}
	r.preciseChosen = true
	if in.scanner, err = source.Scan(plan); err != nil {
		return nil, err
	}
	return in, nil
}

func (in *scanInput) next(ctx context.Context) (Batch, error) {
	w, err := in.scanner.Next()
	if err != nil {
		return Batch{}, err
	}
	batch := in.first
	batch.Window, batch.Values, batch.Absent, batch.Progress = w.Rectangle, w.Values, w.Absent, in.scanner.Progress()
	if in.extractor != nil {
		patch := kernel.Patch{Width: w.Dx(), Height: w.Dy(), Bands: in.bands, Values: w.Values}
		batch.Values = make([]float32, w.Dx()*w.Dy()*patch.Features())
		err = in.extractor.BandWindows(ctx, patch, batch.Values)
	}
	return batch, err
}

func (in *scanInput) close() { in.scanner.Close() }

// hasColorBytes reports whether GDAL gives a raster's red, green and blue as they are wanted, so that it can be read by windows.
func hasColorBytes(source *raster.Raster) bool {
	colors := source.Colors()
	return source.Bytes(colors) && source.Bands[colors[0]].Palette == nil && !slices.ContainsFunc(source.Bands, func(b gdal.Band) bool { return b.Premultiplied })
}
