package delimited

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// rows streams a table's body. Chunks are parsed ahead of the reader, a few at a time.
type rows struct {
	passed    table.EmptyRecords
	unit      string
	selection table.Selection
	parsed    chan chan parsedChunk // in the order of the text
	line      int
	// The empty records since the last row with data, which count only if another such row follows.
	trailingRows, trailingPassed table.EmptyRecords
	// What next has yet to give: the empty records that are due as rows, and then those with data.
	due   table.EmptyRecords
	ready table.Block
}

// parsedChunk counts its lines from 0.
type parsedChunk struct {
	table.Block
	lineCount                            int // in the chunk, or before the error
	passed, trailingRows, trailingPassed table.EmptyRecords
	err                                  error
}

// endEmptyRun is called for a row with data. The empty records before it then lie between rows, and no longer at the end.
func (c *parsedChunk) endEmptyRun() {
	if c.trailingRows.Count|c.trailingPassed.Count != 0 {
		c.passed.Add(c.trailingPassed, 0)
		c.trailingRows.Count, c.trailingPassed.Count = 0, 0
	}
}

const maxChunksAhead = 8

// Sample implements [table.Table].
func (t *Table) Sample(selection table.Selection) table.Block {
	return t.newParser(selection).parse(t.chunks.pending[:t.sampleBytes]).Block
}

// Rows implements [table.Table].
func (t *Table) Rows(selection table.Selection) table.Rows {
	r := &rows{selection: selection, parsed: make(chan chan parsedChunk, min(maxChunksAhead, runtime.GOMAXPROCS(0))), line: t.line, unit: t.Unit}
	p, chunks := t.newParser(selection), t.chunks
	t.body = nil
	go func() {
		for {
			result := make(chan parsedChunk, 1)
			select {
			case r.parsed <- result:
			case <-t.closed:
				return
			}
			chunk, err := chunks.next()
			if err != nil {
				result <- parsedChunk{err: err}
				return
			}
			go func() { result <- p.parse(chunk) }()
		}
	}()
	return r.next
}

func (r *rows) next(ctx context.Context) (table.Block, error) {
	for len(r.ready.Values) == 0 {
		if err := r.nextChunk(ctx); err != nil {
			return table.Block{}, err
		}
	}
	if r.due.Count > 0 {
		rows := min(r.due.Count, max(1, chunkBytes/len(r.selection.Features)))
		block := r.selection.NewBlock(rows, table.Places{Unit: r.unit, First: r.due.FirstLine})
		for i := range block.Values {
			block.Values[i] = float32(math.NaN())
		}
		r.due = table.EmptyRecords{Count: r.due.Count - rows, FirstLine: r.due.FirstLine + rows}
		return block, nil
	}
	block := r.ready
	block.Passed, r.ready = r.passed, table.Block{}
	return block, nil
}

func (r *rows) nextChunk(ctx context.Context) error {
	var chunk parsedChunk
	select {
	case chunk = <-<-r.parsed:
	case <-ctx.Done():
		return ctx.Err()
	}
	chunk.Unit, chunk.First, r.line = r.unit, r.line, r.line+chunk.lineCount
	switch _, inCell := errors.AsType[*table.CellError](chunk.err); {
	case inCell:
		return fmt.Errorf("%s %d, %w", r.unit, r.line, chunk.err)
	case errors.Is(chunk.err, io.EOF):
		return io.EOF
	case chunk.err != nil:
		return fmt.Errorf("%s %d: %w", r.unit, r.line, chunk.err)
	case len(chunk.Values) > 0:
		r.passed.Add(r.trailingPassed, 0)
		r.passed.Add(chunk.passed, chunk.First)
		r.ready, r.due = chunk.Block, r.trailingRows
		r.trailingRows, r.trailingPassed = table.EmptyRecords{}, table.EmptyRecords{}
	}
	r.trailingRows.Add(chunk.trailingRows, chunk.First)
	r.trailingPassed.Add(chunk.trailingPassed, chunk.First)
	return nil
}
