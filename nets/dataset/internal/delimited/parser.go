package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// parser turns chunks into rows. It does not change, so goroutines share it.
type parser struct {
	table.Selection
	delimiter  delimiter
	notation   table.Notation
	unescape   func(string) string
	columns    []table.Column
	uses       []int    // by column, without the padding at the right, which a row need not have
	precise    []bool   // by feature, or nil for none
	header     [][]byte // the names, if a row that repeats them is to be left out
	findsNotes bool
	// copyNotations has one for each copy.
	copyNotations []table.Notation
}

func (t *Table) newParser(selection table.Selection) *parser {
	p := &parser{Selection: selection, delimiter: t.chunks.delimiter, notation: t.Notation(selection), unescape: t.Unescape, findsNotes: t.findsNotes, columns: t.columns, uses: selection.Uses(t.columns)}
	for len(p.uses) > 1 && p.uses[len(p.uses)-1] == table.Padding {
		p.uses = p.uses[:len(p.uses)-1]
	}
	p.copyNotations = t.notationsOf(selection.Copies, p.notation)
	if t.findsHeaders {
		for _, name := range t.header {
			p.header = append(p.header, bytes.TrimSpace(name.text()))
		}
	}
	if selection.Precise != nil {
		p.precise = make([]bool, len(selection.Features))
	}
	for _, feature := range selection.Precise {
		p.precise[feature] = true
	}
	return p
}

// chunkParser is a parser at work on one chunk.
type chunkParser struct {
	*parser
	text       []byte
	bareMark   byte // the decimal mark of a number that is not in quotes
	out        parsedChunk
	row        int // the index of the one being read
	fields     []field
	remainders []float64         // of the row, by feature
	texts      []string          // of the row
	names      map[string]string // so that equal cells share their bytes
}

// recordKind is what a record turns out to be.
type recordKind byte

const (
	dataRecord  recordKind = iota
	emptyRecord            // it has no value, but it has a delimiter or the table has one column
	headerRecord
	noteRecord
	blankLine
)

func (p *parser) parse(text []byte) parsedChunk {
	c := chunkParser{parser: p, text: text, bareMark: p.notation.Mark(), names: map[string]string{}, remainders: make([]float64, len(p.precise))}
	c.texts = make([]string, len(p.Texts))
	if c.bareMark == byte(p.delimiter) {
		c.bareMark = table.NoMark
	}
	out, features := &c.out, len(p.Features)
	out.lineCount, out.Captions = countLines(text), map[int]string{}
	values := make([]float32, 0, min((out.lineCount+1)*features, len(text)+features))
	starts, remainders := make([]int32, 0, out.lineCount+1), make([][]float64, len(p.Precise))
	lines, texts := lineCounter{text: text}, make([][]string, len(p.Texts))
	if p.Label != table.None {
		out.Labels = make([]string, 0, cap(starts))
	}
	for at := 0; at < len(text); {
		values = slices.Grow(values, features)
		start, row := at, values[len(values):][:features]
		label, next, ok := c.plainRow(row, at)
		kind := dataRecord
		if !ok || p.NoData != nil && p.mayHaveNoData(row) {
			c.row = len(starts)
			label, next, kind, out.Err = c.carefulRow(row, at)
			if out.Err != nil {
				text, out.lineCount = text[:at], countLines(text[:at])
				break
			}
		}
		at = next
		switch kind {
		case dataRecord:
			out.trailing.Count = 0
		case emptyRecord:
			out.Empty = append(out.Empty, len(starts))
			out.trailing.Add(table.Lines{Count: 1}, lines.before(start))
		case headerRecord:
			out.Headers.Add(table.Lines{Count: 1}, lines.before(start))
			continue
		case noteRecord:
			out.Notes.Add(table.Lines{Count: 1}, lines.before(start))
			continue
		case blankLine:
			continue
		}
		values, starts = values[:len(values)+features], append(starts, int32(start))
		if p.Label >= 0 {
			out.Labels = append(out.Labels, label)
		}
		for i, cell := range c.texts {
			texts[i] = append(texts[i], cell)
		}
		for i, feature := range p.Precise {
			remainders[i] = append(remainders[i], c.remainders[feature])
		}
	}
	rows := len(starts) - out.trailing.Count
	out.Faults = slices.DeleteFunc(out.Faults, func(f table.Fault) bool { return f.Row >= rows }) // of a row that then failed
	out.Empty = out.Empty[:len(out.Empty)-out.trailing.Count]
	out.Values, out.Labels, out.Offsets = values[:rows*features], out.Labels[:min(rows, len(out.Labels))], linesOf(text, out.lineCount, starts[:rows])
	if p.Copies != nil {
		out.Copies = c.copyCells(starts[:rows])
	}
	for _, cells := range texts {
		out.Texts = append(out.Texts, cells[:rows])
	}
	if p.Precise != nil {
		out.Remainders = map[int][]float64{}
	}
	for i, feature := range p.Precise {
		out.Remainders[feature] = remainders[i][:rows]
	}
	return *out
}

func (p *parser) mayHaveNoData(row []float32) bool {
	return slices.ContainsFunc(row, func(v float32) bool { return missing.MayBeNoData(v, p.NoData) })
}

