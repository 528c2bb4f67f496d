package models

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

func describeMLP(m *mlp.Model, d *Description) {
	sizes := strconv.Itoa(len(m.Schema().Means))
	for _, layer := range m.Nets()[0] {
		sizes += fmt.Sprint("-", len(layer.Biases))
		d.RowCost += 2 * float64(m.Len()*len(layer.Weights.Values))
	}
	d.Summary, d.Legend, d.Parameters = "one "+sizes+" net", supervisedLegend(m), []any{m.Config()}
	if m.Len() > 1 {
		d.Summary = fmt.Sprintf("%d nets of %s", m.Len(), sizes)
		d.Method += " This model averages the answers of several nets."
	}
	if curve := m.Curve(); len(curve) > 0 {
		d.Parameters = append(d.Parameters, map[string]int{"last epoch": curve[len(curve)-1].Epoch})
	}
	d.spareResults = len(m.Classes())
	d.Weights = func(unscaled bool) ([]string, nets.Matrix) { return mlpWeights(m, unscaled) }
	d.details = func() map[string]any { return mlpDetails(m) }
	d.inspect = func(w inspection) { inspectMLP(w, m) }
}

// mlpWeights has a row for each weight. Input −1 is the bias. Unscaled, the first layer takes rows in the data's own units.
func mlpWeights(m *mlp.Model, unscaled bool) (columns []string, weights nets.Matrix) {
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

func mlpDetails(m *mlp.Model) map[string]any {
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

func inspectMLP(w io.Writer, m *mlp.Model) {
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
