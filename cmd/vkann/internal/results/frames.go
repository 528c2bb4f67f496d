package results

import (
	"context"

	"github.com/vkann/vkann/cmd/vkann/internal/frames"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
)

// StreamFrames is [Stream] for a predictor that takes a picture's own pixels.
func StreamFrames(ctx context.Context, from frames.Source, predictor trained.FramePredictor, consume func(Part) error) error {
	return from.Each(ctx, func(frame frames.Frame) (err error) {
		var part Part
		if part.Prediction, err = predictor.PredictFrame(ctx, frame.NRGBA); err != nil {
			return filename.Wrap(frame.Name, err)
		}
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