// plainRow reads a row in which nothing is unusual, in one pass.
func (c *chunkParser) plainRow(row []float32, at int) (label string, next int, ok bool) {
	text, d, last := c.text, c.delimiter, false
	for column, use := range c.uses {
		if last {
			return "", 0, false
		}
		if use < 0 {
			f, next, ended, err := d.scan(text, at)
			if err != nil || use == table.AsLabel && f.empty() || use == table.Padding && !f.empty() || c.mayBeHeader(column, f) || isCaption(column, use, f) {
				return "", 0, false
			}
			at, last = next, ended
			if use == table.AsLabel {
				label = c.shared(f)
			} else if use <= table.FirstText {
				c.texts[table.FirstText-use] = c.shared(f)
				if c.texts[table.FirstText-use] == "" || isFence([]field{f}) { // it may be an empty record
					return "", 0, false
				}
			}
			continue
		}
		start := at
		if at < len(text) && text[at] <= ' ' {
			start = d.skipPadding(text, at)
		}
		value, end, ok := table.PlainNumber(text, start, c.bareMark)
		if !ok {
			value, end, ok = c.quotedNumber(start)
		}
		if !ok {
			return "", 0, false
		}
		row[use] = float32(value)
		if c.precise != nil && c.precise[use] {
			c.remainders[use] = table.Remainder(value, text[start:end])
		}
		if end < len(text) && text[end] == byte(d) && d > spaces {
			at = end + 1
			continue
		}
		if end < len(text) && text[end] == '\n' {
			at, last = end+1, true
			continue
		}
		at, last, ok = d.endField(text, end)
		if !ok {
			return "", 0, false
		}
	}
	for !last {
		f, next, ended, err := d.scan(text, at)
		at, last = next, ended
		if err != nil || len(f.raw) > 0 {
			return "", 0, false
		}
	}
	return label, at, true
}

// mayBeHeader is true of a cell that is its column's name.
func (c *chunkParser) mayBeHeader(column int, f field) bool {
	return column < len(c.header) && len(f.raw) == len(c.header[column]) && bytes.EqualFold(f.raw, c.header[column])
}

// isCaption is true of a cell that is not asked for, and may say that its row is one of totals.
func isCaption(column, use int, f field) bool {
	const firstColumns = 3
	return use == table.Unused && column < firstColumns && table.SummaryOf(f.raw) != table.NoSummary
}

// quotedNumber reads a plain number in quotes.
func (c *chunkParser) quotedNumber(at int) (value float64, end int, ok bool) {
	if at == len(c.text) || c.text[at] != '"' {
		return 0, 0, false
	}
	value, end, ok = table.PlainNumber(c.text, at+1, c.notation.Mark())
	return value, end + 1, ok && end < len(c.text) && c.text[end] == '"'
}

// shared gives a cell's text. Identifiers all differ, so only the first few are remembered.
func (c *chunkParser) shared(f field) string {
	const most = 4096
	text := f.text()
	if name, seen := c.names[string(text)]; seen {
		return name
	}
	escaped := string(text)
	name := c.unescape(escaped)
	if len(c.names) < most {
		c.names[escaped] = name
	}
	return name
}

// carefulRow reads any row. A cell that gives no number is a fault, and only a row that does not fit the table is an error.
func (c *chunkParser) carefulRow(row []float32, at int) (label string, next int, kind recordKind, err error) {
	c.fields, next, err = c.delimiter.record(c.fields[:0], c.text, at)
	if err != nil {
		return "", 0, 0, err
	}
	filled := len(c.fields)
	for filled > 0 && c.fields[filled-1].empty() {
		filled--
	}
	if isFence(c.fields) {
		return "", next, blankLine, nil
	}
	// A lone "" is how pandas writes a missing value in a table of one column.
	if filled == 0 && (len(c.uses) > 1 || !c.fields[0].quoted) {
		return "", next, c.emptyRow(row), nil
	}
	if again, err := c.isHeaderAgain(); again || err != nil {
		return "", next, headerRecord, err
	}
	if c.findsNotes && c.isNote(filled) {
		return "", next, noteRecord, nil
	}
	if len(c.fields) < len(c.uses) || filled > len(c.uses) {
		return "", 0, 0, c.wrongWidth(filled)
	}
	for column, use := range c.uses {
		f := c.fields[column]
		switch {
		case use >= 0:
			c.cell(row, column, f)
		case use == table.Padding && !f.empty():
			return "", 0, 0, fmt.Errorf("%.40q stands in column %d, which has no name and was empty until here", f.text(), column+1)
		case isCaption(column, use, f):
			c.out.Captions[c.row] = c.shared(f)
		case use == table.AsLabel && !f.empty():
			label = c.shared(f)
		case use <= table.FirstText:
			c.texts[table.FirstText-use] = c.shared(f)
		}
	}
	return label, next, dataRecord, nil
}

// emptyRow tells the kind of a record without values, and makes its row all missing.
func (c *chunkParser) emptyRow(row []float32) recordKind {
	if len(c.fields) == 1 && len(c.uses) > 1 {
		return blankLine
	}
	for i := range row {
		row[i] = float32(math.NaN())
	}
	clear(c.remainders)
	clear(c.texts)
	return emptyRecord
}

func (c *chunkParser) cell(row []float32, column int, f field) {
	value, err := c.notation.Parse(f.text())
	if errors.Is(err, table.ErrMissing) && !f.empty() {
		c.out.MissingWords = table.WithMissingWord(c.out.MissingWords, c.shared(f))
	}
	value, err = c.Accept(value, err)
	if err != nil {
		value, c.out.Faults = math.NaN(), append(c.out.Faults, table.Fault{Row: c.row, Column: column, Cell: c.shared(f), Cause: err})
	}
	feature := c.uses[column]
	row[feature] = float32(value)
	if c.precise != nil && c.precise[feature] {
		c.remainders[feature] = table.Remainder(value, f.raw)
	}
}
