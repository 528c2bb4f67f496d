package workbook

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// sheetText reads a sheet as CSV, with a line for each row.
type sheetText struct {
	rows         *unmerger
	first        [][]string // the rows that were ready at the start
	decimalComma bool
	width        int // of the widest of the first rows; shorter ones are filled up
	filled       int // of those, the rows that have cells
	ready        []byte
}

// openSheet leaves the first rows ready.
func (b *book) openSheet(name string, options table.Options) (*sheetText, error) {
	rows, err := b.newUnmerger(name, options)
	if err != nil {
		return nil, err
	}
	s := &sheetText{rows: rows, decimalComma: options.Decimal == ',', width: rows.width}
	for range rows.sampled {
		row, err := s.spellNext()
		if err != nil {
			return nil, err
		}
		s.first, s.filled = append(s.first, row), s.filled+min(1, len(row))
	}
	return s, nil
}

// headerRow finds the row that gave the columns their names, or else returns 0.
func (s *sheetText) headerRow(columns []table.Column) int {
	return 1 + slices.IndexFunc(s.first, func(row []string) bool {
		for c, column := range columns {
			if column.Name != cellAt(row, c) {
				return false
			}
		}
		return allValues(row) > 0
	})
}

func (s *sheetText) Read(p []byte) (n int, err error) {
	defer source.Recover(&err, damaged)
	for len(s.ready) == 0 {
		if _, err := s.spellNext(); err != nil {
			return 0, err
		}
	}
	n = copy(p, s.ready)
	s.ready = s.ready[n:]
	return n, nil
}

// spellNext adds a row to what is ready. One that is left out becomes a blank line, which is no record, not even an empty one.
func (s *sheetText) spellNext() ([]string, error) {
	row, leftOut, err := s.rows.next()
	if err != nil {
		return nil, err
	}
	if !leftOut {
		s.spell(row)
	}
	s.ready = append(s.ready, '\n')
	return row, nil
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
		cell := row[c]
		if s.decimalComma && fraction.MatchString(cell) { // the mark is that of numbers typed as text, and true ones must agree
			cell = strings.Replace(cell, ".", ",", 1)
		}
		if strings.ContainsAny(cell, ",\"\r\n") {
			cell = `"` + escape.Replace(cell) + `"`
		}
		s.ready = append(s.ready, cell...)
	}
}
