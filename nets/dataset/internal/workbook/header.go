package workbook

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// header is a header that merged cells spread over the rows [top, bottom]. It has no names if the sheet has none such.
type header struct {
	top, bottom int
	names       []string
}

// headerFinder looks at a sheet's first rows.
type headerFinder struct {
	rows    [][]string
	merges  []area
	width   int
	numeric []int // the columns that hold mostly numbers
}

// findMergedHeader looks below the skipped rows. A header of one row is left for package delimited to find.
func findMergedHeader(rows [][]string, merges []area, skipped int) header {
	f := headerFinder{rows: rows, merges: merges, width: widthOf(rows)}
	f.findNumericColumns()
	for top, headed := skipped+1, false; top < len(rows) && !f.isData(top); top++ {
		row, starting := f.row(top), f.mergesAt(top)
		switch values := allValues(row); {
		case values == 0:
			headed = headed && f.numeric == nil // what stands apart from the numbers was a note
		case values == 1 && (starting == nil || starting[0].right > starting[0].left): // a title
		case headed:
		default:
			if h := f.join(top, f.lastRow(top)); h.bottom > top && allValues(h.names) > 1 {
				return f.withRowsBelow(h)
			}
			headed = values > 1 && !slices.ContainsFunc(f.numeric, func(c int) bool { return cellAt(row, c) == "" })
		}
	}
	return header{}
}

func widthOf(rows [][]string) (width int) {
	for _, row := range rows {
		width = max(width, len(row))
	}
	return width
}

// row is empty past the sample.
func (f *headerFinder) row(number int) []string {
	if number > len(f.rows) {
		return nil
	}
	return f.rows[number-1]
}

// mergesAt lists the merges with a value that start in a row.
func (f *headerFinder) mergesAt(number int) (found []area) {
	for _, merge := range startingAt(f.merges, number) {
		if cellAt(f.row(number), merge.left) != "" {
			found = append(found, merge)
		}
	}
	return found
}

func (f *headerFinder) findNumericColumns() {
	votes := make([]int, f.width)
	for _, row := range f.rows {
		for c := range row {
			switch kindAt(row, c) {
			case table.NumberCell:
				votes[c] += 3 // so that a short table's numbers outweigh its title and header
			case table.TextCell:
				votes[c]--
			}
		}
	}
	for c, lead := range votes {
		if lead > 0 {
			f.numeric = append(f.numeric, c)
		}
	}
}

// isData is true of a row with numbers in most numeric columns. A number that is merged across columns, such as a year, is a name.
func (f *headerFinder) isData(number int) bool {
	numbers, starting := 0, f.mergesAt(number)
	for _, c := range f.numeric {
		isGroup := func(merge area) bool { return merge.left == c && merge.right > c }
		if kindAt(f.row(number), c) == table.NumberCell && !slices.ContainsFunc(starting, isGroup) {
			numbers++
		}
	}
	return 2*numbers > len(f.numeric)
}

// isNames is true of a row of words and years. In a table without numbers, the words must not come again below.
func (f *headerFinder) isNames(number int) bool {
	row := f.row(number)
	for c, text := range row {
		switch kindAt(row, c) {
		case table.EmptyCell:
		case table.TextCell:
			if f.numeric == nil && slices.ContainsFunc(f.rows[number:], func(below []string) bool { return cellAt(below, c) == text }) {
				return false
			}
		default:
			if !isYear(text) || isYear(cellAt(f.row(number+1), c)) {
				return false
			}
		}
	}
	return true
}

func isYear(text string) bool {
	year, err := strconv.Atoi(text)
	return err == nil && year >= 1800 && year <= 2200
}

// lastRow finds the end of a header that starts at top: its merges reach that far, or have their sub-names there.
// It returns top if the rows below turn out to be data.
func (f *headerFinder) lastRow(top int) int {
	const mostRows = 4
	bottom, subNames := top, map[int]bool{}
	for number := top; number <= bottom; number++ {
		if number > top && !subNames[number] && !f.isNames(number) || number-top >= mostRows {
			return top
		}
		for _, merge := range f.mergesAt(number) {
			bottom = max(bottom, merge.bottom)
			if below := merge.bottom + 1; countValues(f.row(below), merge.left, merge.right) > 1 {
				subNames[below] = true // even numbers are, if another name is merged down beside them
				if f.isNames(below) {
					bottom = max(bottom, below)
				}
			}
		}
	}
	return bottom
}

// join gives each column one name. A group's name is put before the sub-names only if they need it: if some are alike, or are numbers.
func (f *headerFinder) join(top, bottom int) header {
	own, full := make([][]string, f.width), make([][]string, f.width) // without and with the groups' names
	lastIsWhole := true                                               // the last row names every column
	for number := bottom; number >= top; number-- {
		row := f.row(number)
		groupEnds := map[int]int{}
		for _, merge := range f.mergesAt(number) {
			groupEnds[merge.left] = min(merge.right, f.width-1)
		}
		for c, text := range row {
			if text == "" {
				continue
			}
			lastIsWhole = lastIsWhole && (number == bottom || own[c] != nil)
			if groupEnds[c] <= c || own[c] == nil {
				own[c] = slices.Insert(own[c], 0, text)
			}
			for under := c; under <= max(c, groupEnds[c]); under++ {
				if under == c || full[under] != nil {
					full[under] = slices.Insert(full[under], 0, text)
				}
			}
		}
	}
	h, seen, needsGroups := header{top, bottom, make([]string, f.width)}, map[string]bool{}, false
	for c, parts := range own {
		if lastIsWhole {
			parts = parts[max(0, len(parts)-1):]
		}
		h.names[c] = strings.Join(slices.Compact(parts), " ")
		name := strings.ToLower(h.names[c])
		needsGroups, seen[name] = needsGroups || name != "" && (seen[name] || kindAt(h.names, c) != table.TextCell), true
	}
	for c := 0; needsGroups && c < f.width; c++ {
		h.names[c] = strings.Join(slices.Compact(full[c]), " ")
	}
	return h
}

// withRowsBelow adds what pandas puts between such a header and the data: a row that is empty, or names only the index.
func (f *headerFinder) withRowsBelow(h header) header {
	row := f.row(h.bottom + 1)
	for c, text := range row {
		if text != "" && (h.names[c] != "" || kindAt(row, c) != table.TextCell) {
			return h
		}
	}
	for c, text := range row {
		h.names[c] += text
	}
	h.bottom++
	return h
}
