package columns

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/onehot"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/message"
)

// IsCategorical reports whether a feature holds the codes of categories.
func (f *Features) IsCategorical(feature int) bool {
	return f.Coders[feature] != nil && f.Coders[feature].Categorical
}

// HasOverflowed reports whether a categorical feature has passed the limit on its values.
func (f *Features) HasOverflowed() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.Coders)), func(c *Coder) bool { return c.Overflowed })
}

func (f *Features) hasCategories() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.Coders)), f.IsCategorical)
}

// CountValues adds the number of rows that have each value to counts, by feature.
func (f *Features) CountValues(x nets.Matrix, counts map[int]map[string]int) {
	for j, c := range f.Coders {
		byCode := make([]int, len(c.Values))
		for i := range x.Rows {
			if code := x.Row(i)[j]; scaler.Finite(code) {
				byCode[int(code)]++
			}
		}
		if counts[j] == nil {
			counts[j] = map[string]int{}
		}
		for code, count := range byCode {
			if count > 0 {
				counts[j][c.Values[code]] += count
			}
		}
	}
}

// FixCategories is called after the last training row, with the count of each value of each categorical feature and their aliases.
// A column's categories are the values that were counted, in the order of classes, so a value that only skipped rows had is none.
func (f *Features) FixCategories(counts map[int]map[string]int, aliases map[int]map[string]string) error {
	if !f.hasCategories() {
		return nil
	}
	f.aliases = aliases
	for j := range f.Count {
		source := nets.Source{First: len(f.shares)}
		if f.Schema.Columns != nil {
			source.Name = f.Schema.Columns[j]
		}
		switch {
		case !f.IsCategorical(j):
			f.shares = append(f.shares, 0)
		case len(counts[j]) == 0:
			return f.ErrNoValues(j, "")
		default:
			source.Categories = labelset.Sort(slices.Collect(maps.Keys(counts[j])))
		}
		present := 0
		for _, count := range counts[j] {
			present += count
		}
		for _, text := range source.Categories {
			f.shares = append(f.shares, float32(float64(counts[j][text])/float64(present)))
		}
		f.sources = append(f.sources, source)
	}
	if err := CheckCount(f.Width()); err != nil {
		return fmt.Errorf("%s: %w", f.Origin, err)
	}
	return nil
}

// ErrNoValues is the error for a training feature that is missing in every row.
func (f *Features) ErrNoValues(feature int, purpose string) error {
	return message.New("%s: %s has no values%s; leave it out with %s", f.Origin, f.Name(feature), purpose, f.Ref(feature).Option("Ignore"))
}

// Recode turns codes into indices among the fixed categories. The coders are those that coded x, in the order in which the values came.
func (f *Features) Recode(x nets.Matrix, coders map[int]*Coder) {
	for j, source := range f.sources {
		if source.Categories == nil {
			continue
		}
		delete(x.Remainders, j)
		values := slices.Clone(coders[j].Values)
		for code, value := range values {
			values[code] = cmp.Or(f.aliases[j][value], value)
		}
		indices := labelset.Places(source.Categories, values)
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

// Coded returns a matrix that stands for rows of codes, with each code as its column's 0/1 features. A missing one becomes gaps, or else
// the categories' shares in training. Without categories it returns x.
func (f *Features) Coded(x nets.Matrix) nets.Matrix {
	if f.sources == nil {
		return x
	}
	missing, columns := f.shares, make([]onehot.Column, len(f.sources))
	if x.Gaps {
		missing = slices.Repeat([]float32{float32(math.NaN())}, f.Width())
	}
	for j, source := range f.sources {
		columns[j].First = source.First
		for code := range source.Categories {
			columns[j].Categories, columns[j].Missing = append(columns[j].Categories, int32(code)), missing[source.First:][:source.Len()]
		}
	}
	wide := (*nets.CodedRows)(onehot.New(x.Values, columns, f.Width())).Matrix()
	wide.Gaps = x.Gaps
	if len(x.Remainders) > 0 {
		wide.Remainders = map[int][]float64{}
	}
	for j, remainders := range x.Remainders {
		wide.Remainders[f.sources[j].First] = remainders
	}
	if len(x.Filled) > 0 {
		wide.Filled = map[int][]bool{}
	}
	for j, marks := range x.Filled {
		for k := range f.sources[j].Len() {
			wide.Filled[f.sources[j].First+k] = slices.Clip(marks) // the features share it, so an append must copy it
		}
	}
	return wide
}

// ExpandedSchema describes the rows that Coded gives.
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
	for index, name := range f.namesByIndex() {
		if unit := f.Units[index]; unit != "" && s.Units == nil {
			s.Units = map[string]string{name: unit}
		} else if unit != "" {
			s.Units[name] = unit
		}
	}
	return s
}
