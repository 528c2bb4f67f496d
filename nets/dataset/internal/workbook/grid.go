package workbook

import (
	"errors"
	"io"
)

// grid gives a sheet's rows as text, one for every row number, and can look ahead.
type grid struct {
	cells  *cellReader
	ahead  [][]string
	number int // of the last row that next gave
	err    error
}

// peek returns a row that lies ahead, from 0 for the next one, or false if the sheet ends or fails before it.
func (g *grid) peek(i int) ([]string, bool) {
	for i >= len(g.ahead) && g.err == nil {
		g.err = g.readAhead()
	}
	if i >= len(g.ahead) {
		return nil, false
	}
	return g.ahead[i], true
}

func (g *grid) readAhead() error {
	if err := g.cells.next(); err != nil {
		return err
	}
	row := make([]string, 0, len(g.cells.cells))
	for _, c := range g.cells.cells {
		text, err := g.cells.book.textOf(c)
		if err != nil {
			return err
		}
		if text != "" || c.hasFormula {
			row = withCell(row, c.column, text)
		}
	}
	for g.number+len(g.ahead)+1 < g.cells.number { // the file need not store an empty row
		g.ahead = append(g.ahead, nil)
	}
	g.ahead = append(g.ahead, row)
	return nil
}

// next returns a row, or io.EOF.
func (g *grid) next() ([]string, error) {
	row, found := g.peek(0)
	if !found {
		return nil, g.err
	}
	g.ahead, g.number = g.ahead[1:], g.number+1
	return row, nil
}

// sample returns enough of the first rows to show the table's layout, and leaves them to be read.
func (g *grid) sample(skipped int) ([][]string, error) {
	const sampleRows, sampleCells, leastRows = 1000, 1 << 15, 16
	var rows [][]string
	for filled, cells := 0, 0; filled < skipped+leastRows || filled < sampleRows && cells < sampleCells; {
		row, found := g.peek(len(rows))
		if !found && errors.Is(g.err, io.EOF) {
			break
		} else if !found {
			return nil, g.err
		}
		rows, filled, cells = append(rows, row), filled+min(1, len(row)), cells+len(row)
	}
	return rows, nil
}

// withCell sets a cell, and lengthens the row if it is too short.
func withCell(row []string, column int, text string) []string {
	for len(row) <= column {
		row = append(row, "")
	}
	row[column] = text
	return row
}

// cellAt is empty past the row's end.
func cellAt(row []string, column int) string {
	if column < len(row) {
		return row[column]
	}
	return ""
}

// countValues counts the cells in the columns [left, right] that are not empty.
func countValues(row []string, left, right int) (n int) {
	for c := left; c <= right && c < len(row); c++ {
		if row[c] != "" {
			n++
		}
	}
	return n
}

func allValues(row []string) int { return countValues(row, 0, len(row)) }
