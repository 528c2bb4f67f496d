package columns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/onehot"
	"github.com/vkann/vkann/nets/message"
)

// UnseenCode is the code of a value that training did not see.
const UnseenCode = onehot.Unseen

// These stand for a cell without a value, among a coder's codes.
const missingCode, noDataCode = -2, -3

// Coder turns a column's cells into codes. In training it learns the values, and first whether they are numbers after all.
// Ranks send each other its exported fields.
type Coder struct {
	// Categorical is false while only missing cells have been seen. Declared means that the caller said so, and numbers are then values too.
	Categorical, Declared bool
	// Values has the value of each code. Overflowed means that there were more than the limit, and that the codes mean nothing.
	Values     []string
	Overflowed bool
	// Present counts the cells that have a value.
	Present int
	// Example is the first value in training. EarlyNA is an NA that came before it by a batch or more, and so was taken for a gap.
	Example, EarlyNA Cell

	codes map[string]int // by cell, so that each spelling is worked out once
}

// Cell is a cell of an input, for a message.
type Cell struct{ Path, Place, Text string }

// holdsNumbers judges an undecided column by most of its first values. Cells of the other kind are then faults.
func (c *Coder) holdsNumbers(values []string) bool {
	numbers, words := 0, 0
	for _, cell := range values {
		switch table.KindOf([]byte(cell)) {
		case table.NumberCell:
			numbers++
		case table.TextCell:
			words++
		}
		c.Categorical = c.Categorical || !IsMissingCategory(cell)
	}
	return numbers > 0 && numbers >= words
}

// IsMissingCategory is true of the words for a missing number, but for those that are common as a category: None, Na and inf.
func IsMissingCategory(cell string) bool {
	word := strings.TrimSpace(cell)
	return word == "" || table.KindOf([]byte(word)) == table.MissingCell && !strings.EqualFold(word, "none") && !strings.EqualFold(word, "inf") && word != "Na"
}

// isNA is true of the one word for a missing value that is also a category, such as North America or Namibia.
func isNA(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), "na") }

// find gives a cell's code. In training, a new value gets the next one. For a model without the category NA, that is a gap.
func (c *Coder) find(cell string, training bool) int {
	value := category.Spell(cell)
	switch code := slices.Index(c.Values, value); {
	case code >= 0:
		return code
	case IsMissingCategory(cell) && (!training || !c.Categorical || !isNA(cell)):
		return missingCode
	case !training:
		return category.Find(c.Values, cell)
	case len(c.Values) == limits.Categories:
		c.Overflowed = true
		return 0
	}
	c.Values = append(c.Values, value)
	return len(c.Values) - 1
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
			c.Overflowed, c.EarlyNA = c.Overflowed || other.Overflowed, cmp.Or(c.EarlyNA, other.EarlyNA)
			for _, value := range other.Values {
				if !slices.Contains(c.Values, value) {
					c.Values = append(c.Values, value)
				}
			}
		}
		if numbersIn != "" && c.Categorical {
			return filename.Wrap(numbersIn, message.New("%s has numbers, and in %s it has words such as %.40q; if all are categories say %s",
				f.Name(j), filename.Display(c.Example.Path), c.Example.Text, f.Ref(j).Option("Categorical")))
		}
	}
	return nil
}
