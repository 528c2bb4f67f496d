package labels

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/array"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
)

// oneHotRows is how many rows of a label file show whether it is one-hot.
const oneHotRows = 1000

// hotIndex finds the one 1 among 0s. It is −1 if all are 0, and not ok for any other row.
func hotIndex(cells []string) (index int, ok bool) {
	index = -1
	for i, cell := range cells {
		value, err := strconv.ParseFloat(cell, 64)
		switch {
		case err == nil && value == 0, strings.EqualFold(cell, "false"):
		case index < 0 && (value == 1 || strings.EqualFold(cell, "true")):
			index = i
		default:
			return 0, false
		}
	}
	return index, true
}

// areOneHot allows rows of zeros, which are missing labels, if they are under half of the rows.
// A file with only the lines 1,0 and 0,0 is not one-hot: those are numbers with a decimal comma.
func areOneHot(rows [][]string) bool {
	hot, last := 0, 0
	for _, cells := range rows {
		index, ok := hotIndex(cells)
		if !ok || len(cells) < 2 || len(cells) != len(rows[0]) {
			return false
		}
		if index >= 0 {
			hot, last = hot+1, max(last, index)
		}
	}
	return 2*hot > len(rows) && (last > 0 || hot == len(rows))
}

// readOneHot makes the file give one label for each row of cells: its column's name, or else its number from 0.
func (f *File) readOneHot(nextRow func() ([]string, error), columns int, names []string) {
	f.oneHot = "number, from 0"
	if names != nil {
		f.oneHot = "name"
	}
	for i := len(names); i < columns; i++ {
		names = append(names, strconv.Itoa(i))
	}
	rows := 0
	f.next = func() (string, error) {
		cells, err := nextRow()
		if err != nil {
			return "", err
		}
		rows++
		switch index, ok := hotIndex(cells); {
		case !ok || len(cells) != columns && len(cells) > 0:
			return "", fmt.Errorf("the labels are one-hot, and row %d is not: want one 1 among %d columns of 0", rows, columns)
		case index >= 0:
			return names[index], nil
		}
		return "", nil
	}
}

// findOneHotArray takes the last axis for classes, unless the array is a map of the first batch's pixels.
func (f *File) findOneHotArray(a *array.Array, first *batch.Batch) {
	shape := a.Shape
	columns := shape[len(shape)-1]
	isMap := len(shape) > 1 && columns == first.Width && shape[len(shape)-2] == first.Height && (len(shape) == 2 || shape[0] != first.Height || shape[1] != first.Width)
	if len(shape) < 2 || columns < 2 || a.Text() || isMap || len(shape) == 2 && shape[0] == 1 && first.Rows > 1 {
		return
	}
	ahead := f.peek(columns * max(2, min(oneHotRows, oneHotRows*oneHotRows/columns)))
	if !areOneHot(slices.Collect(slices.Chunk(ahead, columns))) {
		return
	}
	next, cells := f.next, make([]string, columns)
	f.readOneHot(func() (_ []string, err error) {
		for i := 0; i < columns && err == nil; i++ {
			cells[i], err = next()
		}
		return cells, err
	}, columns, nil)
}

// findOneHotLines is for lines such as 0,1,0, perhaps under a header.
func (f *File) findOneHotLines() {
	var rows [][]string
	for _, line := range f.peek(oneHotRows) {
		if line != "" {
			rows = append(rows, cellsOf(line))
		}
	}
	var names []string
	if len(rows) > 2 && len(rows[0]) == len(rows[1]) && areNames(rows[0]) {
		names, rows = rows[0], rows[1:]
	}
	if !areOneHot(rows) {
		return
	}
	next := f.next
	if names != nil {
		_, _ = next() // just seen to be there
	}
	f.readOneHot(func() ([]string, error) {
		line, err := next()
		return cellsOf(line), err
	}, len(rows[0]), names)
}

// areNames reports whether a row is a header: all words, or the 0,1,2 that pandas writes.
func areNames(cells []string) bool {
	words, counting := true, len(cells) > 2
	for i, cell := range cells {
		_, isBit := hotIndex(cells[i : i+1])
		_, err := strconv.ParseFloat(cell, 64)
		words, counting = words && err != nil && !isBit && cell != "", counting && cell == strconv.Itoa(i)
	}
	return words || counting
}

// cellsOf splits a line at its first kind of delimiter, or else at spaces.
func cellsOf(line string) []string {
	at := strings.IndexAny(line, ",;\t")
	if at < 0 {
		return strings.Fields(line)
	}
	cells := strings.Split(line, line[at:at+1])
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, `" `)
	}
	return cells
}

// peek returns up to count labels, and leaves them and any error to be read again.
func (f *File) peek(count int) (labels []string) {
	next := f.next
	var err error
	for len(labels) < count && err == nil {
		var label string
		label, err = next()
		if err == nil {
			labels = append(labels, label)
		}
	}
	ahead := labels
	f.next = func() (label string, _ error) {
		switch {
		case len(ahead) > 0:
			label, ahead = ahead[0], ahead[1:]
			return label, nil
		case err != nil:
			return "", err
		}
		return next()
	}
	return labels
}
