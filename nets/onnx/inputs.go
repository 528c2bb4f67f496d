package onnx

import (
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// inputs declares the inputs, and returns the unscaled features, whether each one is present, and the metadata that names the columns.
func (g *graph) inputs(schema nets.Schema, element int) (features, present string, metadata []string) {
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
	var parts, flags []string
	if numeric > 0 {
		g.add(valueInfo(graphInput, "rows", element, numeric))
		parts, flags = append(parts, "rows"), append(flags, g.numbersPresent(schema, element))
	}
	if schema.Categorical == nil {
		return "rows", flags[0], metadata
	}
	g.add(valueInfo(graphInput, "categories", texts, len(schema.Categorical)))
	for i, c := range schema.Categorical {
		parts = append(parts, g.oneHot(g.columns("categories", []int64{int64(i)}), c.Categories, element))
	}
	featurePlaces, columnPlaces := placesInJoined(schema, numeric)
	return g.joined(parts, featurePlaces), g.joined(append(flags, g.categoriesPresent(schema)), columnPlaces), append(metadata, "categorical", asJSON(schema.Categorical))
}

// joined puts some parts side by side, and picks columns from the whole.
func (g *graph) joined(parts []string, places []int64) string {
	return g.columns(g.applyWith("Concat", parts, attribute("axis", 1)), places, len(places))
}

// placesInJoined finds each feature in a row that has the numeric ones first, and its column in a row that has the numeric columns first.
func placesInJoined(schema nets.Schema, numeric int) (features, columns []int64) {
	type place struct{ feature, column int64 }
	nextNumeric, nextCategory := place{}, place{int64(numeric), int64(numeric)}
	for _, source := range schema.Sources() {
		next := &nextCategory
		if source.Categories == nil {
			next = &nextNumeric
		}
		for range source.Len() {
			features, columns = append(features, next.feature), append(columns, next.column)
			next.feature++
		}
		next.column++
	}
	return features, columns
}

// columns picks by index. Without a shape it takes one column, and drops the axis.
func (g *graph) columns(x string, indices []int64, shape ...int) string {
	constant := g.newName()
	g.add(initializer(constant, int64s, indices, shape...))
	return g.applyWith("Gather", []string{x, constant}, attribute("axis", 1))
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
	coded := g.applyWith("LabelEncoder", []string{cells}, inMLDomain(), textsAttribute("keys_strings", keys), integersAttribute("values_int64s", codes))
	features := g.applyWith("OneHotEncoder", []string{coded}, inMLDomain(), integersAttribute("cats_int64s", seeded.Sequence(len(values))), attribute("zeros", 1))
	return g.cast(features, element)
}
