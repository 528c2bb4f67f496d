package trained

import (
	"context"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"

	"github.com/vkann/vkann/internal/chart"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

// MLP is a multilayer perceptron, or an ensemble of them.
type MLP struct{ *mlp.Model }

func loadMLP(r io.Reader) (Model, error) {
	m, err := mlp.Load(r)
	return MLP{m}, err
}

// Kind implements [Model].
func (MLP) Kind() string { return "mlp" }

// Summary implements [Model].
func (m MLP) Summary() string {
	sizes := strconv.Itoa(len(m.Schema().Means))
	for _, layer := range m.Nets()[0] {
		sizes += fmt.Sprint("-", len(layer.Biases))
	}
	if m.Len() == 1 {
		return "one " + sizes + " net"
	}
	return fmt.Sprintf("%d nets of %s", m.Len(), sizes)
}

// RowWork implements [Model].
func (m MLP) RowWork() (work float64) {
	for _, layer := range m.Nets()[0] {
		work += 2 * float64(m.Len()*len(layer.Weights.Values))
	}
	return work
}

// Legend implements [Model].
func (m MLP) Legend() Legend { return classLegend(m.Classes(), Probability) }

// NewPredictor implements [Model].
func (m MLP) NewPredictor(device *nets.Device, options Options) (Predictor, error) {
	c, err := m.NewClassifier(device)
	return mlpPredictor{classPredictor{options, len(m.Classes()), func(ctx context.Context, x nets.Matrix) (nets.Classification, []float64, error) {
		result, err := c.Classify(ctx, x)
		return result.Classification, nil, err
	}, c.Close}, c}, err
}

type mlpPredictor struct {
	classPredictor
	classifier *mlp.Classifier
}

func (p mlpPredictor) PredictFrame(ctx context.Context, frame image.Image) (Prediction, error) {
	result, err := p.classifier.ClassifyImage(ctx, frame)
	return Prediction{Winners: result.Classes, Scores: result.Confidences}, err
}

// Curves gives the loss by epoch.
func (m MLP) Curves() []chart.Curve {
	curves := []chart.Curve{{Name: "training"}, {Name: "validation"}}
	for _, point := range m.Curve() {
		for i, loss := range []float64{point.Loss, point.Validation} {
			if i == 0 || loss > 0 {
				curves[i].Points = append(curves[i].Points, plotter.XY{X: float64(point.Epoch), Y: loss})
			}
		}
	}
	return slices.DeleteFunc(curves, func(c chart.Curve) bool { return c.Points == nil })
}

// Export implements [Model]. Input −1 is the bias. Unscaled, the first layer takes rows in the data's own units.
func (m MLP) Export(unscaled bool) (columns []string, weights nets.Matrix) {
	columns = []string{"net", "layer", "input", "output", "weight"}
	all := m.Nets()
	if unscaled {
		scale := model.ScalingOf(m)
		for _, net := range all {
			scale.Fold(net[0].Weights, net[0].Biases)
		}
	}
	for n, net := range all {
		for l, layer := range net {
			for i, w := range slices.Concat(layer.Biases, layer.Weights.Values) {
				weights.Values = append(weights.Values, float32(n), float32(l), float32(i/len(layer.Biases)-1), float32(i%len(layer.Biases)), w)
			}
		}
	}
	weights.Rows, weights.Cols = len(weights.Values)/len(columns), len(columns)
	return columns, weights
}

// Details implements [Model].
func (m MLP) Details() map[string]any {
	var all [][]map[string]any
	for n, net := range m.Nets() {
		all = append(all, nil)
		for _, layer := range net {
			all[n] = append(all[n], map[string]any{"weights": rowsOf(layer.Weights), "biases": layer.Biases})
		}
	}
	return map[string]any{"scale": m.Config().Scale, "parameters": m.Config(), "curve": m.Curve(), "nets": all}
}

// Describe implements [Model].
func (m MLP) Describe(w io.Writer) {
	c := m.Config()
	fmt.Fprintf(w, "scaling\t%s\n", scaleName(c.Scale))
	fmt.Fprintf(w, "settings\t%s, %s loss, %s\n", c.Activation, c.Loss, c.Optimizer)
	if curve := m.Curve(); len(curve) > 0 {
		last := curve[len(curve)-1]
		fmt.Fprintf(w, "trained\tto epoch %d, with a loss of %.4g\n", last.Epoch, last.Loss)
	}
}
