package columns

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// UnseenCode is the code of a value that training did not see.
const UnseenCode = -1

// missingCode stands for a missing cell among a coder's codes.
const missingCode = -2

// Coder turns a column's cells into codes. In training it learns the values, and first whether they are numbers after all.
// Ranks send each other its exported fields.
type Coder struct {
	// Categorical is false while only missing cells have been seen.
	Categorical bool
	// Values has the value of each code.
	Values []string
	// Present counts the cells that have a value, and Unseen those whose value is not among a model's.
	Present, Unseen int
	// Example is the first value in training or, with a model, the first unseen one.
	Example Cell

	declared bool           // the caller said that the column is categorical, so numbers are values too
	codes    map[string]int // by cell, so that each spelling is worked out once
}

// Cell is a cell of an input, for a message. Column is as an option takes it.
type Cell struct{ Path, Place, Column, Text string }

// holdsNumbers judges an undecided column by most of its first cells that have a value. Cells of the other kind are then errors.
func (c *Coder) holdsNumbers(cells []string) bool {
	const enough = 1000
	numbers, words, present := 0, 0, false
	for i := 0; i < len(cells) && numbers+words < enough; i++ {
		switch table.KindOf([]byte(cells[i])) {
		case table.NumberCell:
			numbers++
		case table.TextCell:
			words++
		}
		present = present || !isMissingCategory(cells[i])
	}
	c.Categorical = present
	return numbers > 0 && numbers >= words
}

// isMissingCategory is true of the words for a missing number, but for those that are common as a category: None, Na and inf.
func isMissingCategory(cell string) bool {
	word := strings.TrimSpace(cell)
	return word == "" || table.KindOf([]byte(word)) == table.MissingCell && !strings.EqualFold(word, "none") && !strings.EqualFold(word, "inf") && word != "Na"
}

var errTooManyValues = errors.New("too many values")

// lookUp finds the code of a spelling that is not remembered. In training, a new value gets the next code.
func (c *Coder) lookUp(cell, column string, training bool) (int, error) {
	value := category.Spell(cell)
	switch code := slices.Index(c.Values, value); {
	case code >= 0:
		return code, nil
	case isMissingCategory(cell):
		return missingCode, nil
	case !training:
		return category.Find(c.Values, cell), nil
	case !c.declared && table.KindOf([]byte(cell)) == table.NumberCell:
		return 0, message.New("is a number in a column of words; if all are categories say %s, or else %s or %s",
			message.Set("Options.Categorical", column), message.Set("Options.IDs", column), message.Set("Options.Ignore", column))
	case len(c.Values) == limits.Categories:
		return 0, errTooManyValues
	}
	c.Values = append(c.Values, value)
	return len(c.Values) - 1, nil
}

// MergeCoders takes in what each rank's coders learned, as if f's own had read all rows. Paths has each rank's first input.
// A rank has no coder for a column that turned out to hold numbers.
func (f *Features) MergeCoders(ranks []map[int]*Coder, paths []string) error {
	for j, c := range f.Coders {
		c.Present = 0
		numbersIn := ""
		for rank, coders := range ranks {
			other := coders[j]
			if other == nil {
				numbersIn = paths[rank]
				continue
			}
			c.Categorical, c.Present, c.Example = c.Categorical || other.Categorical, c.Present+other.Present, cmp.Or(c.Example, other.Example)
			for _, value := range other.Values {
				if !slices.Contains(c.Values, value) {
					c.Values = append(c.Values, value)
				}
			}
		}
		if numbersIn != "" && c.Categorical {
			return filename.Wrap(numbersIn, message.New("%s has numbers, and in %s it has words such as %.40q; if all are categories say %s",
				f.Name(j), filename.Display(c.Example.Path), c.Example.Text, message.Set("Options.Categorical", c.Example.Column)))
		}
	}
	return nil
}
