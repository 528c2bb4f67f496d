package workbook

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// sheetText reads a sheet as CSV, with a line for each row.
type sheetText struct {
	book         *excelize.File
	rows         *excelize.Rows
	read         int // rows
	decimalComma bool
	width        int // of the widest of the first rows; shorter ones are filled up
	filled       int // of those, the rows that have cells
	ready        []byte
}

// openSheet leaves the first rows ready.
func openSheet(book *excelize.File, name string, options table.Options) (*sheetText, error) {
	const sampleRows, sampleCells, leastRows = 1000, 1 << 15, 16
	rows, err := book.Rows(name)
	if err != nil {
		return nil, damaged(err)
	}
	s := &sheetText{book: book, rows: rows, decimalComma: options.Decimal == ','}
	var first [][]string
	for cells := 0; s.filled < options.SkipLines+leastRows || s.filled < sampleRows && cells < sampleCells; {
		row, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		first, cells, s.width, s.filled = append(first, row), cells+len(row), max(s.width, len(row)), s.filled+min(1, len(row))
	}
	for _, row := range first {
		s.spell(row)
	}
	return s, nil
}

func (s *sheetText) next() ([]string, error) {
	more := s.rows.Next()
	if err := s.rows.Error(); err != nil {
		return nil, damaged(err)
	}
	if !more && !reachedEnd(s.book, s.read) {
		return nil, damaged(fmt.Sprint("a sheet cannot be read past row ", s.read))
	} else if !more {
		return nil, io.EOF
	}
	s.read++
	row, err := s.rows.Columns()
	if err != nil {
		return nil, damaged(err)
	}
	return row, nil
}

func (s *sheetText) Read(p []byte) (n int, err error) {
	defer source.Recover(&err, damaged)
	for len(s.ready) == 0 {
		row, err := s.next()
		if err != nil {
			return 0, err
		}
		s.spell(row)
	}
	n = copy(p, s.ready)
	s.ready = s.ready[n:]
	return n, nil
}

// A cell's line ends are carried as a character that XML cannot hold, so that a line's number is its row's.
const lineEnd = "\x1e"

var (
	escape   = strings.NewReplacer(`"`, `""`, "\r\n", lineEnd, "\n", lineEnd, "\r", lineEnd)
	fraction = regexp.MustCompile(`^-?\d+\.\d+(E[-+]\d+)?$`)
)

func restoreLines(cell string) string { return strings.ReplaceAll(cell, lineEnd, "\n") }

func (s *sheetText) spell(row []string) {
	for c := range max(len(row), s.width) {
		if c > 0 {
			s.ready = append(s.ready, ',')
		}
		if c >= len(row) {
			continue
		}
		cell := strings.TrimSpace(row[c])
		if s.decimalComma && fraction.MatchString(cell) { // the mark is that of numbers typed as text, and true ones must agree
			cell = strings.Replace(cell, ".", ",", 1)
		}
		if strings.ContainsAny(cell, ",\"\r\n") {
			cell = `"` + escape.Replace(cell) + `"`
		}
		s.ready = append(s.ready, cell...)
	}
	s.ready = append(s.ready, '\n')
}
