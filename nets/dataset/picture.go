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
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/internal/imaging"
)

func (r *Reader) openPicture(f file) (input, error) {
	p, err := imagefile.Decode(r.source)
	if err != nil {
		return nil, err
	}
	r.sawPicture, p = true, p.Without(r.options.NoData)
	if r.options.Pattern == nets.Image {
		return r.openWhole(p, f.folder)
	}
	if r.options.Pattern == nets.Window {
		return r.openWindows(p)
	}
	in := &pixelInput{strips: strips{width: p.Width, height: p.Height}, picture: p, bands: 3}
	if columns := r.schema.Columns; columns != nil {
		order, ok := picture.BandOrder(columns)
		if !ok || len(columns) != 3 {
			return nil, fmt.Errorf("it is a picture, and %s has the columns %s of a table", r.owner(), list(columns))
		}
		if !slices.IsSorted(order) {
			in.order = order
		}
	} else if r.features == 1 && p.Grey() {
		in.bands = 1
	}
	return in, r.acceptWhole(imaging.Schema(nets.Pixel), in.bands, "bands")
}

// strips cuts a picture into batches of whole rows.
type strips struct{ width, height, done int }

// advance starts the batch of the rows from there up to done, which are none at the end.
func (s *strips) advance() (_ Batch, from int) {
	from, s.done = s.done, min(s.height, s.done+max(1, limits.StripPixels/s.width))
	return Batch{Pattern: nets.Pixel, Width: s.width, Height: s.height, Progress: float64(s.done) / float64(s.height)}, from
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
		schema = nets.Schema{Pattern: nets.Image, Width: p.Width, Height: p.Height}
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
	values, transparent := p.Resized(schema.Width, schema.Height).Rows(0, schema.Height, bands)
	if i := slices.Index(transparent, true); i >= 0 && r.options.Missing == Refuse {
		return nil, fmt.Errorf("pixel x=%d, y=%d is transparent or no data, so its values are missing; %s", i%schema.Width, i/schema.Width, missingHint)
	}
	for i := range bands * len(transparent) {
		if transparent[i/bands] {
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
