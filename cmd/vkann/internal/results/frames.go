package results

import (
	"context"

	"github.com/vkann/vkann/cmd/vkann/internal/frames"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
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
