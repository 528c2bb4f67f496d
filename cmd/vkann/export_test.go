package main

import (
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/expect"
)

// csvNumbers parses the rows below a header, from a column on.
func csvNumbers(text string, firstColumn int) (rows [][]float64) {
	for _, cells := range expect.Must(csv.NewReader(strings.NewReader(text)).ReadAll())[1:] {
		var row []float64
		for _, cell := range cells[firstColumn:] {
			row = append(row, parseNumber(cell))
		}
		rows = append(rows, row)
	}
	return rows
}

func littleEndianFloats(data []byte) (values []float64) {
	for word := range slices.Chunk(data, 4) {
		values = append(values, float64(math.Float32frombits(binary.LittleEndian.Uint32(word))))
	}
	return values
}

func classifiedProbabilities(t *testing.T, input string) [][]float64 {
	printed, _ := vkann(t, 0, "classify --model m.bin --scores "+input)
	return csvNumbers(printed, 2)
}

// exported returns m.bin's weights as CSV, and checks that .npy has the same.
func exported(t *testing.T, flags string) string {
	t.Helper()
	vkann(t, 0, "export --model m.bin -o w.csv --force "+flags)
	vkann(t, 0, "export --model m.bin -o w.npy "+flags)
	rows := csvNumbers(read("w.csv"), 0)
	header, data, _ := strings.Cut(read("w.npy")[10:], "\n")
	mustMatch(t, header, fmt.Sprintf(`'descr': '<f4', 'fortran_order': False, 'shape': \(%d, %d\)`, len(rows), len(rows[0])))
	expect.Within(t, 1e-6, littleEndianFloats([]byte(data)), slices.Concat(rows...)...)
	return read("w.csv")
}

func TestExportedCategoriesAndRows(t *testing.T) {
	enter(t, "cpu")
	for kind, want := range map[string][2]string{
		"fuzzyart --vigilance 0.75": {"depth,not depth\n0,0.875\n1,0\n", "depth\n0.5\n8\n"},
		"artmap --vigilance 0.75":   {"depth,not depth\n0,0.875\n1,0\n", "depth\n0.5\n8\n"},
		"knn --k 1":                 {"depth\n0\n0.125\n1\n", "depth\n0\n1\n8\n"},
		"parzen":                    {"depth\n0\n0.125\n1\n", "depth\n0\n1\n8\n"},
	} {
		vkann(t, 0, "train "+kind+" --label site --scale minmax -o m.bin t.csv")
		expect.Equal(t, [2]string{exported(t, ""), exported(t, "--unscaled")}, want)
	}
}

type denseLayer struct {
	Weights [][]float64
	Biases  []float64
}

// parseNets reads rows of net, layer, input, output and weight.
func parseNets(text string, count int, sizes ...int) [][]denseLayer {
	all := make([][]denseLayer, count)
	for net := range all {
		for i, outputs := range sizes[1:] {
			weights := slices.Collect(slices.Chunk(make([]float64, sizes[i]*outputs), outputs))
			all[net] = append(all[net], denseLayer{weights, make([]float64, outputs)})
		}
	}
	for _, row := range csvNumbers(text, 0) {
		layer, input, output := all[int(row[0])][int(row[1])], int(row[2]), int(row[3])
		if input == -1 {
			layer.Biases[output] = row[4]
		} else {
			layer.Weights[input][output] = row[4]
		}
	}
	return all
}

func mapValues(x []float64, f func(float64) float64) (y []float64) {
	for _, v := range x {
		y = append(y, f(v))
	}
	return y
}

func softmax(x []float64) []float64 {
	return mapValues(x, func(v float64) float64 { return math.Exp(v - floats.LogSumExp(x)) })
}

func (l denseLayer) apply(x []float64) []float64 {
	y := slices.Clone(l.Biases)
	for i, v := range x {
		floats.AddScaled(y, v, l.Weights[i])
	}
	return y
}

func TestExportedNetsGiveWhatClassifyGives(t *testing.T) {
	enter(t, "cpu")
	write("rows.csv", knownRows)
	vkann(t, 0, "train mlp --label site --range 4:12 --hidden 4 --activation tanh --rate 0.05 --epochs 10 --restarts 3 --keep 2 -o m.bin rows.csv")
	text, want := exported(t, ""), classifiedProbabilities(t, "rows.csv")
	mustMatch(t, text, `^net,layer,input,output,weight\n(.*\n){54}$`)
	scaled, unscaled := parseNets(text, 2, 2, 4, 3), parseNets(exported(t, "--unscaled"), 2, 2, 4, 3)
	expect.Equal(t, printedJSON[struct{ Nets [][]denseLayer }](t, "inspect --json m.bin").Nets, scaled)
	predict := func(all [][]denseLayer, x ...float64) []float64 {
		mean := make([]float64, 3)
		for _, net := range all {
			floats.AddScaled(mean, 0.5, softmax(net[1].apply(mapValues(net[0].apply(x), math.Tanh))))
		}
		return mean
	}
	for i, x := range knownFeatures {
		expect.Within(t, 1e-5, predict(scaled, (x[0]-4)/8, (x[1]-4)/8), want[i]...)
		expect.Within(t, 1e-5, predict(unscaled, x...), want[i]...)
	}
}
