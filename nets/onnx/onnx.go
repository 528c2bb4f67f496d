// Package onnx writes an MLP, with its transforms and its scaling, as an ONNX model.
package onnx

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/transform"
)

type graph struct {
	fields []byte
	names  int
	// usable has a flag for each value of a row, which is answered only if all are set. It is empty if every row is answered.
	usable string
}

func (g *graph) add(field []byte) { g.fields = append(g.fields, field...) }

func (g *graph) newName() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *graph) constant(values []float32, shape ...int) string {
	name := g.newName()
	g.add(initializer(name, float32s, values, shape...))
	return name
}

// numbers makes a list of constants with some type of element.
func (g *graph) numbers(element int, values ...float64) string {
	var typed any = values
	switch element {
	case float32s:
		typed = converted[float32](values)
	case int64s:
		typed = converted[int64](values)
	}
	name := g.newName()
	g.add(initializer(name, element, typed, len(values)))
	return name
}

func (g *graph) flags(values []bool) string {
	name := g.newName()
	g.add(initializer(name, booleans, values, len(values)))
	return name
}

func converted[T float32 | int64](values []float64) (all []T) {
	for _, v := range values {
		all = append(all, T(v))
	}
	return all
}

func (g *graph) apply(operator string, inputs ...string) string { return g.applyWith(operator, inputs) }

func (g *graph) applyWith(operator string, inputs []string, attributes ...[]byte) string {
	name := g.newName()
	g.add(node(operator, name, inputs, attributes...))
	return name
}

func (g *graph) cast(x string, element int) string {
	return g.applyWith("Cast", []string{x}, attribute("to", element))
}

// Write writes a model whose input "rows" has the numeric columns in the data's own units: float32, or float64 with
// precise features. Any categorical columns are strings in the input "categories".
// Its outputs are "probabilities", in the order of the classes, and "class", the index of the likeliest or of the one that a threshold gives.
// A regression has only "values", with a column for each target, in its own units.
//
// NaN, an infinity, a fill value of 9e36 or more, the schema's NoData, an empty category and the schema's NoDataText are
// missing values. If its Missing is "mean", they become the column's mean or each category's share. Otherwise, and for
// a pixel, the row's results are NaN, and its class is −1. So are those of a row with a value outside its transform's domain.
func Write(w io.Writer, m *mlp.Model) error {
	g, schema := &graph{}, m.Schema()
	element := float32s
	if schema.Precise != nil {
		element = float64s
	}
	x, present, metadata := g.inputs(schema, element)
	if schema.GapPolicy() != nets.FillGaps || schema.Pattern == nets.Pixel {
		g.usable = present
	}
	if refused := g.refused(x, present, schema.Transforms); refused != "" {
		allowed := g.apply("Not", refused)
		g.usable, present = g.apply("And", cmp.Or(g.usable, allowed), allowed), g.apply("And", present, allowed)
	}
	x = g.scaled(m.Scaling(), g.filled(schema, x, present, element))
	var outputs []string
	for _, net := range m.Nets() {
		outputs = append(outputs, g.outputs(m, net, x))
	}
	names := []string{"classes", asJSON(m.Classes())}
	if schema.Targets != nil {
		names = []string{"targets", asJSON(schema.Targets)}
		g.values(m.TargetScaling(), g.apply("Mean", outputs...))
	} else {
		probabilities := g.apply("Mean", outputs...)
		g.output("probabilities", probabilities, float32s, len(m.Classes()))
		g.output("class", g.applyWith("ArgMax", []string{g.merits(schema, probabilities)}, attribute("axis", 1), attribute("keepdims", 0)), int64s)
	}
	_, err := w.Write(modelProto(g.fields, schema.Categorical != nil, append(names, metadata...)...))
	return err
}

