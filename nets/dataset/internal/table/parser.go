package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// What to do with a column, where it is not the index of a feature.
const (
	labelColumn = -1 - iota
	ignoredColumn
	paddingColumn
)

// parser turns chunks into rows. It does not change, so goroutines share it.
type parser struct {
	Selection
	delimiter delimiter
	notation  notation
	columns   []Column
	targets   []int // by column, as far as a row must reach
}

func (t *Table) newParser(selection Selection) *parser {
	p := &parser{Selection: selection, delimiter: t.chunks.delimiter, notation: t.notation(selection.Features), columns: t.Columns}
	for _, column := range t.Columns[:t.width()] {
		if column.Padding {
			p.targets = append(p.targets, paddingColumn)
		} else {
			p.targets = append(p.targets, ignoredColumn)
		}
	}
	for i, c := range selection.Features {
		p.targets[c] = i
	}
	if selection.Label >= 0 {
		p.targets[selection.Label] = labelColumn
	}
	return p
}

// chunkParser is a parser at work on one chunk.
type chunkParser struct {
	*parser
	text     []byte
	bareMark byte // the decimal mark of a number that is not in quotes
	fields   []field
	names    map[string]string // so that equal labels share their bytes
}

func (p *parser) parse(text []byte) parsedChunk {
	c := chunkParser{parser: p, text: text, bareMark: p.notation.expected(), names: map[string]string{}}
	if c.bareMark == byte(p.delimiter) {
		c.bareMark = noMark
	}
	out, features := parsedChunk{lines: countLines(text)}, len(p.Features)
	out.Values = make([]float32, 0, min((out.lines+1)*features, len(text)+features))
	for at := 0; at < len(text); {
		values := slices.Grow(out.Values, features)[:len(out.Values)+features]
		row := values[len(out.Values):]
		label, next, ok := c.plainRow(row, at)
		if !ok {
			var err error
			if label, next, ok, err = c.carefulRow(row, at); err != nil {
				return parsedChunk{lines: countLines(text[:at]), err: err}
			}
		}
		at = next
		if !ok {
			continue
		}
		out.Values = values
		if p.Label >= 0 {
			out.Labels = append(out.Labels, label)
		}
	}
	return out
}

// plainRow reads a row in which nothing is unusual, in one pass.
func (c *chunkParser) plainRow(row []float32, at int) (label string, next int, ok bool) {
	text, d, last := c.text, c.delimiter, false
	for _, target := range c.targets {
		if last {
			return "", 0, false
		}
		if target < 0 {
			f, next, ended, err := d.scan(text, at)
			if err != nil || target == labelColumn && f.empty() || target == paddingColumn && !f.empty() {
				return "", 0, false
			}
			at, last = next, ended
			if target == labelColumn {
				label = c.label(f)
			}
			continue
		}
		row[target], at, ok = c.number(d.skipPadding(text, at))
		if !ok {
			return "", 0, false
		}
		if at < len(text) && text[at] == byte(d) && d > spaces {
			at++
		} else if at, last, ok = d.endField(text, at); !ok {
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

// number reads a plain number, which may be in quotes.
func (c *chunkParser) number(at int) (value float32, end int, ok bool) {
	if at == len(c.text) || c.text[at] != '"' {
		return plainNumber(c.text, at, c.bareMark)
	}
	value, end, ok = plainNumber(c.text, at+1, c.notation.expected())
	return value, end + 1, ok && end < len(c.text) && c.text[end] == '"'
}

func (c *chunkParser) label(f field) string {
	text := f.text()
	name, seen := c.names[string(text)]
	if !seen {
		name = string(text)
		c.names[name] = name
	}
	return name
}

// carefulRow reads any row, or says what is wrong with it. A blank one is not ok, and no error.
func (c *chunkParser) carefulRow(row []float32, at int) (label string, next int, ok bool, err error) {
	if c.fields, next, err = c.delimiter.record(c.fields[:0], c.text, at); err != nil {
		return "", 0, false, err
	}
	filled := len(c.fields)
	for filled > 0 && c.fields[filled-1].empty() {
		filled--
	}
	// A lone "" is how pandas writes a missing value in a table of one column.
	if filled == 0 && (len(c.targets) > 1 || !c.fields[0].quoted) {
		return "", next, false, nil
	}
	if len(c.fields) < len(c.targets) || filled > len(c.targets) {
		return "", 0, false, c.wrongWidth(filled)
	}
	for column, target := range c.targets {
		f := c.fields[column]
		switch {
		case target >= 0:
			row[target], err = c.value(f)
		case target == paddingColumn && !f.empty():
			err = errors.New("stands in a column that has no name and was empty until here")
		case target == labelColumn && !f.empty():
			label = c.label(f)
		case target == labelColumn && !c.AllowMissing:
			err = errMissing
		}
		if err != nil {
			return "", 0, false, &cellError{column, c.columns[column], string(f.text()), err}
		}
	}
	return label, next, true, nil
}

func (c *chunkParser) value(f field) (float32, error) {
	if value, end, ok := plainNumber(f.raw, 0, c.notation.expected()); ok && end == len(f.raw) {
		return value, nil
	}
	value, err := c.notation.parse(f)
	if _, missing := errors.AsType[missingError](err); missing && c.AllowMissing {
		return float32(math.NaN()), nil
	}
	return value, err
}

func (c *chunkParser) wrongWidth(filled int) error {
	found, hint := len(c.fields), ""
	if filled > len(c.targets) {
		found = filled
		if c.delimiter == ',' {
			hint = "; a number with a decimal comma, or text with a comma, needs quotes here"
		}
	}
	return fmt.Errorf("the table has %d fields a row, and this has %d%s (--delimiter and --skip-rows change how it is read)", len(c.targets), found, hint)
}

// MissingHint ends the message about a missing value, in any format.
const MissingHint = "--missing skip or --missing mean goes on"

// cellError is a cell that cannot be used.
type cellError struct {
	index  int
	column Column
	cell   string
	cause  error
}

func (e *cellError) Error() string {
	place, flagValue := strconv.Itoa(e.index+1), strconv.Itoa(e.index+1)
	if name := e.column.Name; name != "" {
		place, flagValue = fmt.Sprintf("%.60q", name), name
		if strings.ContainsAny(name, " ()[]&;|<>$'\"") {
			flagValue = place
		}
	}
	message := fmt.Sprintf("column %s: %.40q %v", place, e.cell, e.cause)
	if e.cell == "" {
		message = fmt.Sprintf("column %s: the cell is empty", place)
	}
	if _, missing := errors.AsType[missingError](e.cause); missing {
		return message + "; " + MissingHint
	}
	if e.column.Text {
		return fmt.Sprintf("%s; leave this text column out with --ignore %s, or make it the label with --label %[2]s", message, flagValue)
	}
	return message
}
