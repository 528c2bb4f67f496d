package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/onnx"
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
		values[name] = tensorValues(tensor)
		for _, dim := range tensor.all(tensorDims) {
			size, columns[name] = size*dim.integer(), dim.integer()
		}
		expect.Equal(t, size, len(values[name]))
	}
	for _, node := range graph.all(graphNode) {
		var inputs [][]float64
		width := 0 // of the last constant
		for _, name := range node.all(nodeInput) {
			inputs, width = append(inputs, values[string(name)]), columns[string(name)]
		}
		operator := string(node.get(nodeOperator))
		if operator == "ArgMax" {
			attributes := map[string]int{}
			for _, attribute := range node.all(nodeAttribute) {
				attributes[string(attribute.get(1))] = attribute.get(3).integer()
			}
			expect.Equal(t, attributes, map[string]int{"axis": 1, "keepdims": 0})
		}
		values[string(node.get(nodeOutput))] = applyOperator(t, operator, inputs, width)
	}
	return values
}

// tensorValues gives false and true as 0 and 1.
func tensorValues(tensor protoMessage) (values []float64) {
	const int64s, booleans, float64s = 7, 9, 11
	raw := tensor.get(tensorRawData)
	switch tensor.get(tensorType).integer() {
	case int64s:
		return []float64{float64(int64(binary.LittleEndian.Uint64(raw)))}
	case float64s:
		values = make([]float64, len(raw)/8)
		expect.Must(binary.Decode(raw, binary.LittleEndian, values))
		return values
	case booleans:
		for _, flag := range raw {
			values = append(values, float64(flag))
		}
		return values
	}
	return littleEndianFloats(raw)
}

func oneIf(condition bool) float64 { return map[bool]float64{true: 1}[condition] }

var onnxFunctions = map[string]func(float64) float64{
	"Relu": func(x float64) float64 { return max(0, x) }, "Sigmoid": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, "Tanh": math.Tanh,
	"Neg": func(x float64) float64 { return -x }, "Softplus": func(x float64) float64 { return math.Log1p(math.Exp(x)) },
	"Abs": math.Abs, "Not": func(x float64) float64 { return 1 - x }, "Log": math.Log, "Exp": math.Exp, "Sqrt": math.Sqrt,
	"Sign": func(x float64) float64 { return oneIf(x > 0) - oneIf(x < 0) },
}

// onnxPairwise has the operators of two inputs, either of which may be one value for all.
var onnxPairwise = map[string]func(a, b float64) float64{
	"Add": func(a, b float64) float64 { return a + b }, "Sub": func(a, b float64) float64 { return a - b },
	"Mul": func(a, b float64) float64 { return a * b }, "Div": func(a, b float64) float64 { return a / b },
	"Less": func(a, b float64) float64 { return oneIf(a < b) }, "Greater": func(a, b float64) float64 { return oneIf(a > b) },
	"Equal": func(a, b float64) float64 { return oneIf(a == b) }, "And": func(a, b float64) float64 { return a * b },
}

