package columns

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/model"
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
	// Findings tell of columns that were left out without being asked.
	Findings []message.Finding

	features     *Features
	textFeatures []textColumn
	targets      []textColumn // read as text, so that they keep the digits of a float64
}

// textColumn is a column that is read as text. Index does not count the table's padding.
type textColumn struct {
	table.Column
	index, feature int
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

// Sample gives a table's first rows, for [Features.ChoosePrecise]. A feature that is read as text is 0 if
// it has words, and otherwise a gap, since it may yet turn out to hold numbers of any size.
func (p *Plan) Sample(t table.Table) []float32 {
	values := t.Sample(p.Selection).Values
	for _, c := range p.textFeatures {
		v := float32(math.NaN())
		if c.Text || p.features.IsCategorical(c.feature) {
			v = 0
		}
		for i := c.feature; i < len(values); i += len(p.Features) {
			values[i] = v
		}
	}
	return values
}

// Decode turns a batch's texts into its identifiers, its targets and its remaining features. The plan is nil if the input is no table.
func (f *Features) Decode(b *batch.Batch, p *Plan) error {
	if p == nil {
		f.alignIDs(b, nil, nil)
		if f.hasCategories() {
			return filename.Wrap(b.Path, fmt.Errorf("it is no table, and %s has categorical columns", f.Origin))
		}
		return nil
	}
	f.alignIDs(b, p.IDs, b.Texts[len(p.textFeatures):])
	err := p.decodeTargets(b, b.Texts[len(b.Texts)-len(p.targets):])
	for k := 0; k < len(p.textFeatures) && err == nil; k++ {
		err = p.decodeFeature(b, p.textFeatures[k], b.Texts[k])
	}
	b.Texts = nil
	return err
}

// alignIDs gives every batch the first input's identifiers, in their order. One that a later input lacks is empty.
func (f *Features) alignIDs(b *batch.Batch, names []string, cells [][]string) {
	if f.IDs == nil {
		f.IDs = append([]string{}, names...)
	}
	for _, name := range f.IDs {
		if k := slices.Index(names, name); k >= 0 {
			b.IDs = append(b.IDs, nets.IDColumn{Name: name, Cells: cells[k]})
		} else {
			b.IDs = append(b.IDs, nets.IDColumn{Name: name, Cells: make([]string, b.Rows)})
		}
	}
}

func (p *Plan) decodeTargets(b *batch.Batch, cells [][]string) (err error) {
	b.Targets = model.NewColumns(len(p.targets), b.Rows)
	for row := 0; p.targets != nil && row < b.Rows; row++ {
		for t, c := range p.targets {
			b.Targets[t][row], err = p.Accept(p.Notation.Parse([]byte(cells[t][row])))
			if err != nil {
				return c.cellError(b, row, cells[t][row], err, table.TargetHint(err))
			}
		}
	}
	return nil
}

func (c textColumn) cellError(b *batch.Batch, row int, cell string, cause, hint error) error {
	return filename.Wrap(b.Path, fmt.Errorf("%s, %w", b.NameRow(row), &table.CellError{Index: c.index, Column: c.Column, Cell: cell, Cause: cause, Hint: hint}))
}

// decodeFeature fills in one feature: with codes if it has a coder, and otherwise with numbers.
func (p *Plan) decodeFeature(b *batch.Batch, c textColumn, cells []string) (err error) {
	f := p.features
	undecided := f.Coders[c.feature] != nil && !f.IsCategorical(c.feature)
	if undecided && f.Coders[c.feature].holdsNumbers(cells) {
		delete(f.Coders, c.feature)
	}
	coder, remainders := f.Coders[c.feature], b.Remainders[c.feature]
	for row, cell := range cells {
		var value float64
		if coder != nil {
			value, err = p.code(coder, b, c, row, cell)
		} else {
			value, err = p.Accept(p.Notation.Parse([]byte(cell)))
			if remainders != nil {
				remainders[row] = table.Remainder(value, []byte(cell))
			}
		}
		if errors.Is(err, errTooManyValues) {
			return f.refuseAsCategories(c.feature, true, false)
		}
		if err != nil {
			return c.cellError(b, row, cell, err, nil)
		}
		b.Row(row)[c.feature] = float32(value)
	}
	if undecided && f.IsCategorical(c.feature) {
		return f.refuseAsCategories(c.feature, false, false)
	}
	return nil
}

// code gives a cell's code, or NaN if it is missing and that is allowed.
func (p *Plan) code(coder *Coder, b *batch.Batch, c textColumn, row int, cell string) (float64, error) {
	code, known := coder.codes[cell]
	if !known {
		number, err := p.Notation.Parse([]byte(cell))
		if err == nil {
			number, err = p.Accept(number, nil)
			if err != nil || math.IsNaN(number) { // a no-data value
				return number, err
			}
		}
		column, training := table.OptionValue(c.Name, c.index), p.features.Training
		code, err = coder.lookUp(cell, column, training)
		if err != nil {
			return 0, err
		}
		if coder.Example.Path == "" && (code == UnseenCode || code >= 0 && training) {
			coder.Example = Cell{b.Path, b.NameRow(row), column, cell}
		}
		if len(coder.codes) < 16*limits.Categories {
			coder.codes[cell] = code
		}
	}
	switch code {
	case missingCode:
		return p.Accept(0, table.ErrMissing)
	case UnseenCode:
		coder.Unseen++
	}
	coder.Present++
	return float64(code), nil
}
