package parquetfile

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

// cursor reads a column's values through all row groups.
type cursor struct {
	table         *Table
	column, group int // the next row group
	pages         parquet.Pages
	page          parquet.Page
	values        parquet.ValueReader
	buffer        []parquet.Value
	ready         []parquet.Value // of the buffer
	row           []parquet.Value
}

func (t *Table) newCursor(leaf *parquet.Column) *cursor {
	return &cursor{table: t, column: leaf.Index(), buffer: make([]parquet.Value, 256)}
}

// peek returns one or more of the next values, or io.EOF. Their bytes last until they have been passed.
func (c *cursor) peek() (_ []parquet.Value, err error) {
	for len(c.ready) == 0 {
		if c.values == nil {
			if err := c.nextPage(); err != nil {
				return nil, err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer)
		c.ready = c.buffer[:n]
		if errors.Is(err, io.EOF) || err == nil && n == 0 {
			c.values = nil
		} else if err != nil {
			return nil, damaged(err)
		}
	}
	return c.ready, nil
}

func (c *cursor) nextPage() (err error) {
	for file := c.table.file; ; {
		if c.pages != nil {
			parquet.Release(c.page)
			if c.page, err = c.pages.ReadPage(); err == nil {
				return nil
			} else if !errors.Is(err, io.EOF) {
				return damaged(err)
			}
			c.close()
		}
		if c.group == len(file.RowGroups()) {
			return io.EOF
		}
		if group := file.Metadata().RowGroups[c.group]; group.NumRows > 0 {
			if err := checkPages(c.table.data, &group.Columns[c.column].MetaData); err != nil {
				return err
			}
			c.pages = file.RowGroups()[c.group].ColumnChunks()[c.column].Pages()
		}
		c.group++
	}
}

func (c *cursor) pass(n int) { c.ready = c.ready[n:] }

// list returns the next row's numbers, or one null for a row that has none. It stops when it has more than most.
func (c *cursor) list(most int) ([]parquet.Value, error) {
	for c.row = c.row[:0]; len(c.row) <= most; {
		values, err := c.peek()
		if errors.Is(err, io.EOF) && len(c.row) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		for i, v := range values {
			if v.RepetitionLevel() == 0 && len(c.row) > 0 {
				c.pass(i)
				return c.row, nil
			}
			if v.Kind() >= parquet.ByteArray { // its page may go before the row ends
				v = v.Clone()
			}
			c.row = append(c.row, v)
		}
		c.pass(len(values))
	}
	return c.row, nil
}

func (c *cursor) close() {
	parquet.Release(c.page)
	if c.pages != nil {
		_ = c.pages.Close()
	}
	c.page, c.pages = nil, nil
}
