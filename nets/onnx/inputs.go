package onnx

import (
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// inputs declares the inputs, and returns the unscaled features and the metadata that names the columns.
func (g *graph) inputs(schema nets.Schema, element int) (features string, metadata []string) {
	numeric, names := 0, []string{}
	for _, source := range schema.Sources() {
		if source.Categories == nil {
			numeric++
		}
		if source.Categories == nil && schema.Columns != nil {
			names = append(names, source.Name)
		}
	}
	metadata = []string{"columns", asJSON(names)}
	var parts []string
	if numeric > 0 {
		g.add(valueInfo(graphInput, "rows", element, numeric))
		parts = append(parts, "rows")
	}
	if schema.Categorical == nil {
		return "rows", metadata
	}
	g.add(valueInfo(graphInput, "categories", texts, len(schema.Categorical)))
	for i, c := range schema.Categorical {
		parts = append(parts, g.oneHot(g.columns("categories", []int64{int64(i)}), c.Categories, element))
	}
	joined := g.newName()
	g.add(node("Concat", joined, parts, attribute("axis", 1)))
	order := placesInJoined(schema, numeric)
	return g.columns(joined, order, len(order)), append(metadata, "categorical", asJSON(schema.Categorical))
}

// placesInJoined finds each feature in a row that has the numeric ones first.
func placesInJoined(schema nets.Schema, numeric int) (places []int64) {
	nextNumeric, nextCategory := int64(0), int64(numeric)
	for _, source := range schema.Sources() {
		next := &nextCategory
		if source.Categories == nil {
			next = &nextNumeric
		}
		for range source.Len() {
			places, *next = append(places, *next), *next+1
		}
	}
	return places
}

// columns picks by index. Without a shape it takes one column, and drops the axis.
func (g *graph) columns(x string, indices []int64, shape ...int) string {
	constant, picked := g.newName(), g.newName()
	g.add(initializer(constant, int64s, indices, shape...))
	g.add(node("Gather", picked, []string{x, constant}, attribute("axis", 1)))
	return picked
}

// oneHot knows each value in its usual spellings, since ONNX compares strings exactly. Any other is all zeros.
func (g *graph) oneHot(cells string, values []string, element int) string {
	var keys []string
	var codes []int
	for code, value := range values {
		letters := []rune(strings.ToLower(value))
		capitalized := strings.ToUpper(string(letters[:1])) + string(letters[1:])
		spellings := []string{value, string(letters), capitalized, strings.ToUpper(value), value + ".0"}
		for i, spelling := range spellings {
			if slices.Index(spellings, spelling) == i && category.Find(values, spelling) == code {
				keys, codes = append(keys, spelling), append(codes, code)
			}
		}
	}
	coded, features, cast := g.newName(), g.newName(), g.newName()
	g.add(node("LabelEncoder", coded, []string{cells}, inMLDomain(), textsAttribute("keys_strings", keys), integersAttribute("values_int64s", codes)))
	g.add(node("OneHotEncoder", features, []string{coded}, inMLDomain(), integersAttribute("cats_int64s", seeded.Sequence(len(values))), attribute("zeros", 1)))
	g.add(node("Cast", cast, []string{features}, attribute("to", element)))
	return cast
}
