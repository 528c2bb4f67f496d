// Package parquetfile reads a Parquet file as a table: only the columns that are asked for, a page at a time.
package parquetfile

import (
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
	data     *io.SectionReader
	file     *parquet.File
	elements []format.SchemaElement // of the leaves
	index    pandasIndex
	fields   []field
	columns  []table.Column
	notation table.Notation
	rows     *rows
}

// field is one of the file's own columns. It makes one column of the table, or one for each element of a list.
type field struct {
	leaf         *parquet.Column   // nil for a RangeIndex, and for a constant that a folder's name gives
	vector       []*parquet.Column // all the leaves of a Spark vector
	isRange      bool
	constant     string
	name         string
	cells        cellType
	first, width int
}

var errTooFew = errors.New("a column has too few values")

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
	t.index = readPandasIndex(t.file)
	t.elements = slices.DeleteFunc(slices.Clone(t.file.Metadata().Schema[1:]), func(e format.SchemaElement) bool { return !e.Type.Valid })
	if name := t.index.rangeName; name != "" {
		t.fields = []field{{isRange: true, name: name, cells: typeOf(parquet.Int64Type, format.SchemaElement{}, true), width: 1}}
		t.columns = []table.Column{{Name: name, Numeric: true, RowNames: true}}
	}
	isIndex := func(f field) bool { return len(f.leaf.Path()) == 1 && slices.Contains(t.index.stored, f.leaf.Name()) }
	fields := fieldsOf(t.file.Root())
	index := slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return !isIndex(f) })
	for _, f := range append(index, slices.DeleteFunc(fields, isIndex)...) {
		f.cells, f.first, f.width = typeOf(f.leaf.Type(), t.elements[f.leaf.Index()], t.index.byPandas), len(t.columns), 1
		numeric := f.cells.number != nil
		column := table.Column{Name: f.name, Numeric: numeric, OnlyText: !numeric, RowNames: isIndex(f)}
		if column.RowNames && strings.HasPrefix(f.name, "__index_level_") {
			column.Name = ""
		}
		if len(f.leaf.Path()) > 1 || f.leaf.Repeated() {
			column.Group = f.leaf.Path()[0]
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
		f.width, err = t.firstLength(f)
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
			column.Name, column.InList = fmt.Sprintf("%s[%d]", f.name, i), true
		}
		t.columns = append(t.columns, column)
	}
	t.fields = append(t.fields, f)
	return nil
}

// fieldsOf gives a field for each leaf below a group, but one for the four of a vector.
func fieldsOf(group *parquet.Column) (fields []field) {
	for _, child := range group.Columns() {
		switch vector := vectorLeaves(child); {
		case child.Leaf():
			fields = append(fields, field{leaf: child, name: nameOf(child)})
		case vector != nil:
			fields = append(fields, field{leaf: vector[len(vector)-1], vector: vector, name: nameOf(child)})
		default:
			fields = append(fields, fieldsOf(child)...)
		}
	}
	return fields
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

// newLists starts on a field of lists or vectors at a row group.
func (t *Table) newLists(f field, group int) lists {
	if f.vector != nil {
		return t.newVectorCursor(f.vector, group)
	}
	return t.newCursor(f.leaf, group)
}

// firstLength is that of the first list that has a value, or 0.
func (t *Table) firstLength(f field) (int, error) {
	c := t.newLists(f, 0)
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

// Close has nothing to release.
func (t *Table) Close() {}
