package columns

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// role is what a column serves for. Its value is its letter in [nets.Schema.Layout].
type role byte

const (
	noRole          role = 0
	featureRole     role = 'f'
	categoricalRole role = 'c'
	labelRole       role = 'l'
	targetRole      role = 't'
	idRole          role = 'i'
	ignoredRole     role = '-'
)

var roleNames = map[role]string{
	featureRole: "a feature", categoricalRole: "a categorical feature", labelRole: "the label", targetRole: "a target",
	idRole: "an identifier", ignoredRole: "left out",
}

// GroupID is the name under which the column of groups is read, as the last identifier.
const GroupID = "\x00"

// Request names the columns that the caller gave a role, as dataset.Options describes them.
type Request struct {
	Label, Group                      string
	Targets, Ignore, IDs, Categorical []string
	// ModelLabel asks for the model's own label, if the table has it. ReadTargets asks for the Targets or, without those, the model's.
	ModelLabel, ReadTargets bool
	// Later means that the table is not the first input.
	Later bool
}

// IsHeader recognises a row such as "site,400,410" as a header: it has a name that was asked for, or all of the features' names.
func (r Request) IsHeader(f *Features, cells []string) bool {
	found := NewNames(cells)
	isNamed := func(name string) bool {
		_, err := strconv.Atoi(name)
		return err != nil && found.has(name)
	}
	return slices.ContainsFunc(slices.Concat(r.Ignore, r.IDs, r.Categorical, r.Targets, []string{r.Label, r.Group}), isNamed) ||
		f.Schema.Columns != nil && !slices.ContainsFunc(f.Schema.Columns, func(name string) bool { return !found.has(name) })
}

// selector gives each column of a table or an array its role. Its indices count only the columns that are not padding.
type selector struct {
	Request
	features *Features
	columns  []table.Column
	named    bool  // the table has a header
	inTable  []int // each column's index with the padding counted
	names    Names // without those ignored
	roles    []role
	group    []int          // its column, if it has one
	targets  []int          // in the model's order
	idNames  map[int]string // the model's names for its identifiers
	findings []message.Finding
}

// Plan decides what to read of a table. The first training table also sets the features.
func (r Request) Plan(f *Features, columns []table.Column, named bool) (*Plan, error) {
	s := selector{Request: r, features: f, named: named, idNames: map[int]string{}}
	var all []string
	for c, column := range columns {
		if !column.Padding {
			s.columns, s.inTable, all = append(s.columns, column), append(s.inTable, c), append(all, column.Name)
		}
	}
	s.names, s.roles = NewNames(all), make([]role, len(all))
	for _, find := range []func() error{s.findGroup, s.findIgnored, s.findLabel, s.findTargets, s.findIDs, s.findCategorical, s.assignGroup} {
		if err := find(); err != nil {
			return nil, err
		}
	}
	choose := s.matchByPosition
	switch {
	case f.Count == 0:
		if !named && len(all) < len(columns) {
			s.findings = append(s.findings, message.Finding{Check: "empty-columns", Message: message.New("empty columns at the table's edge are left out")})
		}
		choose = s.defineFeatures
	case named && f.Schema.Columns != nil:
		choose = s.matchByName
	}
	features, err := choose()
	if err != nil {
		return nil, err
	}
	return s.plan(features)
}

func (s *selector) plan(features []int) (*Plan, error) {
	p := &Plan{Selection: table.Selection{Label: table.None}, features: s.features, Findings: s.findings, IDs: s.namesOfIDs()}
	for _, i := range slices.Concat(features, s.having(idRole, labelRole, targetRole)) {
		if c := s.columns[i]; c.Refusal != "" {
			return nil, message.New("%s: %s; %s leaves it out", s.columnName(i), c.Refusal, ignore(cmp.Or(c.Group, c.Name), i))
		}
	}
	for feature, i := range features {
		column, coded := s.inTable[i], s.features.Coders[feature] != nil
		switch declared := s.roles[i] == categoricalRole; {
		case declared && !coded && s.features.Model != nil:
			return nil, fmt.Errorf("%s: the model has it as a number, so it cannot be categorical", s.columnName(i))
		case declared && !coded:
			return nil, fmt.Errorf("%s: a stream can code categories only as a model does", s.columnName(i))
		case coded || s.columns[i].OnlyText:
			p.Texts, p.textFeatures = append(p.Texts, column), append(p.textFeatures, textColumn{s.columns[i], i, feature})
			column = table.None
		}
		p.Features = append(p.Features, column)
	}
	for _, i := range slices.Concat(s.having(idRole), s.group, s.targets) {
		p.Texts = append(p.Texts, s.inTable[i])
	}
	if s.group != nil {
		p.IDs = append(p.IDs, GroupID)
	}
	for _, i := range s.targets {
		p.targets = append(p.targets, textColumn{Column: s.columns[i], index: i})
	}
	for _, i := range s.having(labelRole) {
		p.Label = s.inTable[i]
	}
	return p, nil
}

