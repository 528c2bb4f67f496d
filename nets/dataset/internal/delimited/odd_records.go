package delimited

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

func (c *chunkParser) wrongWidth(filled int) error {
	found, hint := len(c.fields), ""
	if filled > len(c.uses) {
		found = filled
		if c.delimiter == ',' {
			hint = "; a number with a decimal comma, or text with a comma, needs quotes here"
		}
	}
	return message.New("the table has %d fields a row, and this has %d%s (%s and %s change how it is read)",
		len(c.uses), found, hint, message.Name("Options.Delimiter"), message.Name("Options.SkipRows"))
}

// isHeaderAgain reports whether the current record repeats the header, as where files were joined. The same names in another order are an error.
func (c *chunkParser) isHeaderAgain() (bool, error) {
	names := c.header
	if len(c.fields) == len(names)-1 && len(names[0]) == 0 { // as R writes it, without a cell over the row names
		names = names[1:]
	}
	if names == nil || len(c.fields) != len(names) {
		return false, nil
	}
	inOrder := true
	for i, f := range c.fields {
		cell := bytes.Trim(f.text(), "\ufeff\" ") // a joined file keeps its byte order mark, which hides an opening quote
		if bytes.EqualFold(cell, names[i]) {
			continue
		}
		if !slices.ContainsFunc(names, func(name []byte) bool { return bytes.EqualFold(cell, name) }) || len(cell) == 0 {
			return false, nil
		}
		inOrder = false
	}
	if !inOrder && !slices.ContainsFunc(names, func(name []byte) bool {
		return !slices.ContainsFunc(c.fields, func(f field) bool { return bytes.EqualFold(bytes.Trim(f.text(), "\ufeff\" "), name) })
	}) {
		return false, errors.New("it is the header again with its columns in another order; give the two tables as separate inputs")
	}
	return inOrder, nil
}

// noteStart is how a comment or a footnote begins. A row that was cut short, or has only its name, does not.
var noteStart = regexp.MustCompile(`(?i)^(#\s|[*†‡©]+\s*\pL|(data )?(sources?|notes?|footnotes?|remarks?|quelle|fuente|fonte|bron)\s*\d*\s*:|\pL[\pL ]{0,24}:\s+\S+\s+\S)`)

// isNote reports whether the current record is a line such as "Source: the 2020 census". Filled is the number of its fields up to the last with text.
func (c *chunkParser) isNote(filled int) bool {
	const leastColumns = 3 // with fewer, one cell is half a row
	short := len(c.fields) < len(c.uses) || filled == 1 && len(c.uses) >= leastColumns
	isNumber := func(f field) bool { return kindOf(f) == table.NumberCell }
	return short && !slices.ContainsFunc(c.fields[1:], isNumber) && noteStart.Match(c.fields[0].text())
}
