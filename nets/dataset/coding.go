package dataset

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Until [Reader.expand], a categorical column is one feature, which holds the code of the row's value.
const unseenCode = -1

// coder turns a column's text into codes. In training it learns the values, and first whether they are numbers after all.
type coder struct {
	categorical bool // false while only missing cells have been seen
	declared    bool // numbers are values too
	values      []string
	codes       map[string]int // by cell, so that each spelling is worked out once

	present, unseen int
	// The first value in training, or else the first unseen one.
	first struct{ path, place, cell string }
	flag  string // names the column on a command line
}

// textFeature is a feature that is read as text.
type textFeature struct {
	feature, index int
	column         table.Column
}

// textCells is what a batch has for the features that are read as text.
type textCells struct {
	*plan
	notation table.Notation
	cells    [][]string
}

// learning is true if the categories come from the data.
func (r *Reader) learning() bool { return r.loading && r.options.Model == nil }

func (r *Reader) isCategorical(feature int) bool {
	return r.coders[feature] != nil && r.coders[feature].categorical
}

func (r *Reader) hasCategories() bool {
	for _, c := range r.coders {
		if c.categorical {
			return true
		}
	}
	return false
}

// readsAsText gives a coder to each column of the first training input that may be categorical.
func (r *Reader) readsAsText(feature int, column table.Column, declared bool) (bool, error) {
	switch {
	case r.coders[feature] != nil:
	case r.learning() && r.share == nil && r.opened == 1 && r.rows == 0 && (declared || !column.Numeric):
		r.coders[feature] = &coder{categorical: declared, declared: declared, codes: map[string]int{}}
	case declared && r.options.Model != nil:
		return false, errors.New("the model has it as a number, so it cannot be categorical")
	case declared:
		return false, errors.New("a stream can code categories only as a model does")
	default:
		return column.OnlyText, nil
	}
	return true, nil
}

// encode fills in the features that were read as text.
func (r *Reader) encode(b *Batch) error {
	if b.text.plan == nil {
		if r.hasCategories() {
			return filename.Wrap(r.path(), fmt.Errorf("it is no table, and %s has categorical columns", r.owner()))
		}
		return nil
	}
	for k, f := range b.text.textFeatures {
		cells, c := b.text.cells[k], r.coders[f.feature]
		undecided := c != nil && !c.categorical
		if undecided {
			r.decide(f.feature, cells)
		}
		for row, cell := range cells {
			value, err := r.encodeCell(b, f, row, cell)
			if err != nil {
				return err
			}
			b.Row(row)[f.feature] = value
		}
		if undecided && c.categorical {
			if err := r.refuseAsCategories(f.feature, false, false); err != nil {
				return err
			}
		}
	}
	b.text = textCells{}
	return nil
}

// decide goes by most of the first cells that have a value. Those of the other kind are then errors.
func (r *Reader) decide(feature int, cells []string) {
	numbers, words, present := 0, 0, 0
	for _, cell := range cells {
		switch table.KindOf([]byte(cell)) {
		case table.NumberCell:
			numbers++
		case table.TextCell:
			words++
		}
		if !isMissingCategory(cell) {
			present++
		}
		if numbers+words == 1000 {
			break
		}
	}
	if numbers > 0 && numbers >= words {
		delete(r.coders, feature)
	} else {
		r.coders[feature].categorical = present > 0
	}
}

// isMissingCategory leaves out the words that mean no number, but are common as a value: None, Na and inf.
func isMissingCategory(cell string) bool {
	word := strings.TrimSpace(cell)
	return word == "" || table.KindOf([]byte(word)) == table.MissingCell && !strings.EqualFold(word, "none") && !strings.EqualFold(word, "inf") && word != "Na"
}

func (r *Reader) encodeCell(b *Batch, f textFeature, row int, cell string) (float32, error) {
	var value float64
	var err error
	if c := r.coders[f.feature]; c != nil {
		value, err = r.code(c, b, f, row, cell)
	} else {
		value, err = b.text.Accept(b.text.notation.Parse([]byte(cell)))
		if remainders := b.Remainders[f.feature]; remainders != nil {
			remainders[row] = table.Remainder(value, []byte(cell))
		}
	}
	if errors.Is(err, errTooManyValues) {
		return 0, r.refuseAsCategories(f.feature, true, false)
	}
	if err != nil {
		return 0, filename.Wrap(r.path(), fmt.Errorf("%s, %w", b.place(row), &table.CellError{Index: f.index, Column: f.column, Cell: cell, Cause: err}))
	}
	return float32(value), nil
}

var errTooManyValues = errors.New("too many values")

// missingCode is for a missing cell, among a coder's codes.
const missingCode = -2

func (r *Reader) code(c *coder, b *Batch, f textFeature, row int, cell string) (float64, error) {
	code, known := c.codes[cell]
	if !known {
		number, err := b.text.notation.Parse([]byte(cell))
		if err == nil {
			number, err = b.text.Accept(number, nil)
			if err != nil || math.IsNaN(number) { // a no-data value
				return number, err
			}
		}
		c.flag = table.FlagValue(f.column.Name, f.index)
		if code, err = c.lookUp(cell, r.learning()); err != nil {
			return 0, err
		}
		if c.first.path == "" && (code == unseenCode || code >= 0 && r.learning()) {
			c.first.path, c.first.place, c.first.cell = r.path(), b.place(row), cell
		}
		if len(c.codes) < 16*limits.Categories {
			c.codes[cell] = code
		}
	}
	switch code {
	case missingCode:
		return b.text.Accept(0, table.ErrMissing)
	case unseenCode:
		c.unseen++
	}
	c.present++
	return float64(code), nil
}

func (c *coder) lookUp(cell string, learning bool) (int, error) {
	value := category.Spell(cell)
	switch code := slices.Index(c.values, value); {
	case code >= 0:
		return code, nil
	case isMissingCategory(cell):
		return missingCode, nil
	case !learning:
		return category.Find(c.values, cell), nil
	case !c.declared && table.KindOf([]byte(cell)) == table.NumberCell:
		return 0, fmt.Errorf("is a number in a column of words; if all are categories say --categorical %s, or else --id %[1]s or --ignore %[1]s", c.flag)
	case len(c.values) == limits.Categories:
		return 0, errTooManyValues
	}
	c.values = append(c.values, value)
	return len(c.values) - 1, nil
}

// noteUnseen says in one line what the model had no feature for.
func (r *Reader) noteUnseen() {
	count, columns, feature := 0, 0, 0
	for _, j := range slices.Backward(slices.Sorted(maps.Keys(r.coders))) {
		if unseen := r.coders[j].unseen; unseen > 0 {
			count, columns, feature = count+unseen, columns+1, j
		}
	}
	if count == 0 {
		return
	}
	cells, first := "1 cell has a value", r.coders[feature].first
	if count > 1 {
		cells = fmt.Sprintf("%d cells have values", count)
	}
	if columns > 1 {
		cells = fmt.Sprintf("%d cells in %d columns have values", count, columns)
	}
	r.noteOn(first.path, "%s unseen in training, such as %.40q at %s, %s; an unseen value counts as none of the column's categories",
		cells, first.cell, first.place, r.featureName(feature))
}
