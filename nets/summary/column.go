package summary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset"
)

// column is what is known of one column in every cell. It may have both numbers and shares, as a label of 0 and 1 does.
type column struct {
	name                 string
	numeric, categorical bool
	numbers              numbers

	// values has the first spelling of each distinct value, and codes the index of every spelling. Counts is by cell, and then by that index.
	values  []string
	codes   map[string]int
	counts  [][]int
	tooMany bool // values, so that none are kept

	unread      int
	firstUnread string
}

func newColumn(name string) *column {
	return &column{name: name, numbers: newNumbers(), codes: map[string]int{}}
}

// sureWidth counts the columns that it is sure to have in the table.
func (c *column) sureWidth() (width int) {
	if c.numeric {
		width += 2
	}
	if c.categorical {
		width += len(c.values)
	}
	return width
}

func (c *column) mostValues() int {
	if c.categorical {
		return limits.Categories
	}
	return MostValues
}

// add takes a batch's part of the column, with each row's cell and the number of cells so far.
func (c *column) add(given dataset.Column, cells []int32, count int, file string) {
	if c.unread == 0 && given.Unread > 0 {
		c.firstUnread = given.FirstUnread + " of " + filename.Display(file)
	}
	c.unread += given.Unread
	if given.Numbers != nil {
		c.numbers.add(given.Numbers, cells, count)
	}
	if given.Texts != nil && !c.tooMany {
		c.counts = append(c.counts, make([][]int, count-len(c.counts))...)
		c.countTexts(given.Texts, cells)
	}
}

func (c *column) countTexts(texts []string, cells []int32) {
	for row, text := range texts {
		if text != "" && !c.tooMany {
			c.count(text, int(cells[row]), 1)
		}
	}
}

// count adds some rows of a cell that have a value.
func (c *column) count(text string, cell, rows int) {
	code, seen := c.codes[text]
	if !seen {
		code = c.newCode(text)
	}
	if code == c.mostValues() {
		c.dropValues()
		return
	}
	counts := &c.counts[cell]
	if code >= len(*counts) {
		*counts = append(*counts, make([]int, code+1-len(*counts))...)
	}
	(*counts)[code] += rows
}

func (c *column) dropValues() { c.tooMany, c.values, c.codes, c.counts = true, nil, nil, nil }

// newCode takes spellings of one category, such as TRUE and true, as one value.
func (c *column) newCode(text string) int {
	value := category.Spell(text)
	code, seen := c.codes[value]
	if !seen {
		code, c.values = len(c.values), append(c.values, text)
		c.codes[value] = code
	}
	if len(c.codes) < 16*limits.Categories {
		c.codes[text] = code
	}
	return code
}

// totals counts the rows that have each value.
func (c *column) totals() map[string]int {
	totals := map[string]int{}
	for _, counts := range c.counts {
		for code, count := range counts {
			totals[c.values[code]] += count
		}
	}
	return totals
}

// namesRows reports whether no two rows have the same word, among enough of them for that not to be chance.
func (c *column) namesRows() bool {
	const enough = 10
	return !c.categorical && len(c.values) >= enough && slices.Max(slices.Collect(maps.Values(c.totals()))) == 1
}

// listValues sorts the values, and gives each code's place among them. As in training, words that differ only in case or markup are one value,
// in its commonest spelling. Those of a categorical column are as the model has them.
func (c *column) listValues() (listed []string, places []int32) {
	usual := slices.Clone(c.values)
	if !c.categorical {
		aliases := labelset.Alike(nil, c.totals())
		for code, value := range usual {
			usual[code] = cmp.Or(aliases[value], value)
		}
	}
	listed = labelset.Sort(usual)
	return listed, labelset.Places(listed, usual)
}

// appendShares gives the share of each listed value among a cell's rows that have one. The cell may be −1.
func (c *column) appendShares(shares []float64, cell int, places []int32) []float64 {
	if len(places) == 0 {
		return shares
	}
	counts, total := make([]int, slices.Max(places)+1), 0
	if cell >= 0 && cell < len(c.counts) {
		for code, count := range c.counts[cell] {
			counts[places[code]], total = counts[places[code]]+count, total+count
		}
	}
	for _, count := range counts {
		shares = append(shares, float64(count)/float64(total))
	}
	return shares
}
