package workbook

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// likeness ranks what a sheet's start looks like.
type likeness int

const (
	emptySheet likeness = iota
	someCells
	tableOfWords
	tableWithNumbers
)

// candidate is a visible sheet.
type candidate struct {
	name     string
	likeness likeness
	known    int // how much it has of the columns that the caller names
}

// chooseSheet takes the sheet that has more of the caller's columns than any other, or else the only one with a table.
// Where that leaves several, it notes a stop and goes on with the likeliest.
func (b *book) chooseSheet(options table.Options) (string, error) {
	all := b.GetSheetList()
	if options.Sheet != "" {
		if i := slices.IndexFunc(all, func(name string) bool {
			return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(options.Sheet))
		}); i >= 0 {
			return all[i], nil
		}
		return "", fmt.Errorf("there is no sheet %.40q; it has %.40q", options.Sheet, all)
	}
	if len(all) == 1 {
		return all[0], nil
	}
	var best candidate
	var candidates []candidate
	for _, name := range all {
		if visible, _ := b.GetSheetVisible(name); !visible {
			continue
		}
		c := b.judge(name, options)
		candidates = append(candidates, c)
		if cmp.Or(c.known-best.known, int(c.likeness-best.likeness)) > 0 {
			best = c
		}
	}
	if best.likeness == emptySheet {
		return "", message.New("none of its visible sheets has any cells; it has %.40q, and %s chooses one", all, message.Name("Options.Sheet"))
	}
	var rivals []string
	for _, c := range candidates {
		if c.known == best.known && (c.likeness >= tableOfWords || c.known > 0 && c.likeness > emptySheet) {
			rivals = append(rivals, c.name)
		}
	}
	if len(rivals) > 1 {
		remedy := message.Set("Options.Sheet", best.name)
		text := message.New("the sheets %.40q have tables, and only one can be read; choose it with %s", rivals, message.Name("Options.Sheet"))
		options.Note(message.Finding{Check: "other-sheets", Message: text, Options: []message.Option{remedy}})
	}
	return best.name, nil
}

func (b *book) judge(name string, options table.Options) candidate {
	const leastRows = 3
	text, err := b.openSheet(name, options)
	if err == nil && text.filled == 0 {
		return candidate{name, emptySheet, 0}
	}
	var t *delimited.Table
	if err == nil {
		t, err = delimited.Open(bufio.NewReader(bytes.NewReader(text.ready)), options)
	}
	if err != nil { // it cannot be read, which the user should hear of
		return candidate{name, tableWithNumbers, 0}
	}
	defer t.Close()
	columns, named := t.Columns()
	columns = slices.DeleteFunc(columns, func(c table.Column) bool { return c.Padding })
	c := candidate{name, someCells, 0}
	if named && text.filled > 1 { // a header without rows is only a template
		c.known = countKnown(columns, options.KnownNames)
	}
	switch {
	case text.filled < leastRows:
	case slices.ContainsFunc(columns, func(c table.Column) bool { return c.Numeric }):
		c.likeness = tableWithNumbers
	case len(columns) > 1:
		c.likeness = tableOfWords
	}
	return c
}

// countKnown counts the names that the caller gave. Having all of a model's features counts for more than any number of those.
func countKnown(columns []table.Column, known func([]string) bool) (n int) {
	var others []string
	for _, c := range columns {
		if name := restoreLines(c.Name); known([]string{name}) {
			n++
		} else {
			others = append(others, name)
		}
	}
	if known(others) {
		n += excelize.MaxColumns
	}
	return n
}
