package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// selector chooses the features and the label among the columns of a table or an array.
type selector struct {
	*Reader
	columns []table.Column
	named   bool
	real    []int // the columns that are not padding; a column's number counts only these
	names   names // of the real columns, without those ignored
	ignored map[int]bool
	label   int
}

func (r *Reader) selectColumns(columns []table.Column, named bool) (table.Selection, error) {
	s := selector{Reader: r, columns: columns, named: named, ignored: map[int]bool{}, label: -1}
	var all []string
	for c, column := range columns {
		if !column.Padding {
			s.real, all = append(s.real, c), append(all, column.Name)
		}
	}
	s.names = newNames(all)
	if err := s.findIgnored(); err != nil {
		return table.Selection{}, err
	}
	if err := s.findLabel(); err != nil {
		return table.Selection{}, err
	}
	choose := s.matchByPosition
	switch {
	case r.features == 0:
		choose = s.takeAll
	case named && r.schema.Columns != nil:
		choose = s.matchByName
	}
	features, err := choose()
	if err != nil {
		return table.Selection{}, err
	}
	selection := table.Selection{Label: -1, AllowMissing: r.options.Missing != Refuse, NoData: r.options.NoData}
	for _, i := range features {
		selection.Features = append(selection.Features, s.real[i])
	}
	if s.label >= 0 {
		selection.Label = s.real[s.label]
	}
	return selection, nil
}

func (s *selector) findIgnored() error {
	for _, name := range s.options.Ignore {
		found := s.names.matches(name)
		if found == nil {
			i, err := s.names.findOrNumber(name)
			if err != nil && s.opened > 1 { // a later file need not have what is not wanted
				continue
			}
			if err != nil {
				return err
			}
			found = []int{i}
		}
		for _, i := range found {
			s.ignored[i] = true
		}
	}
	remaining := slices.Clone(s.names.all)
	for i := range s.ignored {
		remaining[i] = ""
	}
	s.names = newNames(remaining)
	return nil
}

func (s *selector) findLabel() (err error) {
	byName := s.named && s.schema.Label != ""
	switch {
	case s.options.Label != "":
		s.label, err = s.names.findOrNumber(s.options.Label)
		if err != nil && !s.named && fold(s.options.Label) == fold(s.schema.Label) && len(s.schema.Layout) == len(s.real) {
			s.label, err = strings.IndexByte(s.schema.Layout, 'l'), nil
		}
	case !s.options.ModelLabel || s.options.LabelFile != "":
	case byName && s.names.matches(s.schema.Label) != nil:
		s.label, err = s.names.find(s.schema.Label)
	case !byName && len(s.schema.Layout) == len(s.real):
		s.label = strings.IndexByte(s.schema.Layout, 'l')
	}
	return err
}

// candidates are the columns that nothing rules out as features.
func (s *selector) candidates() (found []int) {
	for i, c := range s.real {
		if i != s.label && !s.ignored[i] && !s.columns[c].RowNames {
			found = append(found, i)
		}
	}
	return found
}

// takeAll makes the schema, from the first training input.
func (s *selector) takeAll() ([]int, error) {
	features := s.candidates()
	if len(features) == 0 {
		return nil, errors.New("no column is left to be a feature")
	}
	if s.columns[s.real[0]].RowNames && s.label != 0 && !s.ignored[0] {
		s.note("the first column has no name, so it is taken for row names and left out")
	}
	if !s.named && len(s.real) < len(s.columns) {
		s.note("empty columns at the table's edge are left out")
	}
	var schema nets.Schema
	layout := []byte(strings.Repeat("-", len(s.real)))
	for _, i := range features {
		layout[i] = 'f'
		if s.named {
			name := s.names.all[i]
			if name == "" {
				return nil, fmt.Errorf("column %d has no name in the header; name it, or leave it out with --ignore %[1]d", i+1)
			}
			if _, err := s.names.find(name); err != nil {
				return nil, err
			}
			schema.Columns = append(schema.Columns, name)
		}
	}
	if s.label >= 0 {
		layout[s.label], schema.Label = 'l', s.names.all[s.label]
	}
	schema.Layout = string(layout)
	s.adopt(schema, len(features))
	return features, nil
}

func (s *selector) matchByName() ([]int, error) {
	if order, ok := picture.BandOrder(s.names.all); ok && s.schema.Pattern == nets.Pixel && !slices.Contains(order, s.label) {
		return order, nil
	}
	var features []int
	var lacking []string
	taken := map[int]bool{s.label: true}
	for _, name := range s.schema.Columns {
		if s.names.matches(name) == nil {
			lacking = append(lacking, name)
			continue
		}
		i, err := s.names.find(name)
		if err != nil {
			return nil, err
		}
		if taken[i] {
			return nil, fmt.Errorf("column %q would have to serve twice: %s has it as the feature %q", s.names.all[i], s.owner(), name)
		}
		features, taken[i] = append(features, i), true
	}
	if lacking != nil {
		return nil, fmt.Errorf("it lacks the columns %s, which %s has; it has %s", list(lacking), s.owner(), list(s.names.all))
	}
	return features, nil
}

// matchByPosition takes, in order: just the features, the training table's own layout, or the numeric columns.
func (s *selector) matchByPosition() ([]int, error) {
	all := s.candidates()
	asTrained := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return len(s.schema.Layout) != len(s.real) || s.schema.Layout[i] != 'f' })
	numeric := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return s.columns[s.real[i]].Text })
	for _, features := range [][]int{all, asTrained, numeric} {
		if len(features) == s.features && (len(numeric) != s.features || slices.Equal(features, numeric)) {
			return features, nil
		}
	}
	wanted := ""
	if s.schema.Columns != nil {
		wanted = " " + list(s.schema.Columns)
	}
	return nil, fmt.Errorf("it has %d columns to use, and %s has %d features%s; without names to match, they must agree (--ignore leaves one out)",
		len(all), s.owner(), s.features, wanted)
}
