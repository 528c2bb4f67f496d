// Package workbook reads a sheet of an .xlsx file. It spells the cells' values as CSV for package
// delimited, so that titles, headers and empty rows mean what they do in a text file.
package workbook

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

func damaged(cause any) error {
	return fmt.Errorf("the .xlsx or zip data is damaged or cut short: %v", cause)
}

// Open reads the start of the sheet that the options name, or else of the first with a table.
func Open(r *io.SectionReader, options table.Options) (_ table.Table, err error) {
	defer source.Recover(&err, damaged)
	if err := checkArchive(r); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(r, excelize.Options{UnzipSizeLimit: limits.WorkbookBytes, UnzipXMLSizeLimit: limits.WorkbookBytes})
	if err != nil {
		return nil, damaged(err)
	}
	if err := showValues(book); err != nil {
		return nil, damaged(err)
	}
	options.Delimiter = ','
	name, err := chooseSheet(book, options)
	if err != nil {
		return nil, err
	}
	text, err := openSheet(book, name, options)
	if err != nil {
		return nil, err
	}
	t, err := delimited.Open(bufio.NewReader(text), options)
	if err != nil {
		return nil, fmt.Errorf("sheet %.40q: %w", name, err)
	}
	t.Unit, t.Unescape = fmt.Sprintf("sheet %.40q, row", name), restoreLines
	columns, _ := t.Columns()
	for c := range columns {
		columns[c].Name = restoreLines(columns[c].Name)
	}
	refuseUncomputed(book, name, columns)
	return t, nil
}

// checkArchive needs only the archive's directory. The zip reader holds each part to the size that it states.
func checkArchive(r *io.SectionReader) error {
	archive, err := zip.NewReader(r, r.Size())
	if err != nil {
		return damaged(err)
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		return strings.HasPrefix(f.Name, "xl") && strings.HasSuffix(f.Name, ".xml") && strings.Contains(f.Name, "workbook")
	}) {
		return errors.New("it is a zip archive, such as .ods, .xlsb or .npz, and no .xlsx: save the data as .xlsx, CSV or .npy")
	}
	var unpacked float64
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64)
	}
	if unpacked > limits.WorkbookBytes {
		return fmt.Errorf("it unpacks to %.0f MiB, and the limit for .xlsx is %d MiB; save the sheet as CSV or Parquet", unpacked/(1<<20), limits.WorkbookBytes>>20)
	}
	return nil
}

// likeness ranks what a sheet's start looks like.
type likeness int

const (
	emptySheet likeness = iota
	someCells
	tableOfWords
	tableWithNumbers
	tableAskedFor // it has the columns that the caller names
)

func chooseSheet(book *excelize.File, options table.Options) (string, error) {
	all := book.GetSheetList()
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
	chosen, best := "", emptySheet
	var tables []string
	for _, name := range all {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		rank := likenessOf(book, name, options)
		if rank > best {
			chosen, best = name, rank
		}
		if rank >= tableOfWords {
			tables = append(tables, name)
		}
	}
	if best == emptySheet {
		return "", message.New("none of its visible sheets has any cells; it has %.40q, and %s chooses one", all, message.Name("Options.Sheet"))
	}
	if len(tables) > 1 {
		text := message.New("the sheets %.40q have tables, and only %.40q is read; %s chooses", tables, chosen, message.Name("Options.Sheet"))
		options.Note(message.Finding{Check: "other-sheets", Message: text, Options: []message.Option{message.Set("Options.Sheet", chosen)}})
	}
	return chosen, nil
}

func likenessOf(book *excelize.File, name string, options table.Options) likeness {
	const leastRows = 3
	text, err := openSheet(book, name, options)
	if err == nil && text.filled == 0 {
		return emptySheet
	}
	var t *delimited.Table
	if err == nil {
		t, err = delimited.Open(bufio.NewReader(bytes.NewReader(text.ready)), options)
	}
	if err != nil { // it is damaged or its header is in doubt, which the user should hear of
		return tableWithNumbers
	}
	defer t.Close()
	columns, named := t.Columns()
	columns = slices.DeleteFunc(columns, func(c table.Column) bool { return c.Padding })
	var names []string
	for _, c := range columns {
		names = append(names, restoreLines(c.Name))
	}
	switch {
	case named && options.KnownNames(names):
		return tableAskedFor
	case text.filled < leastRows:
		return someCells
	case slices.ContainsFunc(columns, func(c table.Column) bool { return c.Numeric }):
		return tableWithNumbers
	case len(columns) > 1:
		return tableOfWords
	}
	return someCells
}
