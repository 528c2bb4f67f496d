package trained

import (
	"context"
	"image"

	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/internal/sight"
	"github.com/vkann/vkann/nets"
)

// FramePredictor is a predictor that can also take a picture's own pixels.
type FramePredictor interface {
	PredictFrame(context.Context, image.Image) (Prediction, error)
}

// Tracker finds one class's object in frame after frame.
type Tracker struct {
	Locate func(context.Context, image.Image) (nets.Spot, error)
	Close  func()
}

// NewTracker follows a class of a model that takes pixels or windows. Where a model gives no
// probabilities, a pixel is the object if its winner has that label.
func NewTracker(m Model, device *nets.Device, target sight.Target) (Tracker, error) {
	classes := m.Classes()
	if net, isMLP := m.(MLP); isMLP {
		c, err := net.NewClassifier(device)
		return Tracker{func(ctx context.Context, frame image.Image) (nets.Spot, error) {
			return c.Locate(ctx, frame, classes[target.Class])
		}, c.Close}, err
	}
	backend, _ := model.Backend(device)
	predictor, err := m.NewPredictor(device, Options{Probabilities: true})
	if err != nil {
		return Tracker{}, err
	}
	eye, err := sight.Open(backend, m.Schema().Pattern, nil)
	if err != nil {
		predictor.Close()
		return Tracker{}, err
	}
	label := m.Legend().Label
	return Tracker{func(ctx context.Context, frame image.Image) (nets.Spot, error) {
		return eye.Find(ctx, frame, target, func(x nets.Matrix) (func(int) float32, error) {
			p, err := predictor.Predict(ctx, x)
			return func(row int) float32 {
				switch {
				case p.Probabilities != nil:
					return p.Probabilities[row*len(classes)+target.Class]
				case label(int(p.Winners[row])) == classes[target.Class]:
					return 1
				}
				return 0
			}, err
		})
	}, func() {
		eye.Close()
		predictor.Close()
	}}, nil
}
