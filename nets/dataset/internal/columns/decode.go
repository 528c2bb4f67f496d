package columns

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/model"
)

// Decode turns a batch's texts into its identifiers, its targets and its remaining features. A cell that cannot
// be used becomes NaN, and one of the batch's faults. The plan is nil if the input is no table.
func (f *Features) Decode(b *batch.Batch, p *Plan) error {
	if p == nil {
		f.alignIDs(b, nil, nil)
		if f.hasCategories() {
			return filename.Wrap(b.Path, fmt.Errorf("it is no table, and %s has categorical columns", f.Origin))
		}
		return nil
	}
	for k := range p.IDs {
		p.checkIDs(b, len(p.textFeatures)+k)
	}
	f.alignIDs(b, p.IDs, b.Texts[len(p.textFeatures):])
	b.Targets = model.NewColumns(len(p.targets), b.Rows)
	for t, c := range p.targets {
		cells := b.Texts[len(b.Texts)-len(p.targets)+t]
		p.examine(c, cells)
		for row, cell := range cells {
			b.Targets[t][row] = p.number(b, c, row, cell)
		}
	}
	for k, c := range p.textFeatures {
		p.decodeFeature(b, c, b.Texts[k])
	}
	return nil
}

// checkIDs takes the index of a column among the texts.
func (p *Plan) checkIDs(b *batch.Batch, k int) {
	for row, cell := range b.Texts[k] {
		if !p.Undecoded(cell) {
			continue
		}
		b.Texts[k][row] = table.Escape(cell)
		if !p.allows("encoding") {
			b.Faults = append(b.Faults, batch.Fault{Row: row, Column: p.refs[p.Texts[k]], Feature: table.None, Cell: cell, Cause: table.ErrUndecoded})
		}
	}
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

func (p *Plan) fail(b *batch.Batch, c *textColumn, row int, cell string, cause error) float64 {
	p.addFault(b, batch.Fault{Row: row, Column: c.Ref, Feature: max(c.feature, table.None), Cell: cell, Cause: cause})
	return math.NaN()
}

// decodeFeature fills in one feature: with codes if it has a coder, and otherwise with numbers.
func (p *Plan) decodeFeature(b *batch.Batch, c *textColumn, cells []string) {
	f := p.features
	if coder := f.Coders[c.feature]; !f.IsCategorical(c.feature) {
		p.examine(c, cells)
		if coder != nil && (c.unit != "" || coder.holdsNumbers(p.firstValues(cells))) {
			delete(f.Coders, c.feature)
		}
	}
	coder, remainders := f.Coders[c.feature], b.Remainders[c.feature]
	for row, cell := range cells {
		var value float64
		if coder != nil {
			value = p.code(coder, b, c, row, cell)
		} else {
			value = p.number(b, c, row, cell)
		}
		if coder == nil && remainders != nil {
			remainders[row] = table.Remainder(value, []byte(cell))
		}
		b.Row(row)[c.feature] = float32(value)
	}
}

// firstValues has enough of the cells that are not empty to judge their column by. A run of one word for a gap counts once.
func (p *Plan) firstValues(cells []string) (values []string) {
	const enough = 1000
	for i, gap, count := 0, "", 0; i < len(cells) && count < enough; i++ {
		cell := strings.TrimSpace(cells[i])
		if cell == "" || cell == gap || p.IsNoDataText(cell) {
			continue
		}
		if values = append(values, cell); table.IsMissingWord(cell) {
			gap = cell
		} else {
			count++
		}
	}
	return values
}

// number reads a cell of a column of numbers.
func (p *Plan) number(b *batch.Batch, c *textColumn, row int, cell string) float64 {
	value, err := c.notation.Parse([]byte(cell))
	if errors.Is(err, table.ErrMissing) && cell != "" {
		b.MissingWords = table.WithMissingWord(b.MissingWords, cell)
	}
	if c.unit != "" && !table.IsMissing(err) {
		value, err = p.quantity(c, cell, value, err)
	} else {
		value, err = p.Accept(value, err)
	}
	if err != nil {
		return p.fail(b, c, row, cell, err)
	}
	return value
}

// code gives a cell's code, or NaN if it is missing.
func (p *Plan) code(coder *Coder, b *batch.Batch, c *textColumn, row int, cell string) float64 {
	code, known := coder.codes[cell]
	switch {
	case coder.Overflowed && !known: // the work will stop, and a search among the values is slow
		return 0
	case !known:
		code = p.lookUp(coder, b, c, row, cell)
	}
	switch code {
	case noDataCode:
		return p.fail(b, c, row, cell, table.ErrNoData)
	case missingCode:
		return p.fail(b, c, row, cell, table.ErrMissing)
	case UnseenCode:
		b.Faults = append(b.Faults, batch.Fault{Row: row, Column: c.Ref, Feature: c.feature, Cell: cell, Cause: table.ErrUnseen})
	}
	if !coder.Overflowed {
		coder.Present++
	}
	return float64(code)
}

// isNoData reports whether a cell is a text or a number that the caller named as missing.
func (p *Plan) isNoData(cell string) bool {
	if named := p.IsNoDataText(cell); named || p.NoData == nil {
		return named
	}
	number, err := p.Notation.Parse([]byte(cell))
	return err == nil && missing.IsNoData(number, p.NoData)
}

// lookUp works out the code of a spelling that is not remembered, and remembers it.
func (p *Plan) lookUp(coder *Coder, b *batch.Batch, c *textColumn, row int, cell string) (code int) {
	training, undecoded := p.features.Training, p.Undecoded(cell)
	if p.isNoData(cell) {
		code = noDataCode
	} else {
		code = coder.find(table.Escape(cell), training)
	}
	here := Cell{b.Path, b.Where(row), cell}
	switch {
	case undecoded && !p.allows("encoding"):
		p.fail(b, c, row, cell, table.ErrUndecoded)
		return code // and not remembered, so that each such cell is a fault
	case code == missingCode && !coder.Categorical:
		if isNA(cell) {
			coder.EarlyNA = cmp.Or(coder.EarlyNA, here)
		}
		return code // and not remembered, since NA is a value once the column has turned out to be categorical
	case training && code >= 0 && !coder.Declared && table.KindOf([]byte(cell)) == table.NumberCell && !p.allows("numbers-among-words"):
		p.fail(b, c, row, cell, table.ErrAmongWords)
	case training && code >= 0 && !isNA(cell):
		coder.Example = cmp.Or(coder.Example, here)
	}
	if len(coder.codes) < 16*limits.Categories {
		coder.codes[cell] = code
	}
	return code
}
