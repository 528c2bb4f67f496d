// Package imaging takes frames to a device: for their features, and to find an object in them.
package imaging

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/transform"
)

// Schema describes rows that are pixels, or their windows.
func Schema(pattern nets.Pattern) nets.Schema {
	if pattern == nets.Window {
		return nets.Schema{Pattern: pattern, Columns: []string{"mean red", "mean green", "mean blue", "sd red", "sd green", "sd blue", "luminance"}}
	}
	return nets.Schema{Pattern: nets.Pixel, Columns: picture.BandNames()}
}

// WindowNames names the window features of a raster's bands.
func WindowNames(bands []string) (names []string) {
	for _, statistic := range []string{"mean", "sd"} {
		for _, band := range bands {
			names = append(names, statistic+" "+band)
		}
	}
	return append(names, "sum of bands")
}

// Check reports whether a model takes a frame's pixels as they are.
func Check(schema nets.Schema) error {
	order, named := picture.BandOrder(schema.Columns)
	if schema.Bands != nil {
		return invalid.Errorf("the model was trained on a raster's own bands, not on a colour picture's pixels or windows")
	}
	if schema.Pattern == nets.Window || len(schema.Means) == 3 && (named && slices.IsSorted(order) || schema.Pattern == nets.Pixel && schema.Columns == nil) {
		return nil
	}
	return invalid.Errorf("the model was not trained on a colour picture's pixels or windows")
}

// Extractor gives the features of one frame after another, with the same buffers.
type Extractor struct {
	kernel.Vision
	pattern    nets.Pattern
	transforms []transform.Transform
	pixels     []byte
	features   []float32
	levels     []uint8

	// A model of 16 bits takes the picture itself, and its frames have only a size.
	sixteenBit bool
	picture    *picture.Picture
	patch      []float32
}

// Open takes a model's schema, and its nets if they are small enough to be fused with the features.
func Open(backend kernel.Backend, schema nets.Schema, fused *kernel.PixelNets) (*Extractor, error) {
	vision, err := backend.NewVision(fused)
	return &Extractor{Vision: vision, pattern: schema.Pattern, transforms: schema.Transforms, sixteenBit: schema.SixteenBit}, err
}

// Frame takes a picture's own bytes if it can, and otherwise a copy that lasts until the next call.
func (e *Extractor) Frame(m image.Image) (kernel.Frame, error) {
	if err := picture.CheckSize(m); err != nil {
		return kernel.Frame{}, err
	}
	f := kernel.Frame{Width: m.Bounds().Dx(), Height: m.Bounds().Dy()}
	if f.Width > kernel.MaxFrameWidth {
		return f, invalid.Errorf("the picture is %d pixels wide, and the limit is %d", f.Width, kernel.MaxFrameWidth)
	}
	if e.sixteenBit {
		e.picture = picture.FromImage(m)
	} else if plain, ok := m.(*image.NRGBA); ok && plain.Stride == 4*f.Width {
		f.Pixels = plain.Pix
	} else {
		e.pixels = picture.FromImage(m).Bytes(e.pixels).Pix
		f.Pixels = e.pixels
	}
	return f, nil
}

// Features gives a row for each pixel in rows [from, to). It lasts until the next call.
func (e *Extractor) Features(ctx context.Context, f kernel.Frame, from, to int) (nets.Matrix, error) {
	x := nets.Matrix{Rows: (to - from) * f.Width, Cols: len(Schema(e.pattern).Columns)}
	e.features = slices.Grow(e.features[:0], x.Rows*x.Cols)[:x.Rows*x.Cols]
	x.Values = e.features
	switch area := image.Rect(0, from, f.Width, to); {
	case e.sixteenBit && e.pattern == nets.Window:
		e.patch = e.picture.Levels(e.patch[:0], area.Inset(-kernel.WindowReach), kernel.Gap)
		return x, e.BandWindows(ctx, kernel.Patch{Width: area.Dx(), Height: area.Dy(), Bands: 3, Values: e.patch}, x.Values)
	case e.sixteenBit:
		x.Values = e.picture.Levels(x.Values[:0], area, 0)
		return x, nil
	case e.pattern == nets.Window:
		return x, e.Windows(ctx, f, from, to, x.Values)
	}
	for i, pixels := 0, f.Rows(from, to); i < x.Rows; i++ {
		x.Values[3*i], x.Values[3*i+1], x.Values[3*i+2] = float32(pixels[4*i]), float32(pixels[4*i+1]), float32(pixels[4*i+2])
	}
	return x, nil
}

// EachStrip passes on the features of a frame, with the index of their first pixel. It refuses one outside its transform's domain.
func (e *Extractor) EachStrip(ctx context.Context, f kernel.Frame, use func(first int, x nets.Matrix) error) error {
	for from, strip := 0, max(1, limits.StripPixels/f.Width); from < f.Height; from += strip {
		x, err := e.Features(ctx, f, from, min(f.Height, from+strip))
		if err != nil {
			return err
		}
		if i, j := scaler.FindRefused(e.transforms, scaler.Matrix{Cols: x.Cols, Values: x.Values}); i >= 0 {
			place := fmt.Sprintf("pixel x=%d, y=%d, %q", i%f.Width, from+i/f.Width, Schema(e.pattern).Columns[j])
			return scaler.OutsideDomain(place, x.Row(i)[j], e.transforms[j])
		}
		if err := use(from*f.Width, x); err != nil {
			return err
		}
	}
	return nil
}
