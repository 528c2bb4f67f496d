package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
)

// Selection says which columns to read.
type Selection struct {
	Features []int // in the order wanted
	Label    int   // or −1
	// AllowMissing gives NaN for a missing or infinite value, and lets a label be empty.
	// An empty record is then a row of missing values, unless no row follows it.
	AllowMissing bool
	// NoData lists more values that are missing.
	NoData []float64
	// Precise lists the features, by their place in Features, whose remainders are wanted.
	Precise []int
}

// Rows streams a table's body. Chunks are parsed ahead of the reader, a few at a time.
type Rows struct {
	// Passed counts the empty records between the rows so far that gave no row.
	Passed EmptyRecords

	selection Selection
	parsed    chan chan parsedChunk // in the order of the text
	line      int
	stop      context.CancelFunc
	// Since the last row with data: these count only if another follows.
	trailingRows, trailingPassed EmptyRecords
	// What Next has yet to give: the empty records that are due as rows, and then those with data.
	due   EmptyRecords
	ready Block
}

// parsedChunk counts its lines from 0.
type parsedChunk struct {
	Block
	lineCount                            int // in the chunk, or before the error
	passed, trailingRows, trailingPassed EmptyRecords
	err                                  error
}

// endEmptyRun is for a row with data, after which the empty records so far lie between rows.
func (c *parsedChunk) endEmptyRun() {
	if c.trailingRows.Count|c.trailingPassed.Count != 0 {
		c.passed.add(c.trailingPassed, 0)
		c.trailingRows.Count, c.trailingPassed.Count = 0, 0
	}
}

const maxChunksAhead = 8

// Sample reads the first rows, and leaves them to be read again. Any error is left for then.
func (t *Table) Sample(selection Selection) []float32 {
	return t.newParser(selection).parse(t.chunks.pending[:t.sampleBytes]).Values
}

// Rows starts reading. It can be called once.
func (t *Table) Rows(selection Selection) *Rows {
	ctx, stop := context.WithCancel(context.Background())
	rows := &Rows{selection: selection, parsed: make(chan chan parsedChunk, min(maxChunksAhead, runtime.GOMAXPROCS(0))), line: t.line, stop: stop}
	p, chunks := t.newParser(selection), t.chunks
	t.body = nil
	go func() {
		for {
			result := make(chan parsedChunk, 1)
			select {
			case rows.parsed <- result:
			case <-ctx.Done():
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
	return rows
}

// Next returns one or more rows, or io.EOF. It must not be called after an error.
func (r *Rows) Next(ctx context.Context) (Block, error) {
	for len(r.ready.Values) == 0 {
		if err := r.nextChunk(ctx); err != nil {
			return Block{}, err
		}
	}
	if r.due.Count > 0 {
		rows := min(r.due.Count, max(1, chunkBytes/len(r.selection.Features)))
		block := r.selection.missingRows(rows, r.due.FirstLine)
		r.due = EmptyRecords{r.due.Count - rows, r.due.FirstLine + rows}
		return block, nil
	}
	block := r.ready
	r.ready = Block{}
	return block, nil
}

func (r *Rows) nextChunk(ctx context.Context) error {
	var chunk parsedChunk
	select {
	case chunk = <-<-r.parsed:
	case <-ctx.Done():
		return ctx.Err()
	}
	chunk.firstLine, r.line = r.line, r.line+chunk.lineCount
	if _, inCell := errors.AsType[*cellError](chunk.err); inCell {
		return fmt.Errorf("line %d, %w", r.line, chunk.err)
	}
	switch {
	case errors.Is(chunk.err, io.EOF):
		return io.EOF
	case chunk.err != nil:
		return fmt.Errorf("line %d: %w", r.line, chunk.err)
	case len(chunk.Values) > 0:
		r.Passed.add(r.trailingPassed, 0)
		r.Passed.add(chunk.passed, chunk.firstLine)
		r.ready, r.due = chunk.Block, r.trailingRows
		r.trailingRows, r.trailingPassed = EmptyRecords{}, EmptyRecords{}
	}
	r.trailingRows.add(chunk.trailingRows, chunk.firstLine)
	r.trailingPassed.add(chunk.trailingPassed, chunk.firstLine)
	return nil
}

// Close stops the reading ahead.
func (r *Rows) Close() { r.stop() }