func (s *selector) columnName(i int) string { return table.ColumnName(s.columns[i].Name, i) }

// having lists the columns that have one of the roles.
func (s *selector) having(roles ...role) (found []int) {
	for i, role := range s.roles {
		if slices.Contains(roles, role) {
			found = append(found, i)
		}
	}
	return found
}

// assign gives a column its role, and refuses a second one.
func (s *selector) assign(i int, role role) error {
	if s.roles[i] != noRole && s.roles[i] != role {
		return fmt.Errorf("%s cannot be both %s and %s", s.columnName(i), roleNames[s.roles[i]], roleNames[role])
	}
	s.roles[i] = role
	return nil
}

// inLayout lists the columns that had a role in the training table. It is nil unless this table has as many columns as that one.
func (s *selector) inLayout(role role) (found []int) {
	for i, layout := 0, s.features.Schema.Layout; i < len(layout) && len(layout) == len(s.roles); i++ {
		if layout[i] == byte(role) {
			found = append(found, i)
		}
	}
	return found
}

func (s *selector) findGroup() error {
	if s.Group == "" {
		return nil
	}
	i, err := s.names.findOrNumber(s.Group)
	s.group = []int{i}
	return err
}

// assignGroup keeps the column of groups from being a feature. It may be an identifier too.
func (s *selector) assignGroup() error {
	for _, i := range s.group {
		if s.roles[i] != idRole && s.assign(i, ignoredRole) != nil {
			return fmt.Errorf("%s cannot be both %s and the group", s.columnName(i), roleNames[s.roles[i]])
		}
	}
	return nil
}

// findIgnored also takes the ignored columns' names away, so that ignoring one of two equal names leaves the other to be found.
func (s *selector) findIgnored() error {
	remaining := slices.Clone(s.names.all)
	for _, name := range s.Ignore {
		found := s.names.Matches(name)
		for i, column := range s.columns {
			if column.Group != "" && Fold(column.Group) == Fold(name) {
				found = append(slices.Clip(found), i)
			}
		}
		if found == nil {
			i, err := s.names.findOrNumber(name)
			if err == nil {
				found = []int{i}
			} else if !s.Later { // a later file need not have what is not wanted
				return err
			}
		}
		for _, i := range found {
			s.roles[i], remaining[i] = ignoredRole, ""
		}
	}
	s.names = NewNames(remaining)
	return nil
}

// findLabel takes the column that was asked for or else, if the table has it, the model's.
func (s *selector) findLabel() (err error) {
	trained, asTrained := s.features.Schema.Label, s.inLayout(labelRole)
	byName, label := s.named && trained != "", 0
	switch {
	case s.Label != "":
		label, err = s.names.findOrNumber(s.Label)
		if err != nil && !s.named && Fold(s.Label) == Fold(trained) && asTrained != nil {
			label, err = asTrained[0], nil
		}
	case s.ModelLabel && byName && s.names.has(trained):
		label, err = s.names.find(trained)
	case s.ModelLabel && !byName && asTrained != nil:
		label = asTrained[0]
	default:
		return nil
	}
	if err == nil {
		s.roles[label] = labelRole
	}
	return err
}

// findTargets takes those that were asked for or else, if the table has them, the model's.
func (s *selector) findTargets() error {
	find, wanted, trained := s.names.findOrNumber, s.Targets, s.features.Schema.Targets
	switch asTrained := s.inLayout(targetRole); {
	case !s.ReadTargets:
		return nil
	case wanted == nil && slices.ContainsFunc(trained, s.names.has):
		find, wanted = s.names.find, trained
	case wanted == nil && (!s.named || s.features.Schema.Columns == nil), !s.named && asTrained != nil && slices.Equal(wanted, trained):
		s.targets, wanted = asTrained, nil
	}
	for _, name := range wanted {
		i, err := find(name)
		if err != nil {
			return err
		}
		if slices.Contains(s.targets, i) {
			return fmt.Errorf("%s is given as a target twice", s.columnName(i))
		}
		s.targets = append(s.targets, i)
	}
	for _, i := range s.targets {
		if err := s.assign(i, targetRole); err != nil {
			return err
		}
	}
	return nil
}

