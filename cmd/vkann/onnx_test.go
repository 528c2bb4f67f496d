package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/vkann/vkann/internal/base/expect"
)

// protoMessage is an encoded message of onnx.proto, whose field numbers follow.
type protoMessage []byte

const (
	modelGraph, modelOpset, modelMetadata                  = 7, 8, 14
	graphNode, graphInitializer, graphInputs, graphOutputs = 1, 5, 11, 12
	nodeInput, nodeOutput, nodeOperator, nodeAttribute     = 1, 2, 4, 5
	tensorDims, tensorType, tensorName, tensorRawData      = 1, 2, 8, 9
)

// all returns a field's values. A varint stays encoded.
func (m protoMessage) all(field protowire.Number) (values []protoMessage) {
	for len(m) > 0 {
		number, wireType, tagLength := protowire.ConsumeTag(m)
		length := protowire.ConsumeFieldValue(number, wireType, m[tagLength:])
		value := m[tagLength:][:length]
		if wireType == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if number == field {
			values = append(values, value)
		}
		m = m[tagLength+length:]
	}
	return values
}

// get follows a path of fields.
func (m protoMessage) get(path ...protowire.Number) protoMessage {
	for _, field := range path {
		m = m.all(field)[0]
	}
	return m
}

func (m protoMessage) integer() int {
	v, _ := protowire.ConsumeVarint(m)
	return int(v)
}

// runONNX evaluates a graph on one row, and returns each of its values by name.
func runONNX(t *testing.T, graph protoMessage, row []float64) map[string][]float64 {
	values, columns := map[string][]float64{"rows": row}, map[string]int{}
	for _, tensor := range graph.all(graphInitializer) {
		name, size := string(tensor.get(tensorName)), 1
		values[name] = littleEndianFloats(tensor.get(tensorRawData))
		for _, dim := range tensor.all(tensorDims) {
			size, columns[name] = size*dim.integer(), dim.integer()
		}
		expect.Equal(t, []int{tensor.get(tensorType).integer(), size}, []int{1, len(values[name])})
	}
	for _, node := range graph.all(graphNode) {
		var inputs [][]float64
		width := 0 // of the last constant
		for _, name := range node.all(nodeInput) {
			inputs, width = append(inputs, values[string(name)]), columns[string(name)]
		}
		attributes := map[string]int{}
		for _, attribute := range node.all(nodeAttribute) {
			attributes[string(attribute.get(1))] = attribute.get(3).integer()
		}
		operator, wanted := string(node.get(nodeOperator)), map[string]int{}
		if operator == "ArgMax" {
			wanted = map[string]int{"axis": 1, "keepdims": 0}
		}
		expect.Equal(t, attributes, wanted)
		values[string(node.get(nodeOutput))] = applyOperator(t, operator, inputs, width)
	}
	return values
}

var onnxFunctions = map[string]func(float64) float64{
	"Relu": func(x float64) float64 { return max(0, x) }, "Sigmoid": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, "Tanh": math.Tanh,
	"Neg": func(x float64) float64 { return -x }, "Softplus": func(x float64) float64 { return math.Log1p(math.Exp(x)) },
}

func applyOperator(t *testing.T, operator string, inputs [][]float64, width int) []float64 {
	x := slices.Clone(inputs[0])
	switch operator {
	case "Sub":
		floats.Sub(x, inputs[1])
	case "Add":
		floats.Add(x, inputs[1])
	case "Div":
		floats.Div(x, inputs[1])
	case "Mul": // broadcasts one value
		expect.Equal(t, len(x), 1)
		return mapValues(inputs[1], func(v float64) float64 { return v * x[0] })
	case "LpNormalization":
		floats.Scale(1/max(floats.Norm(x, 2), 1e-300), x)
	case "Gemm":
		return denseLayer{slices.Collect(slices.Chunk(inputs[1], width)), inputs[2]}.apply(x)
	case "Softmax":
		return softmax(x)
	case "Mean":
		for _, other := range inputs[1:] {
			floats.Add(x, other)
		}
		floats.Scale(1/float64(len(inputs)), x)
	case "ArgMax":
		return []float64{float64(floats.MaxIdx(x))}
	default:
		if onnxFunctions[operator] == nil {
			t.Fatalf("the operator %q is unknown", operator)
		}
		return mapValues(x, onnxFunctions[operator])
	}
	return x
}

func TestAnONNXGraphGivesWhatClassifyGives(t *testing.T) {
	enter(t, "cpu")
	write("three.csv", knownRows)
	write("two.csv", strings.ReplaceAll(knownRows, ",c", ",a"))
	for _, flags := range []string{
		"--hidden 5,4 three.csv", "--hidden 4 --activation tanh --restarts 4 --keep 3 --scale minmax three.csv", "--hidden none --scale unit two.csv",
		"--hidden 4 --activation sigmoid --loss mse --range 2:9 three.csv", "--hidden 4 --loss mse --scale none two.csv",
	} {
		vkann(t, 0, "train mlp --label site --rate 0.05 --epochs 10 -o m.bin "+flags)
		vkann(t, 0, "export --model m.bin -o m.onnx")
		graph := protoMessage(read("m.onnx")).get(modelGraph)
		for i, want := range classifiedProbabilities(t, "three.csv") {
			values := runONNX(t, graph, knownFeatures[i])
			expect.Within(t, 1e-5, values["probabilities"], want...)
			expect.Equal(t, values["class"], []float64{float64(floats.MaxIdx(want))})
		}
	}
}

func TestAnONNXGraphGivesATargetInItsOwnUnits(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "a,b,price\n0,1,120\n1,3,190\n4,2,300\n")
	vkann(t, 0, "train mlp --target price --hidden 4 --restarts 3 --keep 2 --rate 0.05 -o m.bin t.csv")
	vkann(t, 0, "export --model m.bin -o m.onnx")
	got := runONNX(t, protoMessage(read("m.onnx")).get(modelGraph), []float64{1, 3})["values"]
	expect.Within(t, 1e-3, got, predictedColumn(t, "predict --model m.bin t.csv")[1])
	expect.Within(t, 5, got, 190)
}

func TestAnONNXFileDeclaresItsInterface(t *testing.T) {
	enter(t, "cpu")
	write("rows.csv", knownRows)
	vkann(t, 0, "train mlp --label site --epochs 1 -o m.bin rows.csv")
	vkann(t, 0, "export --model m.bin -o m.onnx")
	file := protoMessage(read("m.onnx"))
	got := []any{file.get(modelOpset, 2).integer()}
	for _, info := range slices.Concat(file.get(modelGraph).all(graphInputs), file.get(modelGraph).all(graphOutputs)) {
		tensor := info.get(2, 1)
		got = append(got, string(info.get(1)), tensor.get(1).integer())
		for _, dim := range tensor.get(2).all(1)[1:] {
			got = append(got, dim.get(1).integer())
		}
	}
	for _, entry := range file.all(modelMetadata) {
		got = append(got, string(entry.get(1)), string(entry.get(2)))
	}
	const float32s, int64s = 1, 7
	expect.Equal(t, got, []any{
		13, "rows", float32s, 2, "probabilities", float32s, 3, "class", int64s, "classes", `["a","b","c"]`, "columns", `["depth","flow"]`,
	})
}
