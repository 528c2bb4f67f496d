package columns

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Plan says which columns of one table to read, and decodes those that are read as text.
type Plan struct {
	// The selection's Texts are those of textFeatures, then the identifiers, and then the targets.
	table.Selection
	// IDs names the identifiers that the table has.
	IDs []string
	// Notation is how the table writes numbers. The caller sets it.
	Notation table.Notation

	features     *Features
	refs         []table.Ref // by column, with the padding counted
	uses         []int       // likewise
	textFeatures []*textColumn
	targets      []*textColumn // read as text, so that they keep the digits of a float64
	copies       []*copiedColumn
	// NoGroup says why the column that is to group the rows was not found, if it was not.
	NoGroup error
	note    func(message.Finding)
	allows  func(check string) bool
}

// textColumn is a column that is read as text. Feature is its feature's index or, for target t, −1 − t.
type textColumn struct {
	table.Ref
	feature int
	words   bool // its first cells are mostly words

	// These are set once its first values have been seen, if it holds numbers.
	examined bool
	unit     string
	notation table.Notation
}

func (s *selector) plan(features []int, all []table.Column, rules table.Selection) (*Plan, error) {
	f := s.features
	rules.Label = table.None
	p := &Plan{Selection: rules, IDs: s.namesOfIDs(), features: f, refs: make([]table.Ref, len(all)), note: s.Note, allows: s.Allows}
	for i, c := range s.inTable {
		p.refs[c] = s.ref(i)
	}
	for feature, i := range features {
		column, coded := s.inTable[i], f.Coders[feature] != nil
		switch declared := s.roles[i] == categoricalRole; {
		case declared && !coded && f.Model != nil:
			return nil, fmt.Errorf("%s: the model has it as a number, so it cannot be categorical", s.ref(i))
		case declared && !coded:
			return nil, fmt.Errorf("%s: a stream can code categories only as a model does", s.ref(i))
		case coded || s.columns[i].OnlyText || s.columns[i].Text || f.Units[feature] != "":
			p.Texts, p.textFeatures = append(p.Texts, column), append(p.textFeatures, &textColumn{Ref: s.ref(i), feature: feature, words: s.columns[i].Text})
			column = table.None
		}
		p.Features = append(p.Features, column)
	}
	if s.AllColumns {
		s.planCopies(p, features)
		s.targets = nil
	}
	for _, i := range slices.Concat(s.having(idRole), s.group, s.targets) {
		p.Texts = append(p.Texts, s.inTable[i])
	}
	if s.group != nil {
		p.IDs = append(p.IDs, GroupID)
	}
	for t, i := range s.targets {
		p.targets = append(p.targets, &textColumn{Ref: s.ref(i), feature: -1 - t})
	}
	for _, i := range s.having(labelRole) {
		if !s.AllColumns {
			p.Label = s.inTable[i]
		}
	}
	p.uses = p.Uses(all)
	return p, nil
}

// LabelColumn names the column of labels, if there is one.
func (p *Plan) LabelColumn() table.Ref {
	if p == nil || p.Label == table.None {
		return table.Ref{}
	}
	return p.refs[p.Label]
}

// FeatureColumns names each feature's column.
func (p *Plan) FeatureColumns() []table.Ref {
	refs := make([]table.Ref, len(p.Features))
	for feature, column := range p.Features {
		if column != table.None {
			refs[feature] = p.refs[column]
		}
	}
	for _, c := range p.textFeatures {
		refs[c.feature] = c.Ref
	}
	return refs
}

// Numbers selects the features and the targets, which are the columns that show the table's notation.
func (p *Plan) Numbers() table.Selection {
	return table.Selection{Features: slices.Concat(p.Features, p.Texts[len(p.Texts)-len(p.targets):])}
}

// ReadAsNumbersToo is for an array, whose cells all have a number, whether or not they are categories.
func (p *Plan) ReadAsNumbersToo() {
	for k, c := range p.textFeatures {
		p.Features[c.feature] = p.Texts[k]
	}
}

// Sample gives a table's first rows, or more of them. A feature that is read as text is 0 if it is categorical or has
// words without a unit, and otherwise a gap, since it may yet turn out to hold numbers of any size.
func (p *Plan) Sample(t table.Table, long bool) table.Block {
	selection := p.Selection
	selection.AllowMissing, selection.LongSample = true, long
	block := t.Sample(selection)
	for k, c := range p.textFeatures {
		v := float32(math.NaN())
		if p.features.IsCategorical(c.feature) || c.words && len(block.Texts) > k && !slices.ContainsFunc(block.Texts[k], table.MayHaveUnit) {
			v = 0
		}
		for i := c.feature; i < len(block.Values); i += len(p.Features) {
			block.Values[i] = v
		}
	}
	return block
}

// ValuesOf picks a feature's values from a sample, without the gaps: its words if it has mostly those, and otherwise its numbers.
func (p *Plan) ValuesOf(block table.Block, feature int) (numbers []float64, words []string) {
	k, isText := slices.BinarySearchFunc(p.textFeatures, feature, func(c *textColumn, feature int) int { return c.feature - feature })
	if !isText || k >= len(block.Texts) {
		for row := range len(block.Values) / len(p.Features) {
			v := float64(block.Values[row*len(p.Features)+feature])
			if remainders := block.Remainders[feature]; remainders != nil {
				v += remainders[row]
			}
			if !math.IsNaN(v) {
				numbers = append(numbers, v)
			}
		}
		return numbers, nil
	}
	for _, cell := range block.Texts[k] {
		if v, err := strconv.ParseFloat(cell, 64); err == nil && !math.IsNaN(v) {
			numbers = append(numbers, v)
		} else if cell != "" {
			words = append(words, cell)
		}
	}
	if len(words) > len(numbers) {
		return nil, words
	}
	return numbers, nil
}

// TakeFaults gives a batch the reader's faults for its rows, which start at a row of their block.
func (p *Plan) TakeFaults(b *batch.Batch, faults []table.Fault, start int) {
	for _, f := range faults {
		if row := f.Row - start; row >= 0 && row < b.Rows {
			p.addFault(b, batch.Fault{Row: row, Column: p.refs[f.Column], Feature: p.uses[f.Column], Cell: f.Cell, Cause: f.Cause})
		}
	}
}

// addFault applies the rules for a cell that gave no value: it may be a no-data text, or not be text at all.
func (p *Plan) addFault(b *batch.Batch, f batch.Fault) {
	if p.IsNoDataText(f.Cell) {
		f.Cause = table.ErrNoData
	} else if p.Undecoded(f.Cell) && !p.allows("encoding") {
		f.Cause = table.ErrUndecoded
	}
	if !p.AllowMissing || !table.IsMissing(f.Cause) {
		b.Faults = append(b.Faults, f)
	}
}
