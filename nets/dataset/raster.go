package dataset

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/bands"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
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

// takesOwnBands reports whether a picture is read as a raster, with its bands in the file's own units, instead of as red, green and blue.
func (in *input) takesOwnBands(sixteenBit bool) bool {
	s, g := in.features.Schema, in.image.Raster
	switch {
	case in.options.choosesBands() || s.Bands != nil:
		return true
	case g != nil && g.DescribesBands() && (in.features.Count == 0 || s.Columns != nil && s.Pattern != nets.Window && !s.SixteenBit && len(g.DataBands()) > 1):
		return true
	case in.features.Count == 0:
		return sixteenBit && in.image.Geo
	}
	// A model of an array or a table takes the file's own units. One without bounds was trained when 16 bits were always scaled to 255.
	return sixteenBit && !in.wantsColors() && s.Least != nil && (s.Pattern == nets.Pixel || s.Pattern == nets.TableRow) && in.image.Geo
}

// openBands reads a raster's bands in their own units.
func (in *input) openBands(source *raster.Raster) error {
	chosen, err := in.chooseBands(source)
	if err != nil {
		return err
	}
	plan := raster.Plan{Bands: chosen}
	plan.Conversions, err = in.convertUnits(source, chosen)
	if err != nil {
		return err
	}
	schema := nets.Schema{
		Pattern: nets.Pixel, BandCount: max(len(source.DataBands()), slices.Max(chosen)+1), BandDetails: bands.Of(source).At(chosen), Stacked: in.stack != nil,
	}
	for _, band := range chosen {
		schema.Bands = append(schema.Bands, band+1)
	}
	in.scene = true
	if !source.Bytes(chosen) || plan.Conversions != nil {
		in.pixels |= pastEightBits
	}
	switch in.options.Pattern {
	case nets.Image:
		return in.openWholeBands(source, plan, schema)
	case nets.Window:
		schema.Pattern, schema.Columns = nets.Window, imaging.WindowNames(schema.BandNames())
	}
	return in.openScan(source, plan, schema)
}

// openWholeBands gives a raster as one row.
func (in *input) openWholeBands(source *raster.Raster, plan raster.Plan, schema nets.Schema) error {
	plan.NoData = in.options.NoData
	schema.Pattern, schema.Width, schema.Height = nets.Image, source.Size.X, source.Size.Y
	want := image.Pt(in.options.Width, in.options.Height)
	if in.features.Count != 0 {
		want = image.Pt(in.features.Schema.Width, in.features.Schema.Height)
	}
	if want.X != 0 && want != source.Size {
		return fmt.Errorf("it is %dx%d, not %dx%d, and only pictures are resampled; gdal_translate -outsize %[3]d %[4]d does it", schema.Width, schema.Height, want.X, want.Y)
	}
	if err := in.takeAllFeatures(schema, schema.Width*schema.Height*len(plan.Bands), "values"); err != nil {
		return err
	}
	var values []float32
	var absent []bool
	if err := source.Each(plan, func(w raster.Window) {
		values, absent = append(values, w.Values...), append(absent, w.Absent...)
		absent = append(absent, make([]bool, len(values)/len(plan.Bands)-len(absent))...)
	}); err != nil {
		return err
	}
	return in.readAsOneRow(values, absent)
}

// openScan gives a raster's pixels, or their window features, a rectangle at a time.
func (in *input) openScan(source *raster.Raster, plan raster.Plan, schema nets.Schema) error {
	o, features := in.options, len(plan.Bands)
	plan.NoData, plan.AnyOrder = o.NoData, o.AnyOrder && o.LabelFile == ""
	if schema.Pattern == nets.Window {
		plan.Margin, features = kernel.WindowReach, kernel.Patch{Bands: len(plan.Bands)}.Features()
		if err := in.extractor.open(o.Device); err != nil {
			return err
		}
	}
	if err := in.takeAllFeatures(schema, features, "values a pixel"); err != nil {
		return err
	}
	if source.Size.X > math.MaxInt32/features {
		return errors.New("a row of it has too many values")
	}
	in.features.PreciseChosen = true // a raster's values have no remainders
	if o.hasRegions() {
		filter, err := in.openRegions(gdal.Grid{Place: in.image.Place, Size: source.Size})
		if err != nil {
			return err
		}
		plan.Exclude, in.closers = filter.Mark, append(in.closers, filter.Close)
	}
	scanner, err := source.Scan(plan)
	if err != nil {
		return err
	}
	in.closers = append(in.closers, scanner.Close)
	in.read = func(ctx context.Context, b *batch.Batch) error {
		part, err := scanner.Next()
		if err != nil {
			return err
		}
		b.Pattern, b.Width, b.Height, b.Place = nets.Pixel, source.Size.X, source.Size.Y, in.image.Place
		b.Window, b.Values, b.Absent, b.Progress = part.Rectangle, part.Values, part.Absent, scanner.Progress()
		b.SkipWindows = func(wanted func(image.Rectangle) bool) { scanner.Wanted = wanted }
		if schema.Pattern != nets.Window {
			return nil
		}
		b.Values = make([]float32, part.Dx()*part.Dy()*features)
		return in.extractor.BandWindows(ctx, kernel.Patch{Width: part.Dx(), Height: part.Dy(), Bands: len(plan.Bands), Values: part.Values}, b.Values)
	}
	return nil
}

// hasColorBytes reports whether GDAL gives a raster's red, green and blue as they are wanted, so that it can be read by windows.
func hasColorBytes(source *raster.Raster) bool {
	colors := source.Colors()
	return source.Bytes(colors) && source.Bands[colors[0]].Palette == nil && !slices.ContainsFunc(source.Bands, func(b gdal.Band) bool { return b.Premultiplied })
}
