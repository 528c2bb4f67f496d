// Package parquetfile reads a Parquet file as a table: only the columns that are asked for, a page at a time.
package parquetfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Table is an open file.
type Table struct {
	data     io.ReaderAt
	file     *parquet.File
	fields   []field
	columns  []table.Column
	notation table.Notation
	rows     *rows
}

// field is one of the file's own columns. It makes one column of the table, or one for each element of a list.
type field struct {
	leaf         *parquet.Column // nil for one that a folder's name gives
	constant     string
	name         string
	cells        cellType
	first, width int
}

// damaged does not wrap its cause, which must not pass for io.EOF.
func damaged(cause any) error {
	return fmt.Errorf("the Parquet data is damaged or cut short: %v", cause)
}

func openFile(r *io.SectionReader) (file *parquet.File, err error) {
	defer source.Recover(&err, damaged)
	file, err = parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	return file, nil
}

// IsEmpty is true of a sound file without rows.
func IsEmpty(r *io.SectionReader) bool {
	file, err := openFile(r)
	return err == nil && file.NumRows() == 0
}

// Open reads the file's schema, and the first value of each list.
func Open(r *io.SectionReader, options table.Options) (*Table, error) {
	file, err := openFile(r)
	if err != nil {
		return nil, err
	}
	t := &Table{data: r, file: file, notation: table.NewNotation('.', options.Decimal)}
	if err := t.describe(); err != nil {
		return nil, err
	}
	for _, c := range options.Constants {
		if file.Root().Column(c.Name) == nil {
			t.fields = append(t.fields, field{name: c.Name, constant: c.Cell, first: len(t.columns), width: 1})
			t.columns = append(t.columns, table.Column{Name: c.Name, OnlyText: true})
		}
	}
	return t, nil
}

// describe lists the columns, with those of a pandas index first, as they are in CSV.
func (t *Table) describe() (err error) {
	defer source.Recover(&err, damaged)
	var pandas struct {
		Index []any `json:"index_columns"`
	}
	text, byPandas := t.file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas) // without it, an index is a column like any other
	isIndex := func(leaf *parquet.Column) bool {
		return slices.Contains(pandas.Index, any(leaf.Name())) && len(leaf.Path()) == 1
	}
	leaves := leavesOf(t.file.Root())
	elements := slices.DeleteFunc(slices.Clone(t.file.Metadata().Schema[1:]), func(e format.SchemaElement) bool { return !e.Type.Valid }) // of the leaves
	index := slices.DeleteFunc(slices.Clone(leaves), func(leaf *parquet.Column) bool { return !isIndex(leaf) })
	for _, leaf := range append(index, slices.DeleteFunc(leaves, isIndex)...) {
		f := field{leaf: leaf, name: nameOf(leaf), cells: typeOf(leaf.Type(), elements[leaf.Index()], byPandas), first: len(t.columns), width: 1}
		numeric := f.cells.number != nil
		column := table.Column{Name: f.name, Numeric: numeric, OnlyText: !numeric, RowNames: isIndex(leaf)}
		if column.RowNames && strings.HasPrefix(f.name, "__index_level_") {
			column.Name = ""
		}
		if len(leaf.Path()) > 1 || leaf.Repeated() {
			column.Group = leaf.Path()[0]
		}
		if err := t.add(f, column); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) add(f field, column table.Column) (err error) {
	list := f.leaf.MaxRepetitionLevel() > 0
	if list && (f.leaf.MaxRepetitionLevel() > 1 || !column.Numeric || slices.Contains(f.leaf.Path(), "key_value")) {
		list, column.Refusal = false, "it is a map, or a list of something other than numbers"
	} else if list {
		f.width, err = t.firstLength(f.leaf)
		if err != nil {
			return err
		}
	}
	if f.width == 0 {
		list, f.width, column.Refusal = false, 1, "its lists have no values"
	}
	if len(t.columns)+f.width > limits.Columns {
		return fmt.Errorf("it has over %d columns, which is the limit", limits.Columns)
	}
	for i := range f.width {
		if list {
			column.Name = fmt.Sprintf("%s[%d]", f.name, i)
		}
		t.columns = append(t.columns, column)
	}
	t.fields = append(t.fields, f)
	return nil
}

func leavesOf(column *parquet.Column) (leaves []*parquet.Column) {
	for _, child := range column.Columns() {
		if child.Leaf() {
			leaves = append(leaves, child)
		}
		leaves = append(leaves, leavesOf(child)...)
	}
	return leaves
}

// nameOf joins a struct's name to its field's, without the levels that only make a list.
func nameOf(leaf *parquet.Column) string {
	name := leaf.Path()[0]
	for _, part := range leaf.Path()[1:] {
		if leaf.MaxRepetitionLevel() == 0 || !slices.Contains([]string{"list", "element", "item", "bag", "array", "array_element"}, part) {
			name += "." + part
		}
	}
	return strings.TrimSpace(strings.ToValidUTF8(name, "\ufffd"))
}

// firstLength is that of the first list that has a value, or 0.
func (t *Table) firstLength(leaf *parquet.Column) (int, error) {
	c := t.newCursor(leaf)
	defer c.close()
	for {
		list, err := c.list(limits.Columns)
		switch {
		case errors.Is(err, io.EOF):
			return 0, nil
		case err != nil || len(list) > 1 || !list[0].IsNull():
			return len(list), err
		}
	}
}

// Columns implements [table.Table].
func (t *Table) Columns() ([]table.Column, bool) { return t.columns, true }

// Notation is for numbers that are stored as text.
func (t *Table) Notation(table.Selection) table.Notation { return t.notation }

// Close implements [table.Table].
func (t *Table) Close() {
	if t.rows != nil {
		t.rows.close()
	}
}
