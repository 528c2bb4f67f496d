package kinds

import (
	"context"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/onnx"
	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

type mlpModel struct{ *mlp.Model }

func (m mlpModel) Summary() string {
	sizes := strconv.Itoa(len(m.Schema().Means))
	for _, layer := range m.Nets()[0] {
		sizes += fmt.Sprint("-", len(layer.Biases))
	}
	if m.Len() == 1 {
		return "one " + sizes + " net"
	}
	return fmt.Sprintf("%d nets of %s", m.Len(), sizes)
}

func (m mlpModel) RowWork() (work float64) {
	for _, layer := range m.Nets()[0] {
		work += 2 * float64(m.Len()*len(layer.Weights.Values))
	}
	return work
}

func (m mlpModel) Legend() trained.Legend { return trained.SupervisedLegend(m) }

func (m mlpModel) NewPredictor(device *nets.Device, options trained.Options) (trained.Predictor, error) {
	c, err := m.NewClassifier(device)
	if trained.IsRegression(m) {
		return trained.NewRegressionPredictor(options, len(m.Schema().Targets), func(ctx context.Context, x nets.Matrix) ([][]float64, []float64, error) {
			result, err := c.Classify(ctx, x)
			return result.Values, nil, err
		}, c.Close), err
	}
	return mlpPredictor{trained.NewClassPredictor(options, len(m.Classes()), func(ctx context.Context, x nets.Matrix) (nets.Prediction, []float64, error) {
		result, err := c.Classify(ctx, x)
		return result, nil, err
	}, c.Close), c}, err
}

type mlpPredictor struct {
	trained.Predictor
	classifier *mlp.Classifier
}

func (p mlpPredictor) PredictFrame(ctx context.Context, frame image.Image) (trained.Prediction, error) {
	result, err := p.classifier.ClassifyImage(ctx, frame)
	return trained.Prediction{Winners: result.Classes, Scores: result.Scores}, err
}

func (m mlpModel) WriteONNX(w io.Writer) error { return onnx.Write(w, m.Model) }

func (mlpModel) DefaultView(hasInput bool) string {
	if hasInput {
		return "confusion"
	}
	return "loss"
}

func (m mlpModel) Plot(_ context.Context, w io.Writer, p trained.PlotRequest) error {
	if p.View != "loss" {
		return trained.ErrNoSuchView
	}
	return chart.WriteCurves(w, p.Format, "epoch", "loss", m.curves())
}

func (m mlpModel) curves() []chart.Curve {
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

// Export has a row for each weight. Input −1 is the bias. Unscaled, the first layer takes rows in the data's own units.
func (m mlpModel) Export(unscaled bool) (columns []string, weights nets.Matrix) {
	columns = []string{"net", "layer", "input", "output", "weight"}
	all := m.Nets()
	if unscaled {
		all = m.UnscaledNets()
	}
	var remainders []float64
	for n, net := range all {
		for l, layer := range net {
			remainders = append(remainders, remaindersOf(layer)...)
			for i, w := range slices.Concat(layer.Biases, layer.Weights.Values) {
				weights.Values = append(weights.Values, float32(n), float32(l), float32(i/len(layer.Biases)-1), float32(i%len(layer.Biases)), w)
			}
		}
	}
	weights.Rows, weights.Cols = len(weights.Values)/len(columns), len(columns)
	if all[0][0].BiasRemainders != nil {
		weights.Remainders = map[int][]float64{len(columns) - 1: remainders}
	}
	return columns, weights
}

// remaindersOf has one for each bias, and then for each weight.
func remaindersOf(layer mlp.Layer) []float64 {
	outputs := len(layer.Biases)
	remainders := make([]float64, outputs+len(layer.Weights.Values))
	copy(remainders, layer.BiasRemainders)
	for output, column := range layer.Weights.Remainders {
		for input, remainder := range column {
			remainders[(1+input)*outputs+output] = remainder
		}
	}
	return remainders
}

func (m mlpModel) Details() map[string]any {
	var all [][]map[string]any
	for n, net := range m.Nets() {
		all = append(all, nil)
		for _, layer := range net {
			all[n] = append(all[n], map[string]any{"weights": rowsOf(layer.Weights), "biases": layer.Biases})
		}
	}
	details := map[string]any{"parameters": m.Config(), "curve": m.Curve(), "nets": all}
	if s := m.TargetScaling(); s != nil {
		details["target_means"], details["target_deviations"] = s.Offset, s.Span
	}
	return details
}

func (m mlpModel) Describe(w io.Writer) {
	c := m.Config()
	fmt.Fprintf(w, "settings\t%s, %s loss, %s\n", c.Activation, c.Loss, c.Optimizer)
	if curve := m.Curve(); len(curve) > 0 {
		last := curve[len(curve)-1]
		fmt.Fprintf(w, "trained\tto epoch %d, with a loss of %.4g\n", last.Epoch, last.Loss)
	}
	for t, name := range m.Schema().Targets {
		if t == 0 {
			fmt.Fprint(w, "\ntarget\tmean\tdeviation\n")
		}
		s := m.TargetScaling()
		fmt.Fprintf(w, "%s\t%.12g\t%.6g\n", safetext.Line(name), s.Offset[t], s.Span[t])
	}
}
