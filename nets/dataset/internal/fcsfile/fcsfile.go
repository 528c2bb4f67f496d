// Package fcsfile reads a data set of an FCS file as a table, with a row for each event and a column for each channel.
// The values are scale values, after any compensation.
package fcsfile

import (
	"context"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Table has all of a data set's events, or a sample of them.
type Table struct {
	*fcs.DataSet
	// Compensation is nil for none.
	Compensation *fcs.Compensation
	// KeepsRecords has each block hold its events as the file does.
	KeepsRecords bool

	rows, done int
}

// New has a row for every event.
func New(d *fcs.DataSet) *Table { return &Table{DataSet: d, rows: d.Events} }

// Limit keeps a sample of up to that many events. It comes before any row is read or skipped.
func (t *Table) Limit(most int) { t.rows = min(t.Events, most) }

// event gives a row's place in the file. A sample has one event at random from each of as many equal runs, so it spans the whole acquisition.
func (t *Table) event(row int) int {
	if t.rows == t.Events {
		return row
	}
	start := func(run int) uint64 { return uint64(run) * uint64(t.Events) / uint64(t.rows) }
	return int(start(row) + seeded.Mix(uint64(row)<<32^uint64(t.Events))%(start(row+1)-start(row)))
}

// Columns implements [table.Table].
func (t *Table) Columns() (all []table.Column, named bool) {
	for _, c := range t.Channels {
		column := table.Column{Name: c.Name, Numeric: true, Auxiliary: true}
		if c.Marker != "" {
			column.Aliases = slices.Compact([]string{c.Marker, fcs.Antigen(c.Name, c.Marker)})
		}
		all = append(all, column)
	}
	for _, channel := range t.Stains() {
		all[channel].Auxiliary = false
	}
	return all, true
}

// Notation is that of a number that is read as text.
func (t *Table) Notation(table.Selection) table.Notation { return table.NewNotation('.', 0) }

// Close has nothing to release.
func (t *Table) Close() {}

// Sample implements [table.Table].
func (t *Table) Sample(s table.Selection) table.Block {
	const sampleRows = 1000
	block, _ := t.block(context.Background(), &s, 0, min(t.rows, t.blockRows(), sampleRows))
	return block
}

// Rows implements [table.Table]. A file without events, as of an empty well, gives one block without rows.
func (t *Table) Rows(s table.Selection) table.Rows {
	started := false
	return func(ctx context.Context) (table.Block, error) {
		if started && t.done == t.rows {
			return table.Block{}, io.EOF
		}
		first := t.done
		started, t.done = true, first+min(t.rows-first, t.blockRows())
		return t.block(ctx, &s, first, t.done-first)
	}
}

// Skip implements [table.Skipper].
func (t *Table) Skip(most int) (int, error) {
	t.done = max(0, min(most, t.rows-1))
	return t.done, nil
}

func (t *Table) blockRows() int {
	const blockValues = 1 << 19
	return blockValues / len(t.Channels)
}
