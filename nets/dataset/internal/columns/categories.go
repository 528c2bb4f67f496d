package columns

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/message"
)

// IsCategorical reports whether a feature holds the codes of categories.
func (f *Features) IsCategorical(feature int) bool {
	return f.Coders[feature] != nil && f.Coders[feature].Categorical
}

func (f *Features) hasCategories() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.Coders)), f.IsCategorical)
}

// Value is one value of a categorical feature.
type Value struct {
	Feature int
	Text    string
}

// CountValues adds the number of rows that have each value to counts.
func (f *Features) CountValues(x nets.Matrix, counts map[Value]int) {
	for j, c := range f.Coders {
		byCode := make([]int, len(c.Values))
		for i := range x.Rows {
			if code := x.Row(i)[j]; scaler.Finite(code) {
				byCode[int(code)]++
			}
		}
		for code, count := range byCode {
			if count > 0 {
				counts[Value{j, c.Values[code]}] += count
			}
		}
	}
}

// FixCategories is called after the last training row. A column's categories are the values that were counted, in the order of
// classes, so a value that only skipped rows had is none. It returns the categories of each feature.
func (f *Features) FixCategories(counts map[Value]int) (map[int][]string, error) {
	if !f.hasCategories() {
		return nil, nil
	}
	categories, present := map[int][]string{}, map[int]int{}
	for value, count := range counts {
		categories[value.Feature] = append(categories[value.Feature], value.Text)
		present[value.Feature] += count
	}
	for j := range f.Count {
		source := nets.Source{First: len(f.shares)}
		if f.Schema.Columns != nil {
			source.Name = f.Schema.Columns[j]
		}
		if f.IsCategorical(j) {
			if err := f.refuseAsCategories(j, len(categories[j]) > limits.Categories, true); err != nil {
				return nil, err
			}
			if categories[j] == nil {
				return nil, f.ErrNoValues(j, "")
			}
			categories[j] = labelset.Sort(categories[j])
			source.Categories = categories[j]
		} else {
			f.shares = append(f.shares, 0)
		}
		for _, text := range source.Categories {
			f.shares = append(f.shares, float32(float64(counts[Value{j, text}])/float64(present[j])))
		}
		f.sources = append(f.sources, source)
	}
	if err := CheckCount(f.Width()); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Origin, err)
	}
	return categories, nil
}

// ErrNoValues is the error for a training feature that is missing in every row.
func (f *Features) ErrNoValues(feature int, purpose string) error {
	return message.New("%s: %s has no values%s; leave it out with %s", f.Origin, f.Name(feature), purpose, message.Name("Options.Ignore"))
}

// Recode turns codes into indices among the fixed categories. The coders are those that coded x, in the order in which the values came.
func (f *Features) Recode(x nets.Matrix, coders map[int]*Coder) {
	for j, source := range f.sources {
		if source.Categories == nil {
			continue
		}
		delete(x.Remainders, j)
		indices := labelset.Places(source.Categories, coders[j].Values)
		for i := range x.Rows {
			if code := &x.Row(i)[j]; scaler.Finite(*code) {
				*code = float32(indices[int(*code)])
			}
		}
	}
}

// Width is the number of features once the categories are expanded.
func (f *Features) Width() int {
	if f.sources == nil {
		return f.Count
	}
	last := f.sources[len(f.sources)-1]
	return last.First + last.Len()
}

// Expand gives each code its column's 0/1 features. A missing one becomes gaps, or else the categories' shares in training.
func (f *Features) Expand(x nets.Matrix) nets.Matrix {
	if f.sources == nil {
		return x
	}
	wide := nets.Matrix{Rows: x.Rows, Cols: f.Width(), Values: make([]float32, x.Rows*f.Width()), Gaps: x.Gaps}
	missing := f.shares
	if x.Gaps {
		missing = slices.Repeat([]float32{float32(math.NaN())}, wide.Cols)
	}
	for i := range x.Rows {
		row := wide.Row(i)
		for j, v := range x.Row(i) {
			switch source := &f.sources[j]; {
			case source.Categories == nil:
				row[source.First] = v
			case !scaler.Finite(v):
				copy(row[source.First:][:source.Len()], missing[source.First:])
			case v != UnseenCode:
				row[source.First+int(v)] = 1
			}
		}
	}
	if len(x.Remainders) > 0 {
		wide.Remainders = map[int][]float64{}
	}
	for j, remainders := range x.Remainders {
		wide.Remainders[f.sources[j].First] = remainders
	}
	return wide
}

// ExpandedSchema describes the rows that Expand gives.
func (f *Features) ExpandedSchema() nets.Schema {
	if f.Model != nil {
		return *f.Model
	}
	s, layout, column := f.Schema, []byte(f.Schema.Layout), -1
	var names []string
	for _, source := range f.sources {
		column += 1 + strings.IndexByte(s.Layout[column+1:], byte(featureRole))
		if source.Categories == nil {
			names = append(names, source.Name)
			continue
		}
		layout[column], s.Categorical = byte(categoricalRole), append(s.Categorical, source)
		for _, value := range source.Categories {
			names = append(names, source.Name+"="+value)
		}
	}
	if s.Columns != nil && names != nil {
		s.Columns = names
	}
	s.Layout = string(layout)
	return s
}
