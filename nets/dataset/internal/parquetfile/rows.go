package parquetfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// fieldReader fills in one field's part of each block.
type fieldReader struct {
	field
	*rows
	uses   []int   // of each element, as [table.Selection.Uses] gives them
	copies []int   // of each element: the index of its copy, or table.None
	cursor *cursor // of single values
	lists  lists
	texts  map[string]string // so that equal cells share their bytes
	faults []table.Fault     // of the block that is being read
}

type rows struct {
	table.Selection
	source     *Table
	readers    []*fieldReader
	done       int
	firstGroup int
	total      int64
	blockRows  int
}

// Sample implements [table.Table].
func (t *Table) Sample(selection table.Selection) table.Block {
	const sampleRows = 1000
	r := t.newRows(selection)
	if !selection.LongSample {
		r.blockRows = min(r.blockRows, sampleRows)
	}
	block, _ := r.next(context.Background())
	return block
}

// Rows implements [table.Table].
func (t *Table) Rows(selection table.Selection) table.Rows {
	t.rows = t.newRows(selection)
	return t.rows.next
}

func (t *Table) newRows(selection table.Selection) *rows {
	const blockValues, leastRows = 1 << 18, 16
	r := &rows{Selection: selection, source: t, blockRows: max(leastRows, blockValues/(len(selection.Features)+len(selection.Copies)))}
	for _, group := range t.file.Metadata().RowGroups {
		r.total += group.NumRows
	}
	uses := selection.Uses(t.columns)
	copies := slices.Repeat([]int{table.None}, len(t.columns))
	for k, wanted := range selection.Copies {
		copies[wanted.Column] = k
	}
	for _, f := range t.fields {
		reader := &fieldReader{field: f, rows: r, uses: uses[f.first:][:f.width], copies: copies[f.first:][:f.width], texts: map[string]string{}}
		if slices.ContainsFunc(reader.uses, func(use int) bool { return use != table.Unused }) || slices.Max(reader.copies) != table.None {
			r.readers = append(r.readers, reader)
		}
	}
	return r
}

// Skip implements [table.Skipper], by whole row groups.
func (t *Table) Skip(most int) (int, error) {
	r := t.rows
	for _, group := range t.file.Metadata().RowGroups {
		if end := int64(r.done) + group.NumRows; group.NumRows < 0 || end > int64(most) || end >= r.total {
			break
		}
		r.done, r.firstGroup = r.done+int(group.NumRows), r.firstGroup+1
	}
	return r.done, nil
}

func (r *rows) next(ctx context.Context) (table.Block, error) {
	const cellCost = 16
	count := int(max(0, min(int64(r.blockRows), r.total-int64(r.done))))
	if count == 0 {
		return table.Block{}, io.EOF
	}
	block, errs := r.NewBlock(count, table.Places{Unit: "row", First: r.done + 1}), make([]error, len(r.readers))
	err := parallel.For(ctx, len(r.readers), count*cellCost, func(from, to int) {
		for i := from; i < to; i++ {
			errs[i] = r.readers[i].read(&block, count)
		}
	})
	err = cmp.Or(err, cmp.Or(errs...))
	if errors.Is(err, io.EOF) {
		err = damaged(errTooFew)
	}
	if err != nil {
		return table.Block{}, err
	}
	for _, f := range r.readers {
		block.Faults, f.faults = append(block.Faults, f.faults...), nil
	}
	slices.SortStableFunc(block.Faults, func(a, b table.Fault) int { return a.Row - b.Row })
	r.done += count
	block.Progress = float64(r.done) / float64(r.total)
	return block, nil
}

