package dataset

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/internal/imaging"
)

// openImage reads a picture or a raster: by its own bands or as colours, and by windows where it can.
func (r *Reader) openImage(listed file) (_ input, err error) {
	if r.image, err = imagefile.Open(listed.path, r.source); err != nil {
		return nil, err
	}
	f := r.image
	for _, note := range f.Notes {
		r.note("%s", note)
	}
	r.sawPicture, r.scene = true, !f.Plain
	if g := f.Raster; g != nil {
		switch colors := g.Colors(); {
		case colors == nil, f.Orientation <= 1 && r.takesOwnBands(f, !g.Bytes(colors) && g.Bands[colors[0]].Palette == nil):
			return r.openBands(g, f, listed.folder)
		case hasColorBytes(g) && f.Orientation <= 1 && r.options.Pattern != nets.Image && !r.schema.SixteenBit && (r.features != 1 || colors[0] == colors[1]):
			return r.scanColors(g, colors, f)
		}
	}
	p, err := f.Picture()
	if err != nil {
		return nil, err
	}
	if r.takesOwnBands(f, p.SixteenBit) {
		return r.openBands(raster.FromPicture(p, map[bool]int{false: 3, true: 1}[p.OneBand], p.SixteenBit), f, listed.folder)
	}
	return r.openPicture(p, f, listed.folder)
}

// colorSchema describes a picture's pixels, or their windows.
func (r *Reader) colorSchema() nets.Schema {
	schema := imaging.Schema(r.options.Pattern)
	schema.SixteenBit = r.schema.SixteenBit
	return schema
}

// colorOrder says where red, green and blue go among the features.
func (r *Reader) colorOrder() ([]int, error) {
	columns := r.schema.Columns
	if columns == nil || r.schema.Pattern == nets.Window {
		return []int{0, 1, 2}, nil
	}
	order, ok := picture.BandOrder(columns)
	if !ok || len(columns) != 3 {
		return nil, fmt.Errorf("it is a picture, and %s has the columns %s of a table; --bands takes bands for them in order", r.owner(), list(columns))
	}
	return order, nil
}

// scanColors takes the bands of red, green and blue.
func (r *Reader) scanColors(source *raster.Raster, colors []int, f *imagefile.File) (input, error) {
	order, err := r.colorOrder()
	if err != nil {
		return nil, err
	}
	bands := make([]int, len(colors))
	for i, feature := range order[:len(colors)] {
		bands[feature] = colors[i]
	}
	if r.features == 1 && slices.Min(colors) == slices.Max(colors) {
		bands = bands[:1]
	}
	return r.openScan(source, bands, r.colorSchema(), f)
}

// openPicture gives colours on the scale of the model or of the first picture.
func (r *Reader) openPicture(p *picture.Picture, f *imagefile.File, folder string) (input, error) {
	if r.features == 0 {
		r.schema.SixteenBit = p.SixteenBit
	} else if p.SixteenBit != r.schema.SixteenBit && r.options.Model == nil {
		r.note("its depth is not that of %s, so its values are scaled to match", r.owner())
	}
	deep := r.schema.SixteenBit
	r.wideValues = r.wideValues || deep
	if r.options.Pattern == nets.Image {
		return r.openWhole(p, folder)
	}
	p = p.Without(r.options.NoData, deep && p.SixteenBit)
	// The kernel for frames takes 8 bits, and passes over nothing.
	if deep || r.options.Pattern == nets.Window && (r.options.NoData != nil || f.Geo && !p.SixteenBit) {
		source := raster.FromPicture(p, 3, deep)
		source.NoDataApplied = true
		return r.scanColors(source, []int{0, 1, 2}, f)
	}
	shared := strips{width: p.Width, height: p.Height, place: (*Place)(f.Place)}
	if r.options.Pattern == nets.Window {
		return r.openWindows(p, shared)
	}
	in := &pixelInput{strips: shared, picture: p, bands: 3}
	order, err := r.colorOrder()
	if err != nil {
		return nil, err
	}
	if !slices.IsSorted(order) {
		in.order = order
	} else if r.features == 1 && p.Grey() {
		in.bands = 1
	}
	return in, r.acceptWhole(r.colorSchema(), in.bands, "bands")
}

// strips cuts a picture into batches of whole rows.
type strips struct {
	width, height, done int
	place               *Place
}

