package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// role is what a column serves for. Its value is its letter in [nets.Schema.Layout].
type role byte

const (
	unclaimed       role = 0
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

// plan says what to read of one table, and what each column of text is for.
type plan struct {
	table.Selection
	// The selection's Texts are those of these features, then these identifiers, and then these targets.
	textFeatures []textFeature
	idNames      []string
	targets      []targetColumn
}

// selector gives each column of a table or an array its role. Its indices count only the columns that are not padding.
type selector struct {
	*Reader
	columns []table.Column
	named   bool
	real    []int // each column's index in the table
	names   names // without those ignored
	roles   []role
	group   []int          // its column, if it has one
	targets []int          // in the model's order
	idNames map[int]string // that the model has for its identifiers
}

func (r *Reader) selectColumns(columns []table.Column, named bool) (plan, error) {
	s := selector{Reader: r, named: named, idNames: map[int]string{}}
	var all []string
	for c, column := range columns {
		if !column.Padding {
			s.columns, s.real, all = append(s.columns, column), append(s.real, c), append(all, column.Name)
		}
	}
	s.names, s.roles = newNames(all), make([]role, len(all))
	for _, find := range []func() error{s.findGroup, s.findIgnored, s.findLabel, s.findTargets, s.findIDs, s.findCategorical, s.claimGroup} {
		if err := find(); err != nil {
			return plan{}, err
		}
	}
	choose := s.matchByPosition
	switch {
	case r.features == 0:
		if !named && len(s.real) < len(columns) {
			s.note("empty columns at the table's edge are left out")
		}
		choose = s.takeAll
	case named && r.schema.Columns != nil:
		choose = s.matchByName
	}
	features, err := choose()
	if err != nil {
		return plan{}, err
	}
	return s.plan(features)
}

func (s *selector) plan(features []int) (plan, error) {
	p := plan{Selection: table.Selection{Label: table.None, AllowMissing: s.options.Missing != Refuse, NoData: s.options.NoData}}
	for _, i := range slices.Concat(features, s.having(idRole, labelRole, targetRole)) {
		if c := s.columns[i]; c.Refusal != "" {
			return p, fmt.Errorf("%s: %s; --ignore %s leaves it out", s.columnName(i), c.Refusal, table.FlagValue(cmp.Or(c.Group, c.Name), i))
		}
	}
	for feature, i := range features {
		column := s.real[i]
		switch asText, err := s.readsAsText(feature, s.columns[i], s.roles[i] == categoricalRole); {
		case err != nil:
			return p, fmt.Errorf("%s: %w", s.columnName(i), err)
		case asText:
			p.Texts, p.textFeatures, column = append(p.Texts, column), append(p.textFeatures, textFeature{feature, i, s.columns[i]}), table.None
		}
		p.Features = append(p.Features, column)
	}
	for _, i := range s.having(idRole) {
		p.Texts = append(p.Texts, s.real[i])
	}
	for _, i := range s.having(labelRole) {
		p.Label = s.real[i]
	}
	p.idNames = s.namesOfIDs()
	for _, i := range s.group {
		p.Texts, p.idNames = append(p.Texts, s.real[i]), append(p.idNames, groupsID)
	}
	for _, i := range s.targets {
		p.Texts, p.targets = append(p.Texts, s.real[i]), append(p.targets, targetColumn{i, s.columns[i]})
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

// claim gives a column its one role.
func (s *selector) claim(i int, role role) error {
	if s.roles[i] != unclaimed && s.roles[i] != role {
		return fmt.Errorf("%s cannot be both %s and %s", s.columnName(i), roleNames[s.roles[i]], roleNames[role])
	}
	s.roles[i] = role
	return nil
}

// inLayout lists the columns that had a role in training, if this table is as wide as that one.
func (s *selector) inLayout(role role) (found []int) {
	for i := 0; i < len(s.roles) && len(s.schema.Layout) == len(s.roles); i++ {
		if s.schema.Layout[i] == byte(role) {
			found = append(found, i)
		}
	}
	return found
}

func (s *selector) findGroup() error {
	if s.options.Group == "" || !s.loading {
		return nil
	}
	i, err := s.names.findOrNumber(s.options.Group)
	s.group = []int{i}
	return err
}

// claimGroup lets the groups be an identifier too.
func (s *selector) claimGroup() error {
	for _, i := range s.group {
		if s.roles[i] != idRole && s.claim(i, ignoredRole) != nil {
			return fmt.Errorf("%s cannot be both %s and the group", s.columnName(i), roleNames[s.roles[i]])
		}
	}
	return nil
}

func (s *selector) findIgnored() error {
	for _, name := range s.options.Ignore {
		found := s.names.matches(name)
		for i, column := range s.columns {
			if column.Group != "" && fold(column.Group) == fold(name) {
				found = append(slices.Clip(found), i)
			}
		}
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
			s.roles[i] = ignoredRole
		}
	}
	remaining := slices.Clone(s.names.all)
	for _, i := range s.having(ignoredRole) {
		remaining[i] = ""
	}
	s.names = newNames(remaining)
	return nil
}

func (s *selector) findLabel() (err error) {
	byName, label, asTrained := s.named && s.schema.Label != "", 0, s.inLayout(labelRole)
	switch {
	case s.options.Label != "":
		label, err = s.names.findOrNumber(s.options.Label)
		if err != nil && !s.named && fold(s.options.Label) == fold(s.schema.Label) && asTrained != nil {
			label, err = asTrained[0], nil
		}
	case !s.options.ModelLabel || s.isRegression() || s.options.LabelFile != "":
		return nil
	case byName && s.names.matches(s.schema.Label) != nil:
		label, err = s.names.find(s.schema.Label)
	case !byName && asTrained != nil:
		label = asTrained[0]
	default:
		return nil
	}
	if err == nil {
		s.roles[label] = labelRole
	}
	return err
}

// findIDs takes those that were asked for, and those of the model that the table has.
func (s *selector) findIDs() error {
	asTrained := s.inLayout(idRole)
	for k, name := range s.schema.IDs {
		found := s.names.matches(name)
		if found == nil && len(asTrained) == len(s.schema.IDs) && s.columns[asTrained[k]].Name == "" {
			found = asTrained[k:]
		}
		if found != nil && s.roles[found[0]] == unclaimed {
			s.roles[found[0]], s.idNames[found[0]] = idRole, name
		}
	}
	for _, name := range s.options.IDs {
		i, err := s.names.findOrNumber(name)
		if err == nil {
			err = s.claim(i, idRole)
		} else if slices.ContainsFunc(s.having(idRole), func(i int) bool { return s.idNames[i] == name }) {
			continue // in a table without names
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// namesOfIDs calls those without a name id, id2 and so on.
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
	for _, name := range s.options.Categorical {
		if s.opened > 1 {
			break
		}
		i, err := s.names.findOrNumber(name)
		if err == nil && s.roles[i] != labelRole {
			err = s.claim(i, categoricalRole)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// candidates are the columns that nothing rules out as features.
func (s *selector) candidates() []int {
	return slices.DeleteFunc(s.having(unclaimed, categoricalRole), func(i int) bool { return s.columns[i].RowNames && s.roles[i] == unclaimed })
}

// takeAll makes the schema, from the first training input. Each column is one feature until [Reader.expand].
func (s *selector) takeAll() ([]int, error) {
	features := s.candidates()
	if len(features) == 0 {
		return nil, errors.New("no column is left to be a feature")
	}
	for _, i := range s.having(unclaimed) {
		switch column := s.columns[i]; {
		case column.RowNames && column.Name == "":
			s.note("the first column has no name, so it is taken for row names and left out")
		case column.RowNames:
			s.note("%s is the pandas index, so it is left out; --id %s copies it to the results", s.columnName(i), table.FlagValue(column.Name, i))
		}
	}
	schema := nets.Schema{IDs: s.namesOfIDs()}
	layout := make([]byte, len(s.roles))
	for i, role := range s.roles {
		layout[i] = byte(cmp.Or(role, ignoredRole))
	}
	for _, i := range features {
		layout[i] = byte(featureRole)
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
	for _, i := range s.having(labelRole) {
		schema.Label = s.names.all[i]
	}
	schema.Targets = s.describeTargets(layout)
	schema.Layout = string(layout)
	s.adopt(schema, len(features))
	return features, nil
}

func (s *selector) matchByName() ([]int, error) {
	free := func(i int) bool { return s.roles[i] == unclaimed || s.roles[i] == categoricalRole }
	if order, ok := picture.BandOrder(s.names.all); ok && s.schema.Pattern == nets.Pixel && free(order[0]) && free(order[1]) && free(order[2]) {
		return order, nil
	}
	var features []int
	var lacking []string
	taken := map[int]bool{}
	for _, name := range s.schema.Columns {
		if s.names.matches(name) == nil {
			lacking = append(lacking, name)
			continue
		}
		i, err := s.names.find(name)
		if err != nil {
			return nil, err
		}
		if taken[i] || !free(i) {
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
	asTrained := slices.DeleteFunc(s.inLayout(featureRole), func(i int) bool { _, found := slices.BinarySearch(all, i); return !found })
	numeric := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return s.columns[i].Text && !s.hasCategories() })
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
