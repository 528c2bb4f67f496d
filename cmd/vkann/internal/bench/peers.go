package bench

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/pitch"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
	"github.com/vkann/vkann/nets/vision"
)

// Arrays gives other programs the usual workloads' inputs, already scaled, and the results to check their own by.
// The results come from a device that `vkann bench` checks against the reference.
func Arrays(ctx context.Context, device *nets.Device) (map[string][]float32, error) {
	p := peerArrays{ctx, device, map[string][]float32{}}
	return p.arrays, errors.Join(p.art(), p.maps(), p.mlp(), p.parzen(), p.window())
}

type peerArrays struct {
	ctx    context.Context
	device *nets.Device
	arrays map[string][]float32
}

func floats[T int32 | byte | float64](values []T) (converted []float32) {
	for _, v := range values {
		converted = append(converted, float32(v))
	}
	return converted
}

func classesOf(data nets.Data) []float32 {
	return floats(labelset.Indices(labelset.Sort(data.Labels), data.Labels))
}

func (p peerArrays) addScaled(name string, m nets.Predictor, x nets.Matrix) {
	p.arrays[name] = m.Scaling().Apply(x).Values
}

func (p peerArrays) art() error {
	letters, err := letter(p.ctx)
	for name, c := range map[string]struct {
		nets.Data
		art.Config
	}{"clusters": {usualClusters.data(), art.DefaultConfig()}, "letter": {letters, letterConfig()}} {
		m, _, trainErr := art.Train(p.ctx, p.device, c.Data, c.Config)
		if err := errors.Join(err, trainErr); err != nil {
			return err
		}
		for _, weights := range m.Weights() {
			p.arrays[name+"-weights"] = append(p.arrays[name+"-weights"], floats(weights)...)
		}
		result, classifyErr := m.Classify(p.ctx, p.device, c.Matrix)
		p.arrays[name+"-categories"], err = floats(result.Categories), classifyErr
		p.addScaled(name, m, c.Matrix)
	}
	return err
}

func (p peerArrays) maps() error {
	for name, j := range map[string]somJob{"online": usualOnline, "batch": usualBatch, "large": largestMap} {
		data, config, err := j.setUp(p.ctx)
		if err != nil {
			return err
		}
		m, report, err := som.Train(p.ctx, p.device, data, config)
		if err != nil {
			return err
		}
		p.arrays[name+"-start"], p.arrays[name+"-error"] = config.InitWeights.Values, []float32{float32(report.QuantizationError)}
		p.addScaled(name+"-rows", m, data.Matrix)
	}
	return nil
}

func (p peerArrays) mlp() error {
	data, err := pictures(p.ctx, usualPictures)
	if err != nil {
		return err
	}
	t, start := paperNet(data.Rows)
	p.arrays["pictures"], p.arrays["pictures-classes"], p.arrays["net-start"] = data.Values, classesOf(data), start.Weights
	p.arrays["net-after"], err = trainedWeights(p.ctx, p.device, t, examples(t.Layers, data), start, 1)
	return err
}

func (p peerArrays) parzen() error {
	training, test, err := labelledLetter(p.ctx)
	if err != nil {
		return err
	}
	m, _, err := parzen.Train(p.ctx, p.device, training, paperParzenConfig)
	if err != nil {
		return err
	}
	result, err := m.Classify(p.ctx, p.device, test.Matrix)
	p.arrays["parzen-classes"], p.arrays["parzen-probabilities"] = classesOf(training), result.Probabilities.Values
	p.addScaled("parzen-rows", m, training.Matrix)
	p.addScaled("parzen-queries", m, test.Matrix)
	return err
}

func (p peerArrays) window() error {
	m, err := ballNet(p.ctx)
	if err != nil {
		return err
	}
	frame := pitch.Frame(1)
	windows, windowsErr := vision.Windows(p.ctx, p.device, frame)
	result, err := m.Classify(p.ctx, p.device, windows.Matrix)
	for _, layer := range m.UnscaledNets()[0] {
		p.arrays["ball-net"] = append(append(p.arrays["ball-net"], layer.Weights.Values...), layer.Biases...)
	}
	p.arrays["frame"], p.arrays["ball-probabilities"] = floats(frame.Pix), result.Probabilities.Values
	return errors.Join(windowsErr, err)
}