func (f *fieldReader) read(b *table.Block, count int) (err error) {
	defer source.Recover(&err, damaged)
	switch {
	case f.isRange:
		for row := range count {
			f.put(b, row, 0, []parquet.Value{parquet.Int64Value(f.source.index.start + int64(f.done+row)*f.source.index.step)})
		}
		return nil
	case f.leaf == nil:
		for row := range count {
			f.putText(b, row, 0, f.constant)
			if k := f.copies[0]; k != table.None {
				b.Copies[k].Texts[row] = f.constant
			}
		}
		return nil
	case f.leaf.MaxRepetitionLevel() > 0:
		return f.readLists(b, count)
	case f.cursor == nil:
		f.cursor = f.source.newCursor(f.leaf, f.firstGroup)
	}
	for row := 0; row < count; {
		values, err := f.cursor.peek()
		if err != nil {
			return err
		}
		values = values[:min(len(values), count-row)]
		f.put(b, row, 0, values)
		f.cursor.pass(len(values))
		row += len(values)
	}
	return nil
}

func (f *fieldReader) readLists(b *table.Block, count int) error {
	if f.lists == nil {
		f.lists = f.source.newLists(f.field, f.firstGroup)
	}
	for row := range count {
		list, err := f.lists.list(f.width)
		if err != nil {
			return err
		}
		if len(list) != f.width && (len(list) > 1 || !list[0].IsNull()) {
			return message.New("%s, column %.60q: the first list has %d values, and this has another number; only lists of one length are features, so leave it out with %s",
				b.Name(row), f.name, f.width, message.Set("Options.Ignore", strconv.Quote(f.leaf.Path()[0])))
		}
		for element := range f.width {
			f.put(b, row, element, list[element%len(list):][:1])
		}
	}
	return nil
}

// put stores the values of one element of the field, in consecutive rows that start at row.
func (f *fieldReader) put(b *table.Block, row, element int, values []parquet.Value) {
	if k := f.copies[element]; k != table.None {
		f.putCopies(b.Copies[k], row, values)
	}
	use := f.uses[element]
	if use < 0 {
		for i := 0; i < len(values) && use != table.Unused; i++ {
			f.putText(b, row+i, element, f.text(values[i]))
		}
		return
	}
	remainders := b.Remainders[use]
	for i, v := range values {
		value := math.NaN()
		if !v.IsNull() {
			value = f.cells.number(v)
		}
		if !(math.Abs(value) < missing.FillSize/2) || f.NoData != nil {
			var err error
			value, err = f.Accept(table.Check(value))
			if err != nil {
				value, f.faults = math.NaN(), append(f.faults, table.Fault{Row: row + i, Column: f.first + element, Cell: f.text(v), Cause: err})
			}
		}
		b.Values[(row+i)*len(f.Features)+use] = float32(value)
		if remainders != nil {
			remainders[row+i] = f.remainder(v, value)
		}
	}
}

func (f *fieldReader) putCopies(cells table.Cells, row int, values []parquet.Value) {
	for i, v := range values {
		if cells.Numbers != nil && !v.IsNull() {
			cells.Numbers[row+i] = f.NumberOrGap(f.cells.number(v))
		}
		if cells.Texts != nil {
			cells.Texts[row+i] = f.text(v)
		}
	}
}

// remainder takes a whole number that float64 does not hold from its digits.
func (f *fieldReader) remainder(v parquet.Value, value float64) float64 {
	if math.Abs(value) >= 1<<53 {
		return table.Remainder(value, []byte(f.text(v)))
	}
	return table.Remainder(value, nil)
}

func (f *fieldReader) putText(b *table.Block, row, element int, cell string) {
	if use := f.uses[element]; use == table.AsLabel {
		b.Labels[row] = strings.TrimSpace(cell)
	} else if use != table.Unused {
		b.Texts[table.FirstText-use][row] = cell
	}
}

func (f *fieldReader) text(v parquet.Value) string {
	const mostShared = 4096
	switch {
	case v.IsNull():
		return ""
	case v.Kind() != parquet.ByteArray:
		return f.cells.text(v)
	}
	cell, seen := f.texts[string(v.ByteArray())]
	if !seen {
		cell = f.cells.text(v)
	}
	if !seen && len(f.texts) < mostShared {
		f.texts[string(v.ByteArray())] = cell
	}
	return cell
}
