// Package workbook reads a sheet of an .xlsx file. It spells the cells' values as CSV for package
// delimited, so that titles, headers and empty rows mean what they do in a text file.
package workbook

import (
	"bufio"
	"fmt"
	"io"

	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

func damaged(cause any) error {
	return fmt.Errorf("the .xlsx or zip data is damaged or cut short: %v", cause)
}

// Open reads the start of the sheet that the options name, or else of the one with the table.
func Open(r *io.SectionReader, options table.Options) (_ table.Table, err error) {
	defer source.Recover(&err, damaged)
	b, err := openBook(r)
	if err != nil {
		return nil, err
	}
	options.Delimiter = ','
	name, err := b.chooseSheet(options)
	if err != nil {
		return nil, err
	}
	text, err := b.openSheet(name, options)
	if err != nil {
		return nil, err
	}
	b.noteMerges(name, text.rows, options)
	t, err := delimited.Open(bufio.NewReader(text), options)
	if err != nil {
		return nil, fmt.Errorf("sheet %.40q: %w", name, err)
	}
	t.Unit, t.Unescape = fmt.Sprintf("sheet %.40q, row", name), restoreLines
	columns, named := t.Columns()
	for c := range columns {
		columns[c].Name = restoreLines(columns[c].Name)
	}
	if !options.Allows(uncomputedFormulas) {
		b.refuseUncomputed(name, max(options.SkipLines+1, text.headerRow(columns)), columns)
	}
	for c, column := range columns {
		columns[c].Padding = column.Padding && (named || column.Refusal == "") // it looks empty only for want of its values
	}
	return t, nil
}
