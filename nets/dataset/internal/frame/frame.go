// Package frame reads columns that a program holds in memory as a table.
package frame

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Column has the fields of a dataset.FrameColumn.
type Column struct {
	Name     string
	Float32s []float32
	Float64s []float64
	Int64s   []int64
	Codes    []int32
	Texts    []string
}

func (c *Column) rows() int { return len(c.Float32s) + len(c.Float64s) + len(c.Int64s) + len(c.Codes) }

func (c *Column) number(row int) float64 {
	switch {
	case c.Float32s != nil:
		return float64(c.Float32s[row])
	case c.Int64s != nil:
		return float64(c.Int64s[row])
	}
	return c.Float64s[row]
}

// text is empty for a missing value.
func (c *Column) text(row int) string {
	switch {
	case c.Codes != nil && c.Codes[row] < 0:
		return ""
	case c.Codes != nil:
		return c.Texts[c.Codes[row]]
	case c.Int64s != nil:
		return strconv.FormatInt(c.Int64s[row], 10)
	case c.Float32s != nil:
		return table.FloatText(c.number(row), 32)
	}
	return table.FloatText(c.number(row), 64)
}

// Table is a checked frame.
type Table struct {
	columns  []Column
	rows     int
	notation table.Notation
}

// Open checks that the columns make a table.
func Open(columns []Column, options table.Options) (*Table, error) {
	if len(columns) == 0 || len(columns) > limits.Columns {
		return nil, fmt.Errorf("it has %d columns: want 1 to %d", len(columns), limits.Columns)
	}
	t := &Table{columns, columns[0].rows(), table.NewNotation('.', options.Decimal)}
	for i, c := range columns {
		ref := table.Ref{Name: c.Name, Index: i}
		if c.rows() != t.rows || max(len(c.Float32s), len(c.Float64s), len(c.Int64s), len(c.Codes)) != t.rows {
			return nil, fmt.Errorf("%s: want one list of values, as long as the first column's %d", ref, t.rows)
		}
		if row := slices.IndexFunc(c.Codes, func(code int32) bool { return int(code) >= len(c.Texts) }); row >= 0 {
			return nil, fmt.Errorf("row %d, %s: the code %d is past its %d texts", row+1, ref, c.Codes[row], len(c.Texts))
		}
	}
	return t, nil
}

// Columns implements [table.Table].
func (t *Table) Columns() (all []table.Column, named bool) {
	for _, c := range t.columns {
		all = append(all, table.Column{Name: strings.TrimSpace(c.Name), Numeric: c.Codes == nil, OnlyText: c.Codes != nil})
		named = named || c.Name != ""
	}
	return all, named
}

// Notation is for numbers that are held as text.
func (t *Table) Notation(table.Selection) table.Notation { return t.notation }

// Close has nothing to release.
func (t *Table) Close() {}

// Sample implements [table.Table].
func (t *Table) Sample(s table.Selection) table.Block {
	const sampleRows = 1000
	rows := min(t.rows, blockRows(s))
	if !s.LongSample {
		rows = min(rows, sampleRows)
	}
	block, _ := t.block(context.Background(), &s, 0, rows)
	return block
}

// Rows implements [table.Table].
func (t *Table) Rows(s table.Selection) table.Rows {
	done := 0
	return func(ctx context.Context) (table.Block, error) {
		first := done
		done = min(t.rows, done+blockRows(s))
		if first == done {
			return table.Block{}, io.EOF
		}
		return t.block(ctx, &s, first, done-first)
	}
}

func blockRows(s table.Selection) int {
	const blockValues, leastRows = 1 << 18, 16
	return max(leastRows, blockValues/(len(s.Features)+len(s.Copies)))
}

func (t *Table) block(ctx context.Context, s *table.Selection, first, rows int) (table.Block, error) {
	b := s.NewBlock(rows, table.Places{Unit: "row", First: first + 1})
	b.Progress = float64(first+rows) / float64(t.rows)
	faults := make([][]table.Fault, rows)
	err := parallel.For(ctx, rows, 4*len(s.Features), func(start, end int) {
		for feature, column := range s.Features {
			for row := start; row < end && column != table.None; row++ {
				if err := t.columns[column].putNumber(s, &b, first+row, row, feature); err != nil {
					faults[row] = append(faults[row], table.Fault{Row: row, Column: column, Cell: t.columns[column].text(first + row), Cause: err})
				}
			}
		}
	})
	b.Faults = slices.Concat(faults...)
	for k, column := range s.Texts {
		for row := range rows {
			b.Texts[k][row] = t.columns[column].text(first + row)
		}
	}
	for row := range b.Labels {
		b.Labels[row] = strings.TrimSpace(t.columns[s.Label].text(first + row))
	}
	for k, wanted := range s.Copies {
		for row := range b.Copies[k].Numbers {
			b.Copies[k].Numbers[row] = s.NumberOrGap(t.columns[wanted.Column].number(first + row))
		}
		for row := range b.Copies[k].Texts {
			b.Copies[k].Texts[row] = t.columns[wanted.Column].text(first + row)
		}
	}
	return b, err
}

// putNumber copies the value in one of the column's rows to a row of the block. It leaves NaN for a fault.
func (c *Column) putNumber(s *table.Selection, b *table.Block, from, to, feature int) (err error) {
	value := c.number(from)
	if !(math.Abs(value) < missing.FillSize/2) || s.NoData != nil {
		value, err = s.Accept(table.Check(value))
	}
	if err != nil {
		value = math.NaN()
	}
	b.Values[to*len(s.Features)+feature] = float32(value)
	if len(s.Precise) == 0 || b.Remainders[feature] == nil || math.IsNaN(value) {
		return err
	}
	b.Remainders[feature][to] = precision.Remainder(value)
	if c.Int64s != nil {
		b.Remainders[feature][to] = precision.WholeRemainder(c.Int64s[from], float32(value))
	}
	return nil
}
