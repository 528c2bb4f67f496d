package results

import (
	"context"
	"image"
	"slices"

	"github.com/vkann/vkann/cmd/vkann/internal/frames"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/vision"
)

// StreamFrames is [Stream] for a classifier that takes a picture's own pixels.
func StreamFrames(ctx context.Context, from frames.Source, classifier *vision.Classifier, consume func(Part) error) error {
	return from.Each(ctx, func(frame frames.Frame) error {
		p, err := classifier.Classify(ctx, frame.NRGBA)
		if err != nil {
			return filename.Wrap(frame.Name, err)
		}
		part := Part{Prediction: nets.Prediction{Winners: p.Classes, Scores: p.Scores}}
		part.File, part.Pattern, part.Progress = frame.Index, nets.Pixel, float64(frame.Index+1)/float64(len(from.Files))
		part.Width, part.Height, part.Absent = frame.Rect.Dx(), frame.Rect.Dy(), picture.Transparent(frame.Pix)
		part.Window = frame.Rect
		for i := range part.Winners {
			if part.Absent == nil || !part.Absent[i] {
				part.Winners[part.Rows], part.Scores[part.Rows] = part.Winners[i], part.Scores[i]
				part.Rows++
			}
		}
		part.Winners, part.Scores = part.Winners[:part.Rows], part.Scores[:part.Rows]
		return consume(part)
	})
}

// Overlay passes on a copy of each frame with its class map laid over it.
func Overlay(ctx context.Context, from frames.Source, legend models.Legend, classifier *vision.Classifier, use func(name string, picture image.Image) error) error {
	colors := palette(legend.Colors())
	return from.Each(ctx, func(frame frames.Frame) error {
		p, err := classifier.Classify(ctx, frame.Pixels)
		if err != nil {
			return err
		}
		tinted := &image.RGBA{Pix: slices.Clone(frame.Pix), Stride: frame.Stride, Rect: frame.Rect}
		for i, winner := range p.Winners {
			pixel, c := tinted.Pix[4*i:], colors[winner-noData]
			pixel[0], pixel[1], pixel[2], pixel[3] = pixel[0]/2+c.R/2, pixel[1]/2+c.G/2, pixel[2]/2+c.B/2, 255
		}
		return use(frame.Name, tinted)
	})
}
