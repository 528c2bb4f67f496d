package delimited

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// delimiter separates fields. A space stands for any run of spaces and tabs.
type delimiter byte

const (
	spaces       delimiter = ' '
	singleColumn delimiter = '\n'
)

// field is a cell as it stands in the text, without its quotes.
type field struct {
	raw    []byte
	quoted bool
}

// text is the cell's contents. Padding goes, unless it is inside quotes.
func (f field) text() []byte {
	if !f.quoted && len(f.raw) > 0 && isVisible(f.raw[0]) && isVisible(f.raw[len(f.raw)-1]) {
		return f.raw
	} else if !f.quoted {
		return bytes.TrimSpace(f.raw)
	}
	if bytes.IndexByte(f.raw, '"') >= 0 {
		return bytes.ReplaceAll(f.raw, []byte(`""`), []byte(`"`))
	}
	return f.raw
}

func (f field) empty() bool {
	return len(f.raw) == 0 || !isVisible(f.raw[0]) && len(bytes.TrimSpace(f.raw)) == 0
}

// isVisible is true of the bytes that are ASCII and no space. Most cells start and end with one, and need no trimming.
func isVisible(b byte) bool { return b > ' ' && b < utf8.RuneSelf }

var (
	errOpenQuote  = errors.New("a quote is never closed")
	errAfterQuote = errors.New("text follows a closing quote; a quote inside quotes is written twice")
)

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func (d delimiter) separates(b byte) bool { return b == byte(d) || d == spaces && b == '\t' }

// likelyMark is the decimal mark that goes with the delimiter.
func (d delimiter) likelyMark() byte {
	if d == ';' {
		return ','
	}
	return '.'
}

func (d delimiter) pads(b byte) bool { return b == ' ' || b == '\t' && d != '\t' }

func (d delimiter) skipPadding(text []byte, at int) int {
	for at < len(text) && d.pads(text[at]) {
		at++
	}
	return at
}

// scan reads the field at a position. It returns where the next one starts, and whether the record has ended.
func (d delimiter) scan(text []byte, at int) (f field, next int, last bool, err error) {
	at = d.skipPadding(text, at)
	end := at
	if at < len(text) && text[at] == '"' {
		end = closingQuote(text, at)
		if end < 0 {
			return f, 0, false, errOpenQuote
		}
		f, end = field{text[at+1 : end], true}, end+1
	} else {
		for end < len(text) && !d.separates(text[end]) && !isLineEnd(text[end]) {
			end++
		}
		f.raw = text[at:end]
	}
	next, last, ok := d.endField(text, end)
	if !ok {
		return f, 0, false, errAfterQuote
	}
	return f, next, last, nil
}

// endField steps over what may follow a field's contents, if that is what stands at end.
func (d delimiter) endField(text []byte, end int) (next int, last, ok bool) {
	switch at := d.skipPadding(text, end); {
	case at == len(text):
		return at, true, true
	case isLineEnd(text[at]):
		return afterLineEnd(text, at), true, true
	case d == spaces:
		return at, false, at > end
	default:
		return at + 1, false, text[at] == byte(d)
	}
}

// record appends the fields of the record at a position.
func (d delimiter) record(fields []field, text []byte, at int) (_ []field, next int, err error) {
	for last := false; !last; {
		var f field
		if f, at, last, err = d.scan(text, at); err != nil {
			return fields, 0, err
		}
		fields = append(fields, f)
	}
	return fields, at, nil
}

// closingQuote finds the quote that closes the one at open, or −1.
func closingQuote(text []byte, open int) int {
	for at := open + 1; ; at += 2 {
		i := bytes.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		at += i
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// wholeRecords returns the length of the complete records that text begins with, when more may follow.
func (d delimiter) wholeRecords(text []byte) (length int) {
	text = withoutOpenLineEnd(text)
	for at := 0; at < len(text); {
		quote := len(text)
		if i := bytes.IndexByte(text[at:], '"'); i >= 0 {
			quote = at + i
		}
		for i := quote - 1; i >= at; i-- {
			if isLineEnd(text[i]) {
				length = i + 1
				break
			}
		}
		if quote < len(text) && d.opensField(text, quote) {
			quote = closingQuote(text, quote)
			if quote < 0 {
				break
			}
		}
		at = quote + 1
	}
	return length
}

// opensField reports whether a quote stands first in its field. Any other is plain text, as in 5" nail.
func (d delimiter) opensField(text []byte, quote int) bool {
	for quote > 0 && d != spaces && d.pads(text[quote-1]) {
		quote--
	}
	return quote == 0 || d.separates(text[quote-1]) || isLineEnd(text[quote-1])
}

// isFence is true of the lines around a table that was pasted from Markdown.
func isFence(record []field) bool {
	return len(record) == 1 && !record[0].quoted && bytes.HasPrefix(record[0].raw, []byte("```"))
}

func kindOf(f field) table.CellKind { return table.KindOf(f.text()) }
