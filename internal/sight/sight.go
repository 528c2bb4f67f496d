// Package sight takes frames to a device: for their features, and to find an object in them.
package sight

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/input/picture"
	"github.com/vkann/vkann/internal/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/limits"
	"github.com/vkann/vkann/nets"
)

// Schema describes rows that are pixels, or their windows.
func Schema(pattern nets.Pattern) nets.Schema {
	if pattern == nets.Window {
		return nets.Schema{Pattern: pattern, Columns: []string{"mean red", "mean green", "mean blue", "sd red", "sd green", "sd blue", "luminance"}}
	}
	return nets.Schema{Pattern: nets.Pixel, Columns: picture.BandNames()}
}

// Check reports whether a model takes a frame's pixels as they are.
func Check(schema nets.Schema) error {
	order, named := picture.BandOrder(schema.Columns)
	if schema.Pattern == nets.Window || len(schema.Means) == 3 && (named && slices.IsSorted(order) || schema.Pattern == nets.Pixel && schema.Columns == nil) {
		return nil
	}
	return invalid.Errorf("the model was not trained on a colour picture's pixels or windows")
}

// Eye works on one frame after another, with the same buffers.
type Eye struct {
	kernel.Vision
	pattern  nets.Pattern
	pixels   []byte
	features []float32
	levels   []uint8
}

// Open takes a model's pattern, and its nets if they are small enough to be fused with the features.
func Open(backend kernel.Backend, pattern nets.Pattern, fused *kernel.PixelNets) (*Eye, error) {
	vision, err := backend.NewVision(fused)
	return &Eye{Vision: vision, pattern: pattern}, err
}

// Frame takes a picture's own bytes if it can, and otherwise a copy that lasts until the next call.
func (e *Eye) Frame(m image.Image) (kernel.Frame, error) {
	if err := picture.CheckSize(m); err != nil {
		return kernel.Frame{}, err
	}
	f := kernel.Frame{Width: m.Bounds().Dx(), Height: m.Bounds().Dy()}
	if f.Width > kernel.MaxFrameWidth {
		return f, invalid.Errorf("the picture is %d pixels wide, and the limit is %d", f.Width, kernel.MaxFrameWidth)
	}
	if plain, ok := m.(*image.NRGBA); ok && plain.Stride == 4*f.Width {
		f.Pixels = plain.Pix
	} else {
		e.pixels = picture.FromImage(m).Bytes(e.pixels).Pix
		f.Pixels = e.pixels
	}
	return f, nil
}

// Features gives a row for each pixel in the rows from up to to. It lasts until the next call.
func (e *Eye) Features(ctx context.Context, f kernel.Frame, from, to int) (nets.Matrix, error) {
	x := nets.Matrix{Rows: (to - from) * f.Width, Cols: len(Schema(e.pattern).Columns)}
	e.features = slices.Grow(e.features[:0], x.Rows*x.Cols)[:x.Rows*x.Cols]
	if x.Values = e.features; e.pattern == nets.Window {
		return x, e.Windows(ctx, f, from, to, x.Values)
	}
	for i, pixels := 0, f.Rows(from, to); i < x.Rows; i++ {
		x.Values[3*i], x.Values[3*i+1], x.Values[3*i+2] = float32(pixels[4*i]), float32(pixels[4*i+1]), float32(pixels[4*i+2])
	}
	return x, nil
}

// EachStrip passes on the features of a frame, with the index of their first pixel.
func (e *Eye) EachStrip(ctx context.Context, f kernel.Frame, use func(first int, x nets.Matrix) error) error {
	for from, strip := 0, max(1, limits.StripPixels/f.Width); from < f.Height; from += strip {
		x, err := e.Features(ctx, f, from, min(f.Height, from+strip))
		if err == nil {
			err = use(from*f.Width, x)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Target is a class to follow, and the reach of the box that its object should fill.
type Target struct{ Class, Reach int }

// Follow finds a class by its label or, given none, takes the one that was rarest in training.
func Follow(schema nets.Schema, classes []string, label string) (Target, error) {
	if label == "" {
		painted := slices.DeleteFunc(slices.Clone(classes), func(class string) bool { return schema.Areas[class].Pixels == 0 })
		if len(painted) == 0 {
			return Target{}, invalid.Errorf("the model does not say which class was rarest: name the one to follow")
		}
		label = slices.MinFunc(painted, func(a, b string) int { return cmp.Compare(schema.Areas[a].Pixels, schema.Areas[b].Pixels) })
	}
	t, area := Target{Class: slices.Index(classes, label), Reach: 1}, schema.Areas[label]
	if t.Class < 0 {
		return t, invalid.Errorf("the model has no class %.40q; it has %.40q", label, classes[:min(len(classes), 12)])
	}
	if area.Pixels > 0 && area.Runs > 0 {
		const mostReach = 4
		thickness := min(area.Pixels/area.Runs, int(math.Sqrt(float64(area.Pixels))))
		t.Reach = max(0, min(mostReach, (thickness-1)/2))
	}
	return t, nil
}

// Scorer gives, for some pixels' features, a way to get each one's probability of being the object.
type Scorer func(x nets.Matrix) (probability func(row int) float32, _ error)

// Find locates a target, by the scorer or, if that is nil, by the eye's own nets.
func (e *Eye) Find(ctx context.Context, m image.Image, target Target, score Scorer) (nets.Spot, error) {
	f, err := e.Frame(m)
	var spot kernel.Spot
	switch {
	case err != nil:
	case f.Width*f.Height > kernel.MaxLocatedPixels:
		err = invalid.Errorf("the frame is %dx%d, and the limit for tracking is %d pixels", f.Width, f.Height, kernel.MaxLocatedPixels)
	case score == nil:
		spot, err = e.Track(ctx, f, target.Class, target.Reach)
	default:
		spot, err = e.scoreAndLocate(ctx, f, target, score)
	}
	if err != nil || spot.Confidence < 0.5 {
		return nets.Spot{Confidence: spot.Confidence}, err
	}
	origin := m.Bounds().Min
	return nets.Spot{Found: true, X: spot.X + float32(origin.X), Y: spot.Y + float32(origin.Y), Confidence: spot.Confidence}, nil
}

func (e *Eye) scoreAndLocate(ctx context.Context, f kernel.Frame, target Target, score Scorer) (kernel.Spot, error) {
	e.levels = e.levels[:0]
	if err := e.EachStrip(ctx, f, func(_ int, x nets.Matrix) error {
		probability, err := score(x)
		for row := 0; row < x.Rows && err == nil; row++ {
			e.levels = append(e.levels, kernel.Level(probability(row)))
		}
		return err
	}); err != nil {
		return kernel.Spot{}, err
	}
	return e.Locate(ctx, kernel.Levels{Width: f.Width, Height: f.Height, Values: e.levels}, target.Reach)
}