// merits gives each class a number that is greatest for the answer. Under a threshold, its class has 1 or 0, and the other a half.
func (g *graph) merits(schema nets.Schema, probabilities string) string {
	if schema.Threshold == 0 {
		return probabilities
	}
	const unreachable = 2
	thresholds, otherwise := []float32{unreachable, unreachable}, []float32{0.5, 0.5}
	class := slices.Index(schema.Classes, schema.Positive)
	thresholds[class], otherwise[class] = float32(schema.Threshold), 0
	return g.apply("Where", g.apply("Less", probabilities, g.constant(thresholds, 2)), g.constant(otherwise, 2), g.constant([]float32{1, 1}, 2))
}

// values undoes the targets' scaling and transforms. They are float32, or float64 if that would lose the digits of any.
func (g *graph) values(s *nets.Scaling, z string) {
	const leastSpan, mostSize = 1e-30, 1e30
	element := float32s
	for t, offset := range s.Offset {
		f := transform.At(s.Transforms, t)
		low, high := f.Invert(offset-s.Span[t]), f.Invert(offset+s.Span[t])
		if max(-low, high) > mostSize || s.Span[t] > 0 && (high-low < 2*leastSpan || precision.LargeOffset(float32(low), float32(high))) {
			element = float64s
		}
	}
	working := element
	if s.Transforms != nil {
		working = float64s
	}
	if working == float64s {
		z = g.cast(z, working)
	}
	values := g.inverted(g.apply("Add", g.apply("Mul", z, g.numbers(working, s.Span...)), g.numbers(working, s.Offset...)), s.Transforms)
	if working != element {
		values = g.cast(values, element)
	}
	g.output("values", values, element, len(s.Offset))
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // names always encode
	return string(text)
}

func (g *graph) scaled(s *nets.Scaling, x string) string {
	if s.Transforms != nil {
		x = g.transformed(g.cast(x, float64s), s.Transforms)
	}
	if s.Method == nets.Unit && s.Transforms != nil {
		x = g.cast(x, float32s)
	}
	if s.Method == nets.Unit {
		return g.apply("LpNormalization", x)
	}
	if s.Precise != nil || s.Transforms != nil {
		return g.cast(g.apply("Div", g.apply("Sub", x, g.numbers(float64s, s.Offset...)), g.numbers(float64s, s.Span...)), float32s)
	}
	// An offset is subtracted as a high and a low part, since one float32 may be too coarse for a feature that varies little.
	var high, low, spans []float32
	for i, offset := range s.Offset {
		high, low, spans = append(high, float32(offset)), append(low, float32(offset-float64(float32(offset)))), append(spans, float32(s.Span[i]))
	}
	x = g.apply("Sub", g.apply("Sub", x, g.constant(high, len(spans))), g.constant(low, len(spans)))
	return g.apply("Div", x, g.constant(spans, len(spans)))
}

var operators = map[nets.Activation]string{nets.ReLU: "Relu", nets.Sigmoid: "Sigmoid", nets.Tanh: "Tanh"}

// outputs gives one net's probabilities, or its standardised targets.
func (g *graph) outputs(m *mlp.Model, net []mlp.Layer, x string) string {
	config := m.Config()
	for i, layer := range net {
		if i > 0 {
			x = g.apply(operators[config.Activation], x)
		}
		x = g.apply("Gemm", x, g.constant(layer.Weights.Values, layer.Weights.Rows, layer.Weights.Cols), g.constant(layer.Biases, len(layer.Biases)))
	}
	switch {
	case m.TargetScaling() != nil:
		return x
	case len(net[len(net)-1].Biases) == 1: // the softmax of (0, x) is (1 − σ(x), σ(x))
		x = g.apply("Mul", x, g.constant([]float32{0, 1}, 2))
	case config.Loss == mlp.Squared: // and that of ln σ(x) is the sigmoids over their sum
		x = g.apply("Neg", g.apply("Softplus", g.apply("Neg", x)))
	}
	return g.apply("Softmax", x)
}
