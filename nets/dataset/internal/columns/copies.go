package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// This file reads a table's columns for their own sake, whatever the model makes of them.

// content is what the cells of a copied column turn out to hold.
type content byte

const (
	undecided content = iota
	numbers
	words
)

// copiedColumn is a column that a plan copies. Its textColumn's feature is its key among the units.
type copiedColumn struct {
	textColumn
	name    string
	content content
	// categorical says that its values are classes or categories, even if they are numbers. Known has the model's spellings of them.
	categorical    bool
	known          []string
	groups, hidden bool
	values         map[string]string // by cell, so that each spelling is worked out once
}

// otherColumn keeps the name and the unit of a column that the model does not know the same in all inputs.
type otherColumn struct {
	name    string
	unitKey int
}

// planCopies copies every column but those that identify rows, were left out or cannot be read, and also the one that groups the rows.
func (s *selector) planCopies(p *Plan, features []int) {
	group := table.None
	if s.GroupBy != "" {
		group, p.NoGroup = s.findGroupBy()
	}
	copies, taken := s.modelsColumns(features), map[string]bool{}
	for _, c := range copies {
		taken[c.name] = true
	}
	for i, column := range s.columns {
		c := copies[i]
		if c == nil {
			c = s.otherColumn(i, taken)
		}
		c.Ref, c.groups, c.values = s.ref(i), i == group, map[string]string{}
		if c.hidden && !c.groups {
			continue
		}
		wanted := table.Copy{Column: s.inTable[i], Numbers: column.Numeric && !column.OnlyText && s.features.Units[c.feature] == ""}
		if wanted.Numbers {
			c.content = numbers
		}
		wanted.Texts = !wanted.Numbers || c.categorical || c.groups
		p.Copies, p.copies = append(p.Copies, wanted), append(p.copies, c)
	}
}

// findGroupBy looks among all names, since the column may be one that is left out.
func (s *selector) findGroupBy() (int, error) {
	names := make([]string, len(s.columns))
	for i, column := range s.columns {
		names[i] = column.Name
	}
	i, err := NewNames(names).withAliases(s.columns).findOrNumber(s.GroupBy)
	if err == nil && s.columns[i].Refusal != "" {
		err = fmt.Errorf("%s: %s", s.ref(i), s.columns[i].Refusal)
	}
	if err != nil {
		return table.None, err
	}
	return i, nil
}

// modelsColumns describes the features, the label and the targets, by column. They go by the model's names, where it has some.
func (s *selector) modelsColumns(features []int) map[int]*copiedColumn {
	f, copies := s.features, map[int]*copiedColumn{}
	titles := f.Schema.FeatureNames()
	for feature, i := range features {
		c := &copiedColumn{name: cmp.Or(f.Column(feature), s.columns[i].Name, fmt.Sprint("feature ", feature+1)), content: numbers}
		if f.Schema.Cytometry != nil {
			c.name = titles[feature]
		}
		if coder := f.Coders[feature]; coder != nil {
			c.content, c.categorical, c.known = undecided, true, coder.Values
		}
		c.feature, copies[i] = feature, c
	}
	for t, i := range s.targets {
		copies[i] = &copiedColumn{textColumn: textColumn{feature: -1 - t}, name: cmp.Or(s.columns[i].Name, f.Schema.Targets[t]), content: numbers}
	}
	for _, i := range s.having(labelRole) {
		copies[i] = &copiedColumn{name: cmp.Or(s.columns[i].Name, f.Schema.Label, "label"), categorical: true, known: f.Schema.Classes}
		other := f.other(copies[i].name)
		copies[i].name, copies[i].feature = other.name, other.unitKey
	}
	return copies
}

// otherColumn describes a column that the model does not use, under a name that is not taken.
func (s *selector) otherColumn(i int, taken map[string]bool) *copiedColumn {
	column, role := s.columns[i], s.roles[i]
	own := cmp.Or(column.Name, fmt.Sprint("column ", i+1))
	if marker := column.Marker(); marker != "" && !taken[marker] {
		own = marker
	}
	other := s.features.other(own)
	if taken[other.name] {
		other.name = own
	}
	if taken[other.name] {
		other = s.features.other(fmt.Sprintf("%s (column %d)", own, i+1))
	}
	c := &copiedColumn{textColumn: textColumn{feature: other.unitKey}, name: other.name, categorical: role == categoricalRole}
	c.hidden = role == idRole || role == ignoredRole || column.RowNames || column.InList || column.Refusal != ""
	taken[c.name] = taken[c.name] || !c.hidden
	return c
}

// other finds a column by its name, whatever the case and the spacing, or adds it. Its key lies past those of the features.
func (f *Features) other(name string) otherColumn {
	if f.others == nil {
		f.others = map[string]otherColumn{}
	}
	if _, seen := f.others[category.Fold(name)]; !seen {
		f.others[category.Fold(name)] = otherColumn{name, f.Count + len(f.others)}
	}
	return f.others[category.Fold(name)]
}

// DecodeCopies gives the batch its Columns. A column of numbers has Numbers, and one of words, classes or categories has Texts.
func (p *Plan) DecodeCopies(b *batch.Batch) {
	for k, c := range p.copies {
		cells := b.Copies[k].Slice(0, b.Rows)
		if cells.Numbers == nil {
			p.readNumbers(c, &cells)
		}
		for row, cell := range cells.Texts {
			if c.content != numbers || c.categorical || c.groups {
				cells.Texts[row] = p.valueOf(c, cell)
			}
		}
		column := batch.Column{Name: c.name, Cells: cells, Categorical: c.categorical, Hidden: c.hidden}
		if c.groups {
			column.Groups = slices.Clone(cells.Texts)
		}
		if c.content == numbers && !c.categorical {
			column.Texts = nil
		}
		b.Columns = append(b.Columns, column)
	}
}

// readNumbers judges a column of text by its first values, and reads it as numbers if it holds those, with or without a unit.
func (p *Plan) readNumbers(c *copiedColumn, cells *table.Cells) {
	if !c.categorical && !c.hidden && c.content != words {
		p.examine(&c.textColumn, cells.Texts)
	}
	if c.content == undecided {
		var judge Coder
		if c.unit != "" || judge.holdsNumbers(p.firstValues(cells.Texts)) {
			c.content = numbers
		} else if judge.Categorical {
			c.content = words
		}
	}
	if c.content != numbers || c.hidden {
		return
	}
	if !c.examined {
		c.notation = p.Notation
	}
	var found batch.Batch // takes the faults, which are to stop nothing
	cells.Numbers = make([]float64, len(cells.Texts))
	for row, cell := range cells.Texts {
		cells.Numbers[row] = p.number(&found, &c.textColumn, row, cell)
	}
	for _, fault := range found.Faults {
		if !table.IsMissing(fault.Cause) {
			cells.SetUnread(fault.Row, fault.Cell)
		}
	}
}

// valueOf gives a cell as the model spells it, or else as it is. A missing one is empty. As in training, NA is a value among words.
func (p *Plan) valueOf(c *copiedColumn, cell string) string {
	value, seen := c.values[cell]
	if seen {
		return value
	}
	value = table.Escape(strings.TrimSpace(cell))
	known := -1
	if c.known != nil {
		known = category.Find(c.known, value)
	}
	switch {
	case p.isNoData(cell):
		value = ""
	case known >= 0:
		value = c.known[known]
	case IsMissingCategory(value) && (!isNA(value) || c.content != words || c.known != nil):
		value = ""
	}
	if c.content != undecided && len(c.values) < 16*limits.Categories {
		c.values[cell] = value
	}
	return value
}