func applyOperator(t *testing.T, operator string, inputs [][]float64, width int) []float64 {
	x := slices.Clone(inputs[0])
	if pairwise := onnxPairwise[operator]; pairwise != nil {
		x = make([]float64, max(len(x), len(inputs[1])))
		for i := range x {
			x[i] = pairwise(inputs[0][i%len(inputs[0])], inputs[1][i%len(inputs[1])])
		}
		return x
	}
	switch operator {
	case "Identity", "Cast":
	case "ReduceMin":
		return []float64{floats.Min(x)}
	case "Where": // broadcasts one value
		chosen := slices.Clone(inputs[1])
		for i := range chosen {
			if x[i%len(x)] == 0 {
				chosen[i] = inputs[2][i%len(inputs[2])]
			}
		}
		return chosen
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

func TestAnONNXGraphAppliesTheThreshold(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "x,state\n0,ok\n1,ok\n2,ok\n3,ok\n4.5,fault\n5.2,ok\n6,ok\n9,fault\n")
	for threshold, want := range map[string][]float64{"0.15": {1, 0, 0}, "0.5": {1, 1, 0}, "ok=0.01": {1, 1, 1}} {
		vkann(t, 0, "train mlp --hidden none --epochs 200 --rate 0.1 --label state -o m.bin t.csv --threshold "+threshold)
		vkann(t, 0, "export --model m.bin -o m.onnx")
		for i, x := range []float64{0, 4.4, 9} {
			expect.Equal(t, runONNX(t, protoMessage(read("m.onnx")).get(modelGraph), []float64{x})["class"], want[i:i+1])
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

func TestAnONNXGraphAppliesAndUndoesTransforms(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "a,b,c,y\n1,0,-70,2\n10,3,0,8\n,8,4,50\n1000,99,900,800\n")
	train := "train mlp --transform a=log --transform b=log1p --transform c=asinh:5 --scale robust --missing mean --hidden 4 --epochs 30 --rate 0.05 -o m.bin t.csv "
	exported := func(flags string) protoMessage {
		vkann(t, 0, train+flags)
		vkann(t, 0, "export --model m.bin -o m.onnx")
		return protoMessage(read("m.onnx")).get(modelGraph)
	}
	for _, function := range []string{"log", "log1p", "asinh:3"} {
		graph, want := exported("--target y --transform y="+function), predictedColumn(t, "predict --model m.bin t.csv")
		for i, row := range [][]float64{{1, 0, -70}, {10, 3, 0}, {math.NaN(), 8, 4}, {1000, 99, 900}} {
			expect.Within(t, 1e-5*math.Abs(want[i]), runONNX(t, graph, row)["values"], want[i])
		}
		expect.Equal(t, fmt.Sprint(runONNX(t, graph, []float64{0, 3, 0})["values"]), "[NaN]")
	}
	expect.Equal(t, runONNX(t, exported("--label y"), []float64{10, -1, 0})["class"], []float64{-1})
}

func TestAnONNXGraphFillsAGapOrWithholdsItsRow(t *testing.T) {
	device, config := expect.Must(nets.Open("cpu")), mlp.DefaultConfig()
	defer device.Close()
	config.Hidden, config.Epochs = []int{4}, 2
	for _, missing := range []string{"mean", "skip", ""} {
		data := nets.Data{
			Matrix: nets.Matrix{Rows: 3, Cols: 3, Values: []float32{0, 1, 2024, 1, 2, 2024, 5, 6, 2024}}, Labels: []string{"a", "a", "b"},
			Schema: nets.Schema{NoData: []float64{-999.9, math.NaN()}, Missing: missing},
		}
		m, _, err := mlp.Train(t.Context(), device, data, config)
		var file bytes.Buffer
		expect.Must(0, onnx.Write(&file, expect.Must(m, err)))
		graph := protoMessage(file.Bytes()).get(modelGraph)
		atMean := expect.Must(m.Predict(t.Context(), device, nets.Matrix{Rows: 1, Cols: 3, Values: []float32{1, 3, 2024}}))
		want := []float64{atMean.Probabilities.At(0, 0), atMean.Probabilities.At(0, 1)}
		expect.Within(t, 1e-5, runONNX(t, graph, []float64{1, 3, 2031})["probabilities"], want...) // a constant has no influence
		for _, gap := range []float64{float64(float32(-999.9)), math.NaN(), math.Inf(1), -3.4e38, 9.96921e36} {
			got := runONNX(t, graph, []float64{1, gap, 2024})
			if missing == "mean" {
				expect.Within(t, 1e-5, got["probabilities"], want...)
			} else {
				expect.Equal(t, fmt.Sprint(got["probabilities"], got["class"]), "[NaN NaN] [-1]")
			}
		}
	}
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
