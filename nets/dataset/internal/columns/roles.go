package columns

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/vkann/vkann/internal/base/category"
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
	Label, Group                               string
	Targets, Ignore, IDs, Categorical, Columns []string
	// LeaveOut has the indices of more columns to ignore, which a check has chosen.
	LeaveOut []int
	// ModelLabel asks for the model's own label, if the table has it. ReadTargets asks for the Targets or, without those, the model's.
	ModelLabel, ReadTargets bool
	// AllColumns asks for a copy of each column, and GroupBy names the one that groups the rows. The label and the targets are then only copied.
	AllColumns bool
	GroupBy    string
	// Later means that the table is not the first input.
	Later bool
	// Note and Allows are as in [table.Options].
	Note   func(message.Finding)
	Allows func(check string) bool
}

// IsHeader recognises a row such as "site,400,410" as a header: it has a name that was asked for, or all of the features' names.
func (r Request) IsHeader(f *Features, cells []string) bool {
	found := NewNames(cells)
	isNamed := func(name string) bool {
		_, err := strconv.Atoi(name)
		return err != nil && found.has(name)
	}
	return slices.ContainsFunc(slices.Concat(r.Ignore, r.IDs, r.Categorical, r.Targets, r.Columns, strings.Split(strings.Join(r.Columns, ","), ","), []string{r.Label, r.Group, r.GroupBy}), isNamed) ||
		f.Schema.Columns != nil && !slices.ContainsFunc(f.Schema.Columns, func(name string) bool { return !found.has(name) })
}

// selector gives each column of a table or an array its role. Its indices count only the columns that are not padding.
type selector struct {
	Request
	features  *Features
	columns   []table.Column
	named     bool  // the table has a header
	inTable   []int // each column's index with the padding counted
	names     Names // without those ignored
	roles     []role
	group     []int          // its column, if it has one
	targets   []int          // in the model's order
	idNames   map[int]string // the model's names for its identifiers
	chosen    map[int]bool   // the columns that Columns names
	undecoded []int          // the columns whose names are not UTF-8
}

// Plan decides what to read of a table, under the rules for cells without a value. The first training table also sets the features.
func (r Request) Plan(f *Features, columns []table.Column, named bool, rules table.Selection) (*Plan, error) {
	s := selector{Request: r, features: f, named: named, idNames: map[int]string{}, chosen: map[int]bool{}}
	var all []string
	for c, column := range columns {
		if column.Padding {
			continue
		}
		if !utf8.ValidString(column.Name) {
			column.Name, s.undecoded = table.Escape(column.Name), append(s.undecoded, len(all))
		}
		if column.RowNames && (r.Allows("identifier") || slices.Contains(f.Schema.Columns, cmp.Or(column.Name, rowNames))) {
			column.Name, column.RowNames = cmp.Or(column.Name, rowNames), false
		}
		s.columns, s.inTable, all = append(s.columns, column), append(s.inTable, c), append(all, column.Name)
	}
	s.names, s.roles = NewNames(all).withAliases(s.columns), make([]role, len(all))
	features, err := s.chooseFeatures(len(all) < len(columns))
	used := slices.Concat(features, s.having(idRole, labelRole, targetRole))
	for _, i := range s.undecoded { // such a name may also be why another was not found
		if err != nil || slices.Contains(used, i) {
			r.Note(UndecodedFinding(fmt.Sprint("the name of column ", i+1), columns[s.inTable[i]].Name))
			break
		}
	}
	if err != nil {
		return nil, err
	}
	if unread := slices.DeleteFunc(used, func(i int) bool { return s.columns[i].Refusal == "" }); len(unread) > 0 {
		for _, i := range unread {
			s.refuse(i)
		}
		return nil, ErrStopped
	}
	return s.plan(features, columns, rules)
}

// rowNames is what pandas calls a nameless first column.
const rowNames = "Unnamed: 0"

// ErrStopped ends the reading of a table whose findings say why.
var ErrStopped = errors.New("a finding has stopped the work")

// UndecodedFinding is for text that is not in the file's encoding. It shows how the commonest other one would read it.
func UndecodedFinding(where, text string) message.Finding {
	western := message.Set("Options.Encoding", "windows-1252")
	if utf8.ValidString(text) {
		return message.Finding{Check: "encoding", Message: message.New("%s, %.40q, has bytes that the encoding lacks; name another with %s", where, text, message.Name(western.Name))}
	}
	read, _ := charmap.Windows1252.NewDecoder().String(text) // every byte has a meaning
	return message.Finding{Check: "encoding", Options: []message.Option{western}, Message: message.New(
		"%s, %.40q, is not UTF-8; name the file's encoding, such as windows-1251 for Cyrillic or %s, which reads it as %.40q", where, text, western, read)}
}

