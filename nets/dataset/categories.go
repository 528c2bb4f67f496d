package dataset

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// collapse takes a model's schema, and makes the reader's have one feature for each of its sources.
func (r *Reader) collapse(s nets.Schema) {
	r.schema, r.features = s, len(s.Means)
	if s.Categorical == nil {
		return
	}
	r.sources = s.Sources()
	r.features, r.schema.Categorical, r.schema.Precise = len(r.sources), nil, map[int]float64{}
	r.schema.Layout = strings.ReplaceAll(s.Layout, string(categoricalRole), string(featureRole))
	r.schema.Columns, r.schema.Means = firstOfEach(r.sources, s.Columns), firstOfEach(r.sources, s.Means)
	r.schema.Least, r.schema.Greatest = firstOfEach(r.sources, s.Least), firstOfEach(r.sources, s.Greatest)
	for j, source := range r.sources {
		if remainder, precise := s.Precise[source.First]; precise {
			r.schema.Precise[j] = remainder
		}
		if source.Categories == nil {
			continue
		}
		r.coders[j] = &coder{categorical: true, values: source.Categories, codes: map[string]int{}}
		r.schema.Means[j] = float32(math.NaN()) // a gap is filled once it is expanded
		if s.Columns != nil {
			r.schema.Columns[j] = source.Name
		}
	}
	r.shares = s.Means
}

func firstOfEach[T any](sources []nets.Source, byFeature []T) (bySource []T) {
	for _, source := range sources {
		if source.First < len(byFeature) {
			bySource = append(bySource, byFeature[source.First])
		}
	}
	return bySource
}

// expandedFeatures is the width of a row once its categories are expanded.
func (r *Reader) expandedFeatures() int {
	if r.sources == nil {
		return r.features
	}
	last := r.sources[len(r.sources)-1]
	return last.First + last.Len()
}

// valueCounts has, for each categorical feature, the number of rows with each value.
type valueCounts map[int]map[string]int

func (c valueCounts) add(feature int, value string, count int) {
	if c[feature] == nil {
		c[feature] = map[string]int{}
	}
	c[feature][value] += count
}

func (r *Reader) countValues(x nets.Matrix, counts valueCounts) {
	for j, c := range r.coders {
		byCode := make([]int, len(c.values))
		for i := range x.Rows {
			if code := x.Row(i)[j]; !isGap(code) {
				byCode[int(code)]++
			}
		}
		for code, count := range byCode {
			if count > 0 {
				counts.add(j, c.values[code], count)
			}
		}
	}
}

// settleCategories follows the last training row. It keeps the values of the rows that are left, and sorts them.
func (r *Reader) settleCategories(counts valueCounts) error {
	if !r.hasCategories() {
		return nil
	}
	for j := range r.features {
		source := nets.Source{}
		if j > 0 {
			source.First = r.expandedFeatures()
		}
		if r.schema.Columns != nil {
			source.Name = r.schema.Columns[j]
		}
		shares := []float32{0}
		if r.isCategorical(j) {
			if err := r.refuseAsCategories(j, len(counts[j]) > limits.Categories, true); err != nil {
				return err
			}
			if source.Categories, shares = sortValues(counts[j]); source.Categories == nil {
				return filename.Wrap(r.files[0].path, fmt.Errorf("%s has no values; leave it out with --ignore", r.featureName(j)))
			}
			r.noteAlikeValues(j, source.Categories)
		}
		r.sources, r.shares = append(r.sources, source), append(r.shares, shares...)
	}
	if err := checkFeatureLimit(r.expandedFeatures()); err != nil {
		return filename.Wrap(r.files[0].path, err)
	}
	return nil
}

// sortValues also returns each one's share of the rows that have one.
func sortValues(counts map[string]int) (sorted []string, shares []float32) {
	present := 0
	for _, count := range counts {
		present += count
	}
	sorted = labelset.Sort(slices.Collect(maps.Keys(counts)))
	for _, value := range sorted {
		shares = append(shares, float32(float64(counts[value])/float64(present)))
	}
	return sorted, shares
}

// sortCodes turns the reader's codes into places among the settled categories.
func (r *Reader) sortCodes(x nets.Matrix) {
	for j, source := range r.sources {
		if source.Categories == nil {
			continue
		}
		delete(x.Remainders, j)
		places := labelset.Places(source.Categories, r.coders[j].values)
		for i := range x.Rows {
			if code := &x.Row(i)[j]; !isGap(*code) {
				*code = float32(places[int(*code)])
			}
		}
	}
}

func (r *Reader) noteAlikeValues(feature int, values []string) {
	byKey := map[string]string{}
	for _, value := range values {
		key := undecorated(value)
		if other, seen := byKey[key]; seen && len(key) > 1 { // a and A may be an alphabet's
			r.noteOn(r.files[0].path, "%s has the values %.40q and %.40q, which look alike and are separate categories; if they are one, spell them alike",
				r.featureName(feature), other, value)
			return
		}
		byKey[key] = value
	}
}

// expand gives each code its column's 0/1 features. A missing one becomes gaps, or the values' shares in training.
func (r *Reader) expand(x nets.Matrix) nets.Matrix {
	if r.sources == nil {
		return x
	}
	wide := nets.Matrix{Rows: x.Rows, Cols: r.expandedFeatures(), Gaps: x.Gaps}
	wide.Values = make([]float32, wide.Rows*wide.Cols)
	missing := r.shares
	if x.Gaps {
		missing = slices.Repeat([]float32{float32(math.NaN())}, wide.Cols)
	}
	for i := range x.Rows {
		row := wide.Row(i)
		for j, v := range x.Row(i) {
			switch source := &r.sources[j]; {
			case source.Categories == nil:
				row[source.First] = v
			case isGap(v):
				copy(row[source.First:][:source.Len()], missing[source.First:])
			case v != unseenCode:
				row[source.First+int(v)] = 1
			}
		}
	}
	if len(x.Remainders) > 0 {
		wide.Remainders = map[int][]float64{}
	}
	for j, remainders := range x.Remainders {
		wide.Remainders[r.sources[j].First] = remainders
	}
	return wide
}

// expandSchema describes expanded rows.
func (r *Reader) expandSchema(s nets.Schema) nets.Schema {
	if r.sources == nil {
		return s
	}
	if r.options.Model != nil {
		whole := model.CloneSchema(*r.options.Model)
		whole.NoData = s.NoData
		return whole
	}
	layout, column := []byte(s.Layout), -1
	var names []string
	for _, source := range r.sources {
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
	if s.Columns != nil {
		s.Columns = names
	}
	s.Layout = string(layout)
	return s
}
