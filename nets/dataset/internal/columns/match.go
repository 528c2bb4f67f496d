package columns

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// candidates are the columns that nothing rules out as features.
func (s *selector) candidates() []int {
	return slices.DeleteFunc(s.having(noRole, categoricalRole), func(i int) bool { return s.columns[i].RowNames && s.roles[i] == noRole })
}

// leaveOutUnfit takes from the first training table the columns that cannot be features, each with a finding.
func (s *selector) leaveOutUnfit() {
	for _, i := range s.having(noRole, categoricalRole) {
		ref, name := s.ref(i), s.names.all[i]
		byNumber := table.Ref{Index: i}.Option("Ignore")
		switch same := s.names.exact[name]; {
		case s.columns[i].RowNames && s.roles[i] == noRole && name == "":
			s.note("identifier", i, message.New("the first column has no name, so it is taken for row names and left out"))
		case s.columns[i].RowNames && s.roles[i] == noRole:
			s.note("identifier", i, message.New("%s is the pandas index, so it is left out; %s copies it to the results", ref, ref.Option("IDs")))
		case s.columns[i].Refusal != "":
			s.refuse(i)
		case s.named && name == "":
			s.note("column-names", i, message.New("%s has no name in the header; name it, or leave it out with %s", ref, byNumber), byNumber)
		case len(same) > 1 && same[0] != i:
			s.noteTwin(same[0], i)
		default:
			continue
		}
		s.roles[i] = ignoredRole
	}
}

func (s *selector) noteTwin(first, later int) {
	s.note("column-names", later, s.names.twins(first, later), table.Ref{Index: later}.Option("Ignore"))
}

// defineFeatures takes every candidate of the first training table, and makes the schema.
func (s *selector) defineFeatures() ([]int, error) {
	s.leaveOutUnfit()
	features := s.candidates()
	if len(features) == 0 {
		return nil, errors.New("no column is left to be a feature")
	}
	schema := nets.Schema{IDs: s.namesOfIDs()}
	layout := make([]byte, len(s.roles))
	for i, role := range s.roles {
		layout[i] = byte(cmp.Or(role, ignoredRole))
		if role == labelRole {
			schema.Label = s.names.all[i]
		}
	}
	clear(s.features.Coders)
	for feature, i := range features {
		layout[i] = byte(featureRole)
		if declared := s.roles[i] == categoricalRole; s.features.Training && (declared || !s.columns[i].Numeric) {
			s.features.Coders[feature] = &Coder{Categorical: declared, Declared: declared, codes: map[string]int{}}
		}
		if s.named {
			schema.Columns = append(schema.Columns, s.names.all[i])
		}
	}
	for k, i := range s.targets {
		name := "target"
		if len(s.targets) > 1 {
			name = fmt.Sprint(name, k+1)
		}
		schema.Targets = append(schema.Targets, cmp.Or(s.columns[i].Name, name))
		if !slices.IsSorted(s.targets) { // a layout can place the targets only if they are in the table's order
			layout[i] = byte(ignoredRole)
		}
	}
	schema.Layout = string(layout)
	s.features.Schema, s.features.Count = schema, len(features)
	return features, nil
}

// featureNames has the name by which to look for each feature. A table that was saved from FCS files may have their markers in place of their channels.
func (s *selector) featureNames() []string {
	schema := s.features.Schema
	if schema.Cytometry == nil {
		return schema.Columns
	}
	names := schema.FeatureNames()
	for j, channel := range schema.Columns {
		if s.names.has(channel) || s.names.lacks(names[j]) {
			names[j] = channel
		}
	}
	return names
}

func (s *selector) matchByName(wanted []string) ([]int, error) {
	free := func(i int) bool { return s.roles[i] == noRole || s.roles[i] == categoricalRole }
	if order, ok := picture.BandOrder(s.names.all); ok && s.features.Schema.Pattern == nets.Pixel && free(order[0]) && free(order[1]) && free(order[2]) {
		return order, nil
	}
	var features []int
	var lacking []string
	taken := map[int]bool{}
	for _, name := range wanted {
		if s.names.lacks(name) {
			lacking = append(lacking, name)
			continue
		}
		found := s.names.Matches(name)
		i := found[0]
		for _, twin := range found[1:] {
			s.noteTwin(i, twin)
		}
		if taken[i] || !free(i) {
			return nil, fmt.Errorf("column %q would have to serve twice: %s has it as the feature %q", s.names.all[i], s.features.Origin, name)
		}
		features, taken[i] = append(features, i), true
	}
	if lacking != nil {
		return nil, fmt.Errorf("it lacks the columns %s, which %s has; it has %s", List(lacking), s.features.Origin, List(s.names.titles))
	}
	return features, nil
}

// matchByPosition takes the first of these that has the right number of columns: all the candidates, those
// that were features in the training table's layout, or those that are not words.
func (s *selector) matchByPosition() ([]int, error) {
	f, all := s.features, s.candidates()
	asTrained := slices.DeleteFunc(s.inLayout(featureRole), func(i int) bool { _, found := slices.BinarySearch(all, i); return !found })
	hasCategories := f.hasCategories()
	numeric := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return s.columns[i].Text && !hasCategories })
	for _, features := range [][]int{all, asTrained, numeric} {
		if len(features) == f.Count && (len(numeric) != f.Count || slices.Equal(features, numeric)) {
			return features, nil
		}
	}
	wanted := ""
	if f.Schema.Columns != nil {
		wanted = " " + List(f.Schema.Columns)
	}
	return nil, message.New("it has %d columns to use, and %s has %d features%s; without names to match, they must agree (%s leaves one out)",
		len(all), f.Origin, f.Count, wanted, message.Name("Options.Ignore"))
}
