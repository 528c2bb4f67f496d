package delimited

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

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
