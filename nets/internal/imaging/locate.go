package imaging

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// Target is a class to follow, and the reach of the box that its object should fill.
type Target struct{ Class, Reach int }

// NewTarget finds a class by its label or, given none, takes the one that was rarest in training.
func NewTarget(schema nets.Schema, classes []string, label string) (Target, error) {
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

// Find locates a target, by the scorer or, if that is nil, by the extractor's own nets.
func (e *Extractor) Find(ctx context.Context, m image.Image, target Target, score Scorer) (nets.Spot, error) {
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

func (e *Extractor) scoreAndLocate(ctx context.Context, f kernel.Frame, target Target, score Scorer) (kernel.Spot, error) {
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