// findIDs takes those of the model that the table has, and those that were asked for.
func (s *selector) findIDs() error {
	trained, asTrained := s.features.Schema.IDs, s.inLayout(idRole)
	for k, name := range trained {
		found := s.names.Matches(name)
		if found == nil && len(asTrained) == len(trained) && s.columns[asTrained[k]].Name == "" {
			found = asTrained[k:]
		}
		if found != nil && s.roles[found[0]] == noRole {
			s.roles[found[0]], s.idNames[found[0]] = idRole, name
		}
	}
	for _, name := range s.IDs {
		i, err := s.names.findOrNumber(name)
		if err == nil {
			err = s.assign(i, idRole)
		} else if slices.Contains(slices.Collect(maps.Values(s.idNames)), name) {
			continue // the layout placed it, in a table without names
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// namesOfIDs calls the identifiers that have no name id, id2 and so on.
func (s *selector) namesOfIDs() (names []string) {
	for _, i := range s.having(idRole) {
		name := cmp.Or(s.idNames[i], s.columns[i].Name, "id")
		for base, n := name, 2; slices.Contains(names, name); n++ {
			name = fmt.Sprint(base, n)
		}
		names = append(names, name)
	}
	return names
}

// findCategorical takes the columns that were declared so. Later inputs follow the first.
func (s *selector) findCategorical() error {
	for k := 0; k < len(s.Categorical) && !s.Later; k++ {
		i, err := s.names.findOrNumber(s.Categorical[k])
		if err == nil && s.roles[i] != labelRole {
			err = s.assign(i, categoricalRole)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// candidates are the columns that nothing rules out as features.
func (s *selector) candidates() []int {
	return slices.DeleteFunc(s.having(noRole, categoricalRole), func(i int) bool { return s.columns[i].RowNames && s.roles[i] == noRole })
}

// defineFeatures takes every candidate of the first training table, and makes the schema.
func (s *selector) defineFeatures() ([]int, error) {
	features := s.candidates()
	if len(features) == 0 {
		return nil, errors.New("no column is left to be a feature")
	}
	schema := nets.Schema{IDs: s.namesOfIDs()}
	layout := make([]byte, len(s.roles))
	for i, role := range s.roles {
		layout[i] = byte(cmp.Or(role, ignoredRole))
		switch column := s.columns[i]; {
		case role == labelRole:
			schema.Label = s.names.all[i]
		case role == noRole && column.RowNames:
			text := message.New("the first column has no name, so it is taken for row names and left out")
			if column.Name != "" {
				text = message.New("%s is the pandas index, so it is left out; %s copies it to the results", s.columnName(i), message.Set("Options.IDs", table.OptionValue(column.Name, i)))
			}
			s.findings = append(s.findings, message.Finding{Check: "row-names", Column: cmp.Or(column.Name, strconv.Itoa(i+1)), Message: text, Options: []message.Option{ignore(column.Name, i)}})
		}
	}
	for feature, i := range features {
		layout[i] = byte(featureRole)
		if declared := s.roles[i] == categoricalRole; s.features.Training && (declared || !s.columns[i].Numeric) {
			s.features.Coders[feature] = &Coder{Categorical: declared, declared: declared, codes: map[string]int{}}
		}
		if !s.named {
			continue
		}
		name := s.names.all[i]
		if name == "" {
			return nil, message.New("column %d has no name in the header; name it, or leave it out with %s", i+1, ignore("", i))
		}
		if _, err := s.names.find(name); err != nil {
			return nil, err
		}
		schema.Columns = append(schema.Columns, name)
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

func (s *selector) matchByName() ([]int, error) {
	free := func(i int) bool { return s.roles[i] == noRole || s.roles[i] == categoricalRole }
	if order, ok := picture.BandOrder(s.names.all); ok && s.features.Schema.Pattern == nets.Pixel && free(order[0]) && free(order[1]) && free(order[2]) {
		return order, nil
	}
	var features []int
	var lacking []string
	taken := map[int]bool{}
	for _, name := range s.features.Schema.Columns {
		if !s.names.has(name) {
			lacking = append(lacking, name)
			continue
		}
		i, err := s.names.find(name)
		if err != nil {
			return nil, err
		}
		if taken[i] || !free(i) {
			return nil, fmt.Errorf("column %q would have to serve twice: %s has it as the feature %q", s.names.all[i], s.features.Origin, name)
		}
		features, taken[i] = append(features, i), true
	}
	if lacking != nil {
		return nil, fmt.Errorf("it lacks the columns %s, which %s has; it has %s", List(lacking), s.features.Origin, List(s.names.all))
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
