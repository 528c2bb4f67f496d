package delimited

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// layout finds the header and the body in a sample.
type layout struct {
	sample
	text    []byte
	options table.Options
	numeric []bool // by column
	header  []field
	body    []record

	findings []message.Finding
	inDoubt  bool // a finding stops the work, unless more rows settle it
}

func (l *layout) find() error {
	if len(l.records) == 0 {
		return errors.New("it has no rows")
	}
	l.findNumericColumns()
	at := -1
	if l.options.Header != "no" {
		at = l.headerAfterTitles()
	}
	if at < 0 {
		// Without a sure header, only a lone cell of text passes for a title.
		first := slices.IndexFunc(l.records, func(r record) bool { return !l.isPlainTitle(r) })
		l.body = l.records[max(first, 0):]
		if !l.isHeader(l.body[0]) {
			return nil
		}
		at = len(l.records) - len(l.body)
	}
	l.header, l.body = l.namesOf(at), l.records[at+1:]
	if len(l.body) > 2 && l.isSecondHeader() && !l.allows("second-header") {
		l.note("second-header", l.body[0], "has words over the numbers, such as their units, so it is taken for a second row of the header and left out")
		l.body = l.body[1:]
	}
	return nil
}

func (l *layout) findNumericColumns() {
	lead := make([]int, l.width)
	for _, r := range l.records {
		if len(r.fields) != l.width || r.count(table.NumberCell) == 0 {
			continue
		}
		for c, kind := range r.kinds {
			switch kind {
			case table.NumberCell:
				lead[c] += 3 // so that a name and one number make a numeric column
			case table.TextCell:
				lead[c] -= 2
			}
		}
	}
	for _, votes := range lead {
		l.numeric = append(l.numeric, votes > 0)
	}
}

func (l *layout) isComment(r record) bool {
	return bytes.HasPrefix(l.text[r.start:], []byte("#")) && r.startsWithText()
}

func (l *layout) isPlainTitle(r record) bool {
	return r.startsWithText() && (r.filled() == 1 && l.width > 1 || l.isComment(r) && r.count(table.NumberCell) == 0 ||
		l.isComment(r) && len(r.fields) != l.width)
}

// namesOf lines a record up with the columns, as a header.
func (l *layout) namesOf(at int) []field {
	names := slices.Clone(l.records[at].fields)
	if !names[0].quoted && l.delimiter == spaces && string(names[0].raw) == "#" && len(names) == l.width+1 {
		return names[1:] // NumPy writes its header as a comment
	}
	names[0].raw = bytes.TrimPrefix(names[0].raw, []byte("# "))
	if l.lacksRowNameCell(at) {
		return append([]field{{}}, names...)
	}
	return names
}

// namesEveryNumber reports whether record at has words over all numeric columns, but perhaps for row names.
func (l *layout) namesEveryNumber(at int) bool {
	names, words, firstNumeric := l.namesOf(at), 0, slices.Index(l.numeric, true)
	for c, numeric := range l.numeric {
		switch {
		case !numeric:
		case c >= len(names), kindOf(names[c]) == table.NumberCell, names[c].empty() && c > firstNumeric:
			return false
		case kindOf(names[c]) == table.TextCell:
			words++
		}
	}
	tooWide := slices.ContainsFunc(names[min(l.width, len(names)):], func(f field) bool { return !f.empty() })
	lone := l.records[at].filled() == 1 && l.width > 1 && at+1 < len(l.records) && l.records[at+1].filled() > 2
	return words > 0 && !tooWide && !lone
}

// headerAfterTitles finds a header that only titles, notes and comments stand before, or −1.
func (l *layout) headerAfterTitles() int {
	found := -1
	for at, r := range l.records {
		if !r.startsWithText() || l.isCompleteRow(r) {
			break
		}
		if l.namesEveryNumber(at) && (found < 0 || l.wasTitle(l.records[found], r)) {
			found = at
		}
	}
	if found >= 0 && l.records[found].filled() == 1 && l.width > 1 && len(l.records[found].fields) == 1 && !l.lacksRowNameCell(found) {
		return -1
	}
	return found
}

