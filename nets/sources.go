package nets

import (
	"fmt"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
)

// Source is a column of the input, and the run of features that comes from it.
type Source struct {
	// Name is empty if the columns had no names.
	Name string `json:"name,omitempty"`
	// First is the index of its first feature.
	First int `json:"first"`
	// Categories is nil for a column of numbers, which is one feature. A categorical column has
	// a feature for each of these values, which is 1 in the rows that have it and otherwise 0, and is not scaled.
	Categories []string `json:"categories,omitempty"`
}

// Len is its number of features.
func (s Source) Len() int { return max(1, len(s.Categories)) }

// Encode sets a categorical column's features in a row, and reports whether the cell's value is known. An unknown
// one is all zeros. Spacing does not count, nor does case where that leaves one value.
func (s Source) Encode(row []float32, cell string) (known bool) {
	features, i := row[s.First:][:len(s.Categories)], category.Find(s.Categories, cell)
	clear(features)
	if i >= 0 {
		features[i] = 1
	}
	return i >= 0
}

// Sources lists the columns that the features come from, numeric and categorical, in the order of the features.
func (s Schema) Sources() (sources []Source) {
	features := strings.Count(s.Layout, "f")
	for _, c := range s.Categorical {
		features += c.Len()
	}
	features = max(features, len(s.Columns), len(s.Means))
	titles := s.titles()
	for j, rest := 0, s.Categorical; j < features; j += sources[len(sources)-1].Len() {
		source := Source{First: j}
		if len(rest) > 0 && rest[0].First == j {
			source, rest = rest[0], rest[1:]
		} else if j < len(s.Columns) {
			source.Name = titles[j]
		}
		sources = append(sources, source)
	}
	return sources
}

// FeatureNames returns a trained model's Columns or, if it has none, "feature 1", "feature 2=clay" and so on, or its [Schema.BandNames].
// A channel of an FCS file goes by its marker, here and in [Schema.Sources].
func (s Schema) FeatureNames() (names []string) {
	if s.Columns != nil {
		return s.titles()
	}
	if s.Pattern == Pixel && s.Bands != nil {
		return s.BandNames()
	}
	for i, source := range s.Sources() {
		name := fmt.Sprint("feature ", i+1)
		if source.Categories == nil {
			names = append(names, name)
		}
		for _, value := range source.Categories {
			names = append(names, name+"="+value)
		}
	}
	return names
}

// IDColumn is a column that identifies rows. It is no feature.
type IDColumn struct {
	Name  string
	Cells []string
}
