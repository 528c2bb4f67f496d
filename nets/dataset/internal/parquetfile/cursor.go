package parquetfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// lists is a column that is read a row at a time.
type lists interface {
	// list returns the next row's numbers, or one null for a row that has none. It may stop when it has more than most.
	list(most int) ([]parquet.Value, error)
}

// cursor reads a column's values through all row groups.
type cursor struct {
	table   *Table
	group   int // the next row group
	pages   pages
	decoder decoder
	buffer  []parquet.Value
	ready   []parquet.Value // of the buffer
	row     []parquet.Value
}

// newCursor starts at a row group.
func (t *Table) newCursor(leaf *parquet.Column, group int) *cursor {
	const allBuffers, leastBuffer, mostBuffer = 1 << 18, 16, 256 // in values; every column has a cursor
	return &cursor{
		table: t, group: group, buffer: make([]parquet.Value, max(leastBuffer, min(mostBuffer, allBuffers/len(t.elements)))),
		pages: pages{leaf: leaf}, decoder: decoder{leaf: leaf, stored: storedType(t.elements[leaf.Index()])},
	}
}

// peek returns one or more of the next values, or io.EOF. Their bytes last until they have been passed.
func (c *cursor) peek() ([]parquet.Value, error) {
	for len(c.ready) == 0 {
		n, err := c.decoder.read(c.buffer)
		if err != nil {
			return nil, damaged(err)
		}
		c.ready = c.buffer[:n]
		if n > 0 {
			break
		}
		if err := c.nextPage(); err != nil {
			return nil, err
		}
	}
	return c.ready, nil
}

func (c *cursor) nextPage() error {
	for groups := c.table.file.Metadata().RowGroups; c.pages.valuesLeft == 0; c.group++ {
		if c.group == len(groups) {
			return io.EOF
		}
		if groups[c.group].NumRows <= 0 {
			continue
		}
		if err := c.pages.start(c.table.data, &groups[c.group]); err != nil {
			return err
		}
		c.decoder.dictionary = nil
	}
	p, err := c.pages.next()
	if err == nil {
		err = c.decoder.start(p)
	}
	if err != nil {
		return damaged(fmt.Sprintf("in column %.60q of row group %d, %v", nameOf(c.pages.leaf), c.group, err))
	}
	return nil
}

func (c *cursor) pass(n int) { c.ready = c.ready[n:] }

// list implements [lists].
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