// wasTitle reports whether a row that could have been the header gives way to a later one.
// Otherwise the later one may be a row of units, or damaged.
func (l *layout) wasTitle(earlier, later record) bool {
	short := earlier.filled() == 1 || len(earlier.fields) < l.width
	return later.afterBlank || l.isComment(earlier) || short && later.filled() > earlier.filled()
}

func (l *layout) isCompleteRow(r record) bool {
	for c, numeric := range l.numeric {
		if numeric && r.kind(c) != table.NumberCell && r.kind(c) != table.MissingCell {
			return false
		}
	}
	return len(r.fields) == l.width && r.count(table.NumberCell) > 0
}

// canTellHeader reports whether no row of data could equal the header, as one could a header of numbers or a lone name over words.
func (l *layout) canTellHeader() bool {
	return slices.ContainsFunc(l.header, func(name field) bool { return kindOf(name) == table.TextCell }) && (len(l.header) > 1 || l.numbers > 0)
}

func isWhole(f field) bool { return len(bytes.Trim(f.text(), "0123456789")) == 0 }

// columns describes the table, which is as wide as its header where it has one.
func (l *layout) columns() []table.Column {
	columns := make([]table.Column, max(l.width, len(l.header)))
	for c := range columns {
		if c < len(l.header) {
			columns[c].Name = strings.TrimSpace(string(l.header[c].text()))
		}
		columns[c].Numeric = c < l.width && l.numeric[c]
		columns[c].Text = c < l.width && !l.numeric[c] && slices.ContainsFunc(l.body, func(r record) bool { return r.kind(c) == table.TextCell })
	}
	unused := func(c int) bool {
		beyondHeader := l.header != nil && c >= len(l.header)
		return beyondHeader || columns[c].Name == "" && !slices.ContainsFunc(l.body, func(r record) bool { return r.kind(c) != table.EmptyCell })
	}
	for c := len(columns) - 1; c > 0 && unused(c); c-- {
		columns[c].Padding = true
	}
	first := 0
	for ; first < len(columns)-1 && unused(first); first++ {
		columns[first].Padding = true
	}
	if l.header != nil && columns[first].Name == "" {
		columns[first].RowNames = !slices.ContainsFunc(l.body, func(r record) bool {
			return r.kind(first) == table.NumberCell && !isWhole(r.fields[first])
		})
	}
	return columns
}

// lacksRowNameCell reports whether record at is a header as R's write.table leaves it: one name short, over
// a first column of distinct row names. A title, or a table with a stray decimal comma, must not pass for one.
func (l *layout) lacksRowNameCell(at int) bool {
	const enoughRows = 8 // for whole numbers not to be distinct by chance
	header, body := l.records[at], l.records[at+1:]
	if len(body) == 0 || len(header.fields) != l.width-1 || len(body[0].fields) != l.width || body[0].kind(l.width-1) == table.EmptyCell {
		return false
	}
	if body[0].fields[0].quoted {
		return header.fields[0].quoted || l.width > 2
	}
	names, words, counting := map[string]bool{}, 0, true
	for i, r := range body {
		name := string(r.fields[0].text())
		if names[name] || name == "" || r.kind(0) == table.NumberCell && !isWhole(r.fields[0]) {
			return false
		}
		names[name], counting = true, counting && name == strconv.Itoa(i+1)
		if r.kind(0) == table.TextCell {
			words++
		}
	}
	switch {
	case body[0].afterBlank || header.filled() < len(header.fields) || l.isComment(header):
		return false
	case words > 0:
		return true
	case l.width == 2: // as likely a title over numbered rows
		return false
	case l.delimiter == ',' && !slices.ContainsFunc(body, func(r record) bool { return bytes.Contains(l.text[r.start:r.end], []byte(".")) }):
		return counting && len(body) > 2
	}
	return counting && len(body) > 1 || len(body) >= enoughRows
}
