package workbook

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

const mergedCells = "merged-cells"

// area is a range of cells, ends included. Columns count from 0, and rows from 1.
type area struct {
	name                     string // such as A2:A7
	top, bottom, left, right int
}

func parseArea(name string) (area, error) {
	first, last, _ := strings.Cut(strings.ReplaceAll(name, "$", ""), ":")
	left, top, err := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
	return area{name, min(top, bottom), max(top, bottom), min(left, right) - 1, max(left, right) - 1}, cmp.Or(err, lastErr)
}

// mergesOf lists a sheet's merged areas by their top rows. They are stored after the cells, which the library would load whole to reach them.
func (b *book) mergesOf(sheet string) (merges []area, _ error) {
	text := b.sheets[sheet]
	text = text[max(0, bytes.LastIndex(text, []byte("sheetData"))):]
	if !bytes.Contains(text, []byte("mergeCell")) {
		return nil, nil
	}
	for decoder := b.newDecoder(text); ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if start, is := token.(xml.StartElement); is && start.Name.Local == "mergeCell" {
			var merge area
			merge, err = parseArea(attribute(start, "ref"))
			merges = append(merges, merge)
		}
		if err != nil {
			return nil, damaged(fmt.Sprint("a sheet's merged cells cannot be read: ", err))
		}
	}
	slices.SortStableFunc(merges, func(a, b area) int { return cmp.Or(a.top-b.top, a.left-b.left) })
	return slices.DeleteFunc(merges, func(a area) bool { return a.top == a.bottom && a.left == a.right }), nil
}

// startingAt returns the merges of a sorted list whose top is the row.
func startingAt(merges []area, row int) []area {
	byTop := func(a area, row int) int { return a.top - row }
	start, _ := slices.BinarySearchFunc(merges, row, byTop)
	end, _ := slices.BinarySearchFunc(merges, row+1, byTop)
	return merges[start:end]
}

// filling is a merged area that reaches down into the rows to come, and its value.
type filling struct {
	area
	value string
}

// unmerger gives a sheet's rows as a person reads them: a value that is merged down stands in each of its
// rows, a header of several rows is one, and a merged title or footnote is no row of the table.
type unmerger struct {
	grid
	merges []area
	header header
	// These describe the first rows: how many were looked at, the widest, and whether any has several values.
	sampled, width int
	hasColumns     bool

	fillings map[int]filling // by column
	noteEnd  int             // the last row of the latest title or footnote
	begun    bool            // a row of the table has been given
	// These name the first area that was filled down, and the first note below the table's start.
	filled, note string
}

func (b *book) newUnmerger(sheet string, options table.Options) (*unmerger, error) {
	u := &unmerger{grid: grid{cells: b.newCellReader(sheet)}, fillings: map[int]filling{}}
	rows, err := u.sample(options.SkipLines)
	if err == nil && !options.Allows(mergedCells) {
		u.merges, err = b.mergesOf(sheet)
	}
	u.sampled, u.width = len(rows), widthOf(rows)
	u.hasColumns = slices.ContainsFunc(rows, func(row []string) bool { return allValues(row) > 1 })
	if u.merges != nil && options.Header != "no" {
		u.header = findMergedHeader(rows, u.merges, options.SkipLines)
	}
	return u, err
}

// next returns a row, or io.EOF. A row that is no part of the table is left out, and still counts.
func (u *unmerger) next() (row []string, leftOut bool, err error) {
	row, err = u.grid.next()
	switch h := u.header; {
	case err != nil || u.merges == nil:
		return row, false, err
	case u.number == h.top:
		u.begun = true
		return h.names, false, nil
	case u.number > h.top && u.number <= h.bottom || u.number <= u.noteEnd:
		return nil, true, nil
	}
	for column, f := range u.fillings {
		if f.bottom < u.number {
			delete(u.fillings, column)
		}
	}
	starting := startingAt(u.merges, u.number)
	if i := slices.IndexFunc(starting, func(merge area) bool { return u.isNote(row, merge) }); i >= 0 {
		u.noteEnd = starting[i].bottom
		if u.begun {
			u.note = cmp.Or(u.note, starting[i].name)
		}
		return nil, true, nil
	}
	leftOut = u.continuesTallRow(row)
	for _, f := range u.fillings {
		if cellAt(row, f.left) == "" {
			row = withCell(row, f.left, f.value)
		}
	}
	for _, merge := range starting {
		if value := cellAt(row, merge.left); value != "" && merge.bottom > merge.top {
			u.fillings[merge.left], u.filled = filling{merge, value}, cmp.Or(u.filled, merge.name)
		}
	}
	u.begun = u.begun || allValues(row) > 1
	return row, leftOut, nil
}

// isNote reports whether a merged text has its rows to itself, as a title, a heading or a footnote does.
func (u *unmerger) isNote(row []string, merge area) bool {
	alone := func(row []string) bool { return allValues(row) == countValues(row, merge.left, merge.right) }
	if !u.hasColumns || len(u.fillings) > 0 || kindAt(row, merge.left) != table.TextCell || !alone(row) {
		return false
	}
	for i := range merge.bottom - merge.top {
		below, found := u.peek(i)
		if !found {
			break
		} else if !alone(below) {
			return false
		}
	}
	return true
}

// continuesTallRow is true of a row that only adds height to a record, all of whose cells are merged over the same rows.
func (u *unmerger) continuesTallRow(row []string) bool {
	if len(u.fillings) < 2 || allValues(row) > 0 {
		return false
	}
	top := 0
	for _, f := range u.fillings {
		if top != 0 && f.top != top {
			return false
		}
		top = f.top
	}
	return true
}

// noteMerges says what reading a sheet does about its merged cells, if they change anything in the table. The rows are later
// read in the background, so merges below the rows that u has given take a pass of their own.
func (b *book) noteMerges(sheet string, u *unmerger, options table.Options) {
	if n := len(u.merges); n > 0 && u.number < u.merges[n-1].top && u.filled == "" {
		var err error // reading the rows will report it
		u, err = b.newUnmerger(sheet, options)
		for err == nil && u.number < u.merges[n-1].top && u.filled == "" {
			_, _, err = u.next()
		}
	}
	var done []string
	if h := u.header; h.names != nil {
		done = append(done, fmt.Sprintf("the merged names from row %d on are read as one header", h.top))
	}
	if u.filled != "" {
		done = append(done, fmt.Sprintf("cells that are merged down, such as %s, fill all their rows", u.filled))
	}
	if u.note != "" {
		done = append(done, fmt.Sprintf("merged notes, such as %s, are left out", u.note))
	}
	if done != nil {
		place := fmt.Sprintf("sheet %.40q", sheet)
		options.Note(message.Finding{Check: mergedCells, Place: place, Message: message.New("%s: %s", place, strings.Join(done, "; "))})
	}
}

func kindAt(row []string, column int) table.CellKind {
	return table.KindOf([]byte(cellAt(row, column)))
}