func (s *selector) chooseFeatures(padded bool) ([]int, error) {
	for _, find := range []func() error{s.findGroup, s.findChosen, s.findIgnored, s.findLabel, s.findTargets, s.findIDs, s.findCategorical, s.assignGroup, s.ignoreUnchosen} {
		if err := find(); err != nil {
			return nil, err
		}
	}
	switch f := s.features; {
	case f.Count == 0:
		if !s.named && padded {
			s.Note(message.Finding{Check: "empty-columns", Message: message.New("empty columns at the table's edge are left out")})
		}
		return s.defineFeatures()
	case s.named && f.Schema.Columns != nil:
		return s.matchByName(s.featureNames())
	case s.named && f.Schema.Pattern == nets.Pixel && f.Schema.HasBandNames() && !slices.ContainsFunc(f.Schema.BandNames(), s.names.lacks):
		return s.matchByName(f.Schema.BandNames())
	}
	return s.matchByPosition()
}

func (s *selector) ref(i int) table.Ref { return table.Ref{Name: s.columns[i].Name, Index: i} }

func (s *selector) note(check string, i int, text *message.Message, remedy ...message.Option) {
	s.Note(message.Finding{Check: check, Column: cmp.Or(s.columns[i].Name, strconv.Itoa(i+1)), Message: text, Options: remedy})
}

// refuse tells of a column that the reader cannot give. Only a feature of a new model can be left out.
func (s *selector) refuse(i int) {
	c := s.columns[i]
	whole := table.Ref{Name: cmp.Or(c.Group, c.Name), Index: i}
	check, text := cmp.Or(c.Check, "unreadable-column"), message.New("%s: %s", s.ref(i), c.Refusal)
	if s.features.Count == 0 || s.roles[i] == idRole {
		s.note(check, i, message.New("%v; %s leaves it out", text, whole.Option("Ignore")), whole.Option("Ignore"))
	} else {
		s.note(check, i, text)
	}
}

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
		return fmt.Errorf("%s cannot be both %s and %s", s.ref(i), roleNames[s.roles[i]], roleNames[role])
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
			return fmt.Errorf("%s cannot be both %s and the group", s.ref(i), roleNames[s.roles[i]])
		}
	}
	return nil
}

// findAll lists the columns that have a name or a number, or are the parts of a list or a struct with that name.
func (s *selector) findAll(name string) ([]int, error) {
	found := s.names.Matches(name)
	for i, column := range s.columns {
		if column.Group != "" && category.Fold(column.Group) == category.Fold(name) {
			found = append(slices.Clip(found), i)
		}
	}
	if found != nil {
		return found, nil
	}
	i, err := s.names.findOrNumber(name)
	if err != nil {
		return nil, err
	}
	return []int{i}, nil
}

// findChosen splits each of Columns at its commas, and takes the longest runs of those pieces that are names.
// It has no part where the features are found by their names.
func (s *selector) findChosen() error {
	if s.named && s.features.Schema.Columns != nil {
		return nil
	}
	mostPieces := 1
	for _, name := range s.names.titles {
		mostPieces = max(mostPieces, 1+strings.Count(name, ","))
	}
	for _, list := range s.Columns {
		for pieces := strings.Split(list, ","); len(pieces) > 0; {
			count := min(mostPieces, len(pieces))
			for count > 1 && !s.names.has(strings.Join(pieces[:count], ",")) {
				count--
			}
			found, err := s.findAll(strings.TrimSpace(strings.Join(pieces[:count], ",")))
			if err != nil {
				return err
			}
			for _, i := range found {
				s.chosen[i], s.columns[i].RowNames = true, s.columns[i].RowNames && s.columns[i].Name == ""
			}
			pieces = pieces[count:]
		}
	}
	return nil
}

// ignoreUnchosen leaves out all but the chosen columns, if there are some, and those that were declared categorical.
// With none chosen, it leaves the auxiliary ones out of a new model.
func (s *selector) ignoreUnchosen() error {
	for _, i := range s.having(noRole) {
		if len(s.chosen) > 0 && !s.chosen[i] || len(s.chosen) == 0 && s.features.Count == 0 && s.columns[i].Auxiliary {
			s.roles[i] = ignoredRole
		}
	}
	return nil
}

// findIgnored also takes the ignored columns' names away, so that ignoring one of two equal names leaves the other to be found.
func (s *selector) findIgnored() error {
	remaining := slices.Clone(s.names.all)
	for _, name := range s.Ignore {
		found, err := s.findAll(name)
		if err != nil && !s.Later { // a later file need not have what is not wanted
			return err
		}
		for _, i := range found {
			s.roles[i], remaining[i] = ignoredRole, ""
		}
	}
	for _, i := range s.LeaveOut {
		s.roles[i] = ignoredRole
	}
	s.names = NewNames(remaining).withAliases(s.columns)
	return nil
}

// findLabel takes the column that was asked for or else, if the table has it, the model's.
func (s *selector) findLabel() (err error) {
	trained, asTrained := s.features.Schema.Label, s.inLayout(labelRole)
	byName, label := s.named && trained != "", 0
	switch {
	case s.Label != "":
		label, err = s.names.findOrNumber(s.Label)
		if err != nil && !s.named && category.Fold(s.Label) == category.Fold(trained) && asTrained != nil {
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
			return fmt.Errorf("%s is given as a target twice", s.ref(i))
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
