package onnx

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets"
)

// This file finds the missing values in a graph's inputs. Means take their place, and the rows are then answered or withheld.

// numbersPresent tells, for each value of the input "rows", whether it is one.
func (g *graph) numbersPresent(schema nets.Schema, element int) string {
	present := g.apply("Less", g.apply("Abs", "rows"), g.numbers(element, missing.FillSize)) // NaN is less than nothing
	if schema.Pattern == nets.Window || schema.Pattern == nets.Image {
		return present // their no-data values are of the pixels that the features were made from
	}
	var values []float64
	for _, v := range schema.NoData {
		if math.Abs(v) < missing.FillSize {
			values = append(values, float64(float32(v)))
		}
		if math.Abs(v) < missing.FillSize && element == float64s {
			values = append(values, v)
		}
	}
	for _, v := range missing.Union(values, nil) {
		present = g.apply("And", present, g.apply("Not", g.apply("Equal", "rows", g.numbers(element, v))))
	}
	return present
}

// categoriesPresent does the same for the input "categories".
func (g *graph) categoriesPresent(schema nets.Schema) string {
	texts := missing.Union(schema.NoDataText, []string{""})
	absent := g.applyWith("LabelEncoder", []string{"categories"}, inMLDomain(), textsAttribute("keys_strings", texts),
		integersAttribute("values_int64s", slices.Repeat([]int{1}, len(texts))), attribute("default_int64", 0))
	return g.apply("Not", g.cast(absent, booleans))
}

// filled puts its mean in place of each feature that is missing or was constant in training. Present has a flag for each feature.
func (g *graph) filled(schema nets.Schema, features, present string, element int) string {
	means, varies := make([]float64, len(schema.Means)), make([]bool, len(schema.Means))
	for j, mean := range schema.Means {
		means[j], varies[j] = float64(mean)+schema.Precise[j], schema.CountsConstants || !schema.IsConstant(j)
	}
	if slices.Contains(varies, false) {
		present = g.apply("And", present, g.flags(varies))
	}
	return g.apply("Where", present, features, g.numbers(element, means...))
}

// output declares a result with some columns, or with one value for each row. A row that is not answered
// gets NaN, or −1 in place of an index.
func (g *graph) output(name, result string, element int, columns ...int) {
	g.add(valueInfo(graphOutput, name, element, columns...))
	if g.usable == "" {
		g.add(node("Identity", name, []string{result}))
		return
	}
	least := g.applyWith("ReduceMin", []string{g.cast(g.usable, float32s)}, integersAttribute("axes", []int{1}), attribute("keepdims", len(columns)))
	none := math.NaN()
	if element == int64s {
		none = -1
	}
	g.add(node("Where", name, []string{g.cast(least, booleans), result, g.numbers(element, none)}))
}
