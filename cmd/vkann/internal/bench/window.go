package bench

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"slices"

	"github.com/vkann/vkann/internal/base/pitch"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/vision"
)

func windowWorkloads() (all []Workload) {
	for _, count := range []int{1, 10} {
		all = append(all, Workload{"window", fmt.Sprintf("%dx%d, features and 7-3-1 net", pitch.Width, count*pitch.Height), usualIf(count == 1), stackedFrames(count).prepare})
	}
	return all
}

// stackedFrames tracks the ball in a picture of this many frames, one below another, of which only the first has it.
type stackedFrames int

// ballNet trains the 7-3-1 net of Luo et al. on the ball and on one in 50 of the other pixels.
func ballNet(ctx context.Context) (*mlp.Model, error) {
	device, _ := nets.Open("cpu") // always opens
	defer device.Close()
	data, dataErr := vision.Windows(ctx, device, pitch.Frame(0))
	labels, labelsErr := vision.Labels(pitch.Mask(0))
	if err := errors.Join(dataErr, labelsErr); err != nil {
		return nil, err
	}
	for i, label := range labels {
		if label == "#000000" && i%50 != 0 {
			labels[i] = ""
		}
	}
	config := mlp.DefaultConfig()
	config.Hidden, config.Activation, config.Loss, config.Rate, config.Balanced, config.Restarts = []int{3}, nets.Sigmoid, mlp.Squared, 0.02, true, 8
	data.Labels, config.Epochs = labels, 50
	model, _, err := mlp.Train(ctx, device, data, config)
	return model, err
}

func (count stackedFrames) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	model, err := ballNet(ctx)
	if err != nil {
		return job{}, err
	}
	frame := image.NewNRGBA(image.Rect(0, 0, pitch.Width, int(count)*pitch.Height))
	for i := range int(count) {
		draw.Draw(frame, frame.Rect.Add(image.Pt(0, i*pitch.Height)), pitch.Frame(map[bool]int{true: 1, false: 9}[i == 0]), image.Point{}, draw.Src)
	}
	slow, err := model.NewClassifier(reference)
	if err != nil {
		return job{}, err
	}
	defer slow.Close()
	want, referenceErr := slow.Locate(ctx, frame, "")
	classifier, err := model.NewClassifier(device)
	var got nets.Spot
	return job{
		operations: product(110, len(frame.Pix)/4), bytes: float64(len(frame.Pix)), // with sliding sums
		run: func(ctx context.Context) (err error) {
			got, err = classifier.Locate(ctx, frame, "")
			return err
		},
		check: func() error {
			return near("centre and confidence", []float32{got.X - want.X, got.Y - want.Y, got.Confidence}, []float32{0, 0, max(0.5, want.Confidence)}, 0.02)
		},
		close: classifier.Close,
		arrays: func() (Arrays, error) {
			windows, err := vision.Windows(ctx, device, frame)
			if err != nil {
				return nil, err
			}
			result, err := classifier.Classify(ctx, windows.Matrix)
			arrays := Arrays{"frame": floats(frame.Pix), "ball": {got.X, got.Y}, "ball-probabilities": result.Probabilities.Values}
			for _, layer := range model.UnscaledNets()[0] {
				arrays["ball-net"] = slices.Concat(arrays["ball-net"], layer.Weights.Values, layer.Biases)
			}
			return arrays, err
		},
	}, errors.Join(err, referenceErr)
}
