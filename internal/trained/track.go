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

// Watcher is a predictor with an eye that turns frames into its rows.
type Watcher struct {
	Predictor
	Eye *sight.Eye
}

// NewWatcher takes a model of pixels or windows.
func NewWatcher(m Model, device *nets.Device, options Options) (w Watcher, _ error) {
	backend, err := model.Backend(device)
	if err != nil {
		return w, err
	}
	if w.Predictor, err = m.NewPredictor(device, options); err != nil {
		return w, err
	}
	if w.Eye, err = sight.Open(backend, m.Schema().Pattern, nil); err != nil {
		w.Predictor.Close()
	}
	return w, err
}

// Close frees both.
func (w Watcher) Close() {
	w.Eye.Close()
	w.Predictor.Close()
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
	watcher, err := NewWatcher(m, device, Options{Probabilities: true})
	if err != nil {
		return Tracker{}, err
	}
	label := m.Legend().Label
	return Tracker{func(ctx context.Context, frame image.Image) (nets.Spot, error) {
		return watcher.Eye.Find(ctx, frame, target, func(x nets.Matrix) (func(int) float32, error) {
			p, err := watcher.Predict(ctx, x)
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
	}, watcher.Close}, nil
}
