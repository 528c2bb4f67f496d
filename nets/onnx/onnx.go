// Package onnx writes an MLP, with its scaling, as an ONNX model.
package onnx

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

type graph struct {
	fields []byte
	names  int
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

func (g *graph) apply(operator string, inputs ...string) string {
	name := g.newName()
	g.add(node(operator, name, inputs))
	return name
}

// Write writes a model whose input "rows" has the numeric columns in the data's own units: float32, or float64 with
// precise features. Any categorical columns are strings in the input "categories".
// Its outputs are "probabilities", in the order of the classes, and "class", the index of the likeliest.
// A regression has only "values", with a column for each target, in its own units.
func Write(w io.Writer, m *mlp.Model) error {
	g, schema := &graph{}, m.Schema()
	element := float32s
	if schema.Precise != nil {
		element = float64s
	}
	x, metadata := g.inputs(schema, element)
	x = g.scaled(m, x)
	var outputs []string
	for _, net := range m.Nets() {
		outputs = append(outputs, g.outputs(m, net, x))
	}
	names := []string{"classes", asJSON(m.Classes())}
	if schema.Targets != nil {
		names = []string{"targets", asJSON(schema.Targets)}
		g.values(m.TargetScaling(), g.apply("Mean", outputs...))
	} else {
		g.add(node("Mean", "probabilities", outputs))
		g.add(node("ArgMax", "class", []string{"probabilities"}, attribute("axis", 1), attribute("keepdims", 0)))
		g.add(valueInfo(graphOutput, "probabilities", float32s, len(m.Classes())))
		g.add(valueInfo(graphOutput, "class", int64s))
	}
	_, err := w.Write(modelProto(g.fields, schema.Categorical != nil, append(names, metadata...)...))
	return err
}

// values undoes the targets' scaling. They are float32, or float64 if that would lose the digits of any.
func (g *graph) values(s *nets.Scaling, z string) {
	const leastSpan, mostSize = 1e-30, 1e30
	var offsets, spans []float32
	wide := false
	for t, offset := range s.Offset {
		offsets, spans = append(offsets, float32(offset)), append(spans, float32(s.Span[t]))
		wide = wide || math.Abs(offset)+s.Span[t] > mostSize ||
			s.Span[t] > 0 && (s.Span[t] < leastSpan || precision.LargeOffset(offsets[t]-spans[t], offsets[t]+spans[t]))
	}
	element, offset, span := float32s, g.newName(), g.newName()
	if wide {
		cast := g.newName()
		g.add(node("Cast", cast, []string{z}, attribute("to", float64s)))
		element, z = float64s, cast
		g.add(initializer(offset, element, s.Offset, len(offsets)))
		g.add(initializer(span, element, s.Span, len(spans)))
	} else {
		g.add(initializer(offset, element, offsets, len(offsets)))
		g.add(initializer(span, element, spans, len(spans)))
	}
	g.add(node("Add", "values", []string{g.apply("Mul", z, span), offset}))
	g.add(valueInfo(graphOutput, "values", element, len(offsets)))
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // names always encode
	return string(text)
}

func (g *graph) scaled(m *mlp.Model, x string) string {
	s := m.Scaling()
	if s.Method == nets.Unit {
		return g.apply("LpNormalization", x)
	}
	if s.Precise != nil {
		offsets, spans, narrow := g.newName(), g.newName(), g.newName()
		g.add(initializer(offsets, float64s, s.Offset, len(s.Offset)))
		g.add(initializer(spans, float64s, s.Span, len(s.Span)))
		g.add(node("Cast", narrow, []string{g.apply("Div", g.apply("Sub", x, offsets), spans)}, attribute("to", float32s)))
		return narrow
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
