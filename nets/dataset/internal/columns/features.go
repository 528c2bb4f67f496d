// Package columns gives each column of a table its role, and turns the cells that were read as text into numbers.
//
// A categorical column is one feature, which holds the code of the row's value, until [Features.Expand] gives it a 0/1 feature
// for each value. So the steps in between, which check, skip and fill, see one value for each column.
package columns

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Features describes what every input must supply. A model sets it, or else the first input does.
type Features struct {
	// Schema has one feature for each column. Count is their number, or 0 until it is known.
	Schema nets.Schema
	Count  int
	// Model is the model's own schema, or nil.
	Model *nets.Schema
	// Origin is what messages call the model, or else the first input.
	Origin string
	// Training means that the categories are learned from the data.
	Training bool
	// Coders has a coder for each feature that is categorical, or may turn out to be.
	Coders map[int]*Coder
	// Units has the unit of each feature whose numbers are written with one, and that of target t at −1 − t.
	Units map[int]string
	// Precise lists the features whose remainders are read, once PreciseChosen is set.
	Precise       []int
	PreciseChosen bool
	// IDs names the first input's identifiers. It is nil until that has been read.
	IDs []string
	// others has the copied columns that are neither features nor targets, by their folded names.
	others map[string]otherColumn

	// These are nil without categories, and in training until all rows have been read.
	sources []nets.Source             // the expanded features of each column
	aliases map[int]map[string]string // by feature: the category of each value that only spells another differently
	shares  []float32                 // by expanded feature: the share of the training rows that have each category
}

// New describes columns that the first input will set.
func New(origin string, training bool) *Features {
	return &Features{Origin: origin, Training: training, Coders: map[int]*Coder{}, Units: map[int]string{}}
}

// namesByIndex has the name of each feature and target, by its index in Units.
func (f *Features) namesByIndex() map[int]string {
	names := maps.Collect(slices.All(f.Schema.Columns))
	for t, name := range f.Schema.Targets {
		names[-1-t] = name
	}
	return names
}

// OfModel describes the columns that a model was trained on.
func OfModel(trained nets.Schema) *Features {
	s := model.CloneSchema(trained)
	f := &Features{Schema: s, Count: len(s.Means), Model: &s, Origin: "the model", Coders: map[int]*Coder{}, Units: map[int]string{}, PreciseChosen: true}
	if s.Categorical != nil {
		f.sources, f.shares = s.Sources(), s.Means
		f.Count, f.Schema.Categorical, f.Schema.Precise = len(f.sources), nil, map[int]float64{}
		f.Schema.Layout = strings.ReplaceAll(s.Layout, string(categoricalRole), string(featureRole))
		f.Schema.Columns, f.Schema.Means = firstOfEach(f.sources, s.Columns), firstOfEach(f.sources, s.Means)
		f.Schema.Least, f.Schema.Greatest = firstOfEach(f.sources, s.Least), firstOfEach(f.sources, s.Greatest)
		f.Schema.Transforms = firstOfEach(f.sources, s.Transforms)
	}
	for j, source := range f.sources {
		if remainder, precise := s.Precise[source.First]; precise {
			f.Schema.Precise[j] = remainder
		}
		if source.Categories == nil {
			continue
		}
		f.Coders[j] = &Coder{Categorical: true, Values: source.Categories, codes: map[string]int{}}
		f.Schema.Means[j] = float32(math.NaN()) // so that a gap stays one, for Expand to fill
		if s.Columns != nil {
			f.Schema.Columns[j] = source.Name
		}
	}
	f.Precise = slices.Sorted(maps.Keys(f.Schema.Precise))
	if s.Units != nil {
		for index, name := range f.namesByIndex() {
			f.Units[index] = s.Units[name]
		}
	}
	return f
}

// firstOfEach picks the entry of each column's first feature.
func firstOfEach[T any](sources []nets.Source, byFeature []T) (bySource []T) {
	for _, source := range sources {
		if source.First < len(byFeature) {
			bySource = append(bySource, byFeature[source.First])
		}
	}
	return bySource
}

// Clone returns the features for another pass over the inputs, with the coders' counts at 0.
func (f *Features) Clone() *Features {
	clone := *f
	clone.Coders, clone.Units, clone.PreciseChosen = map[int]*Coder{}, maps.Clone(f.Units), true
	for j, c := range f.Coders {
		own := *c
		own.Values, own.codes, own.Present = slices.Clone(c.Values), map[string]int{}, 0
		clone.Coders[j] = &own
	}
	return &clone
}

// CheckCount refuses a row of too many features.
func CheckCount(features int) error {
	if features > limits.Columns {
		return fmt.Errorf("a pattern would have %d features, and the limit is %d", features, limits.Columns)
	}
	return nil
}

// Name is what a message calls a feature.
func (f *Features) Name(feature int) string {
	switch s := f.Schema; {
	case s.Columns != nil:
		return fmt.Sprintf("column %.60q", s.Columns[feature])
	case s.Pattern == nets.Pixel && s.Bands != nil:
		if s.HasBandNames() {
			return fmt.Sprintf("band %.60q", s.BandNames()[feature])
		}
		return fmt.Sprint("band ", s.Bands[feature])
	case s.Pattern == nets.Pixel:
		return fmt.Sprint("band ", feature+1)
	case f.Column(feature) != "":
		return "column " + f.Column(feature)
	}
	return fmt.Sprint("feature ", feature+1)
}

// Column is the name of a feature's column or, in a training table without names, its number from 1. Otherwise it is empty.
func (f *Features) Column(feature int) string {
	switch {
	case f.Schema.Columns != nil:
		return f.Schema.Columns[feature]
	case f.Schema.Layout != "" && f.Model == nil:
		return strconv.Itoa(f.Position(feature) + 1)
	}
	return ""
}

// IsConstant is [nets.Schema.IsConstant] for one of a model's features, before the categories are expanded.
func (f *Features) IsConstant(feature int) bool {
	if f.sources != nil {
		feature = f.sources[feature].First
	}
	return f.Model.IsConstant(feature)
}

// Ref names a feature's column in the training table.
func (f *Features) Ref(feature int) table.Ref {
	ref := table.Ref{Index: f.Position(feature)}
	if f.Schema.Columns != nil {
		ref.Name = f.Schema.Columns[feature]
	}
	return ref
}

// Position is the index of a feature's column in the training table.
func (f *Features) Position(feature int) int {
	column := -1
	for range feature + 1 {
		column += 1 + strings.IndexByte(f.Schema.Layout[column+1:], byte(featureRole))
	}
	return column
}

// ChoosePrecise finds the features that may need their remainders. A feature can have a large offset only if it has one in the first rows.
func (f *Features) ChoosePrecise(firstRows []float32) {
	f.PreciseChosen = true
	for j := 0; j < f.Count && f.Schema.Pattern != nets.Image; j++ {
		least, greatest, large := float32(math.MaxFloat32), float32(-math.MaxFloat32), true
		for i := j; i < len(firstRows) && large; i += f.Count {
			if v := firstRows[i]; scaler.Finite(v) {
				least, greatest = min(least, v), max(greatest, v)
				large = precision.LargeOffset(least, greatest)
			}
		}
		if large {
			f.Precise = append(f.Precise, j)
		}
	}
}