// advance starts the batch of the rows from there up to done, which are none at the end.
func (s *strips) advance() (_ Batch, from int) {
	from, s.done = s.done, min(s.height, s.done+max(1, limits.StripPixels/s.width))
	return Batch{Pattern: nets.Pixel, Width: s.width, Height: s.height, Place: s.place, Progress: float64(s.done) / float64(s.height)}, from
}

func (*strips) close() {}

// pixelInput gives a picture's pixels.
type pixelInput struct {
	strips
	picture *picture.Picture
	bands   int
	order   []int // where red, green and blue go, if not in that order
}

func (in *pixelInput) next(context.Context) (Batch, error) {
	batch, from := in.advance()
	if from == in.done {
		return Batch{}, io.EOF
	}
	batch.Values, batch.Absent = in.picture.Rows(from, in.done, in.bands)
	for i := 0; in.order != nil && i < len(batch.Values); i += 3 {
		pixel := batch.Values[i:]
		pixel[in.order[0]], pixel[in.order[1]], pixel[in.order[2]] = pixel[0], pixel[1], pixel[2]
	}
	return batch, nil
}

// wholeInput gives a picture as one row.
type wholeInput struct{ batch Batch }

func (r *Reader) openWhole(p *picture.Picture, folder string) (input, error) {
	schema, bands := r.schema, 3
	switch r.features {
	case 0:
		schema = nets.Schema{Pattern: nets.Image, Width: p.Width, Height: p.Height, SixteenBit: p.SixteenBit}
		if o := r.options; o.Width != 0 {
			schema.Width, schema.Height, schema.Resize = o.Width, o.Height, true
		}
		if p.Grey() && r.laterPicturesAreGrey() {
			bands = 1
		}
	case schema.Width * schema.Height:
		bands = 1
	}
	if schema.Pattern != nets.Image {
		return nil, fmt.Errorf("it is a picture, and %s is not", r.owner())
	}
	if err := r.acceptWhole(schema, schema.Width*schema.Height*bands, "values"); err != nil {
		return nil, fmt.Errorf("%w; --size WxH shrinks pictures", err)
	}
	if !schema.Resize && r.options.Width == 0 && (p.Width != schema.Width || p.Height != schema.Height) {
		return nil, fmt.Errorf("it is %dx%d, and %s has %dx%d; --size %[4]dx%[5]d resamples it", p.Width, p.Height, r.owner(), schema.Width, schema.Height)
	}
	rows := func(p *picture.Picture) ([]float32, []bool) {
		return p.Without(r.options.NoData, p.SixteenBit && schema.SixteenBit).Resized(schema.Width, schema.Height).Rows(0, schema.Height, bands)
	}
	values, transparent := rows(p)
	if transparent != nil && r.options.Missing == Refuse {
		values, transparent = rows(p.OverWhite())
	}
	for i := 0; schema.SixteenBit && i < len(values); i++ {
		values[i] = float32(math.Round(257 * float64(values[i])))
	}
	return r.newWholeInput(values, transparent, folder)
}

// newWholeInput takes the pixels that have no data, or nil.
func (r *Reader) newWholeInput(values []float32, absent []bool, folder string) (input, error) {
	width := r.schema.Width
	if i := slices.Index(absent, true); i >= 0 && r.options.Missing == Refuse {
		return nil, fmt.Errorf("pixel x=%d, y=%d has no data, so its values are missing; %s", i%width, i/width, missingHint)
	}
	for i := 0; absent != nil && i < len(values); i++ {
		if absent[i/(len(values)/len(absent))] {
			values[i] = float32(math.NaN())
		}
	}
	batch := Batch{Matrix: nets.Matrix{Values: values}, Pattern: nets.Image, Progress: 1}
	if folder != "" && r.folderLabels {
		batch.Labels = []string{folder}
	}
	return &wholeInput{batch}, nil
}

// laterPicturesAreGrey looks ahead, so that a grey first picture does not cost the others their colour.
func (r *Reader) laterPicturesAreGrey() bool {
	return !slices.ContainsFunc(r.files[r.opened:], func(f file) bool {
		if !source.CanReread(f.path) {
			return true
		}
		p, err := imagefile.Read(f.path, nil) // an error is reported when its turn comes
		return err == nil && !p.Grey()
	})
}

func (in *wholeInput) next(context.Context) (batch Batch, err error) {
	batch, in.batch = in.batch, (Batch{})
	if batch.Values == nil {
		err = io.EOF
	}
	return batch, err
}

func (in *wholeInput) close() {}
