package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/transform"
)

// Transforms has one for each feature and one for each target, as a schema does.
type Transforms struct{ Features, Targets []transform.Transform }

// TransformsOf returns a trained model's.
func TransformsOf(s nets.Schema) Transforms { return Transforms{s.Transforms, s.TargetTransforms} }

// Equal reports whether every column has the same transform in both.
func (t Transforms) Equal(other Transforms) bool {
	return slices.Equal(t.Features, other.Features) && slices.Equal(t.Targets, other.Targets)
}

// ResolveTransforms gives each column of a schema with that many features the transform that the rules choose for it.
func ResolveTransforms(rules []transform.Rule, s nets.Schema, features int) (Transforms, error) {
	if len(rules) == 0 {
		return Transforms{}, nil
	}
	s.Means = make([]float32, features) // by which a schema counts features that have no names
	columns, all := listColumns(s), make([]transform.Transform, features+len(s.Targets))
	named, general := make([]bool, len(all)), transform.Transform{}
	for _, rule := range rules {
		if err := rule.Transform.Check(); err != nil {
			return Transforms{}, invalid.Errorf("transform %.80s: %w", rule, err)
		}
		if rule.Column == "" {
			general = rule.Transform
			continue
		}
		found := findColumns(columns, rule.Column)
		if found == nil {
			return Transforms{}, invalid.Errorf("transform %.80q: no feature or target is column %.60q; they are %s", rule, rule.Column, describeColumns(columns))
		}
		for _, c := range found {
			if c.categorical && rule.Transform.Function != transform.None {
				return Transforms{}, invalid.Errorf("transform %.80q: column %.60q holds categories, and a transform is for numbers", rule, rule.Column)
			}
			all[c.index], named[c.index] = rule.Transform, true
		}
	}
	for _, c := range columns {
		if c.index < features && !c.categorical && !named[c.index] {
			all[c.index] = general
		}
	}
	return Transforms{nilIfNone(all[:features:features]), nilIfNone(all[features:])}, nil
}

func nilIfNone(all []transform.Transform) []transform.Transform {
	if slices.ContainsFunc(all, func(t transform.Transform) bool { return t.Function != transform.None }) {
		return all
	}
	return nil
}

// ChannelNames lists what a feature of FCS files can be asked for by: its channel, and any marker and antigen. It is nil for another feature.
func ChannelNames(s nets.Schema, feature int) []string {
	if s.Cytometry == nil || feature >= len(s.Columns) {
		return nil
	}
	channel := s.Columns[feature]
	marker := s.Cytometry.Markers[channel]
	return []string{channel, marker, fcs.Antigen(channel, marker)}
}

// column is one that a rule can name.
type column struct {
	name        string
	aliases     []string // of a channel that goes by its marker
	number      int      // from 1, or 0 if it has none
	index       int      // of its first feature or, counting on from the features, of its target
	categorical bool
}

// listColumns gives the features' columns, and then the targets'.
func listColumns(s nets.Schema) (columns []column) {
	featureNumbers, targetNumbers := numbersInLayout(s.Layout, "fc"), numbersInLayout(s.Layout, "t")
	names := s.FeatureNames()
	for i, source := range s.Sources() {
		c := column{name: source.Name, number: i + 1, index: source.First, categorical: source.Categories != nil}
		if !c.categorical {
			c.name = names[source.First]
		}
		c.aliases = ChannelNames(s, source.First)
		switch {
		case i < len(featureNumbers):
			c.number = featureNumbers[i]
		case len(s.Bands) > 0 && s.Pattern == nets.Window: // a band has several features, which go by their names
			c.number = 0
		case len(s.Bands) > 0:
			c.number = s.Bands[i%len(s.Bands)]
		}
		columns = append(columns, c)
	}
	for t, name := range s.Targets {
		c := column{name: name, index: len(s.Means) + t}
		if t < len(targetNumbers) {
			c.number = targetNumbers[t]
		}
		columns = append(columns, c)
	}
	return columns
}

// numbersInLayout counts from 1 the table's columns that have one of some roles.
func numbersInLayout(layout, roles string) (numbers []int) {
	for i, role := range layout {
		if strings.ContainsRune(roles, role) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// findColumns takes the first of these that some column has: the name as it is spelled, the name in any case and spacing, an alias, the name
// of the list that the column is a part of, and the number.
func findColumns(columns []column, wanted string) (found []column) {
	folded := category.Fold(wanted)
	number, _ := strconv.Atoi(wanted)
	for _, matches := range []func(column) bool{
		func(c column) bool { return c.name == wanted },
		func(c column) bool { return c.name != "" && category.Fold(c.name) == folded },
		func(c column) bool {
			return slices.ContainsFunc(c.aliases, func(alias string) bool { return category.Fold(alias) == folded })
		},
		func(c column) bool {
			whole, _, isPart := strings.Cut(c.name, "[")
			return isPart && category.Fold(whole) == folded
		},
		func(c column) bool { return c.number == number && number > 0 },
	} {
		for _, c := range columns {
			if matches(c) {
				found = append(found, c)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// describeColumns lists the first few, for a message.
func describeColumns(columns []column) string {
	const most = 12
	var names []string
	for _, c := range columns[:min(most, len(columns))] {
		name := strconv.Quote(c.name)
		if c.number > 0 {
			name += " (" + strconv.Itoa(c.number) + ")"
		}
		names = append(names, name)
	}
	if len(columns) > most {
		names = append(names, "and "+strconv.Itoa(len(columns)-most)+" more")
	}
	return strings.Join(names, ", ")
}
