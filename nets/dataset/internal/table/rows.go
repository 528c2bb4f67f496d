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
	AllowMissing bool
}

// Block is a run of rows.
type Block struct {
	Values []float32
	Labels []string
}

// Rows streams a table's body. Chunks are parsed ahead of the reader, a few at a time.
type Rows struct {
	parsed chan chan parsedChunk // in the order of the text
	line   int
	stop   context.CancelFunc
}

type parsedChunk struct {
	Block
	lines int // in the chunk, or before the error
	err   error
}

const maxChunksAhead = 8

// Rows starts reading. It can be called once.
func (t *Table) Rows(selection Selection) *Rows {
	ctx, stop := context.WithCancel(context.Background())
	rows := &Rows{parsed: make(chan chan parsedChunk, min(maxChunksAhead, runtime.GOMAXPROCS(0))), line: t.line, stop: stop}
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
	for {
		var chunk parsedChunk
		select {
		case chunk = <-<-r.parsed:
		case <-ctx.Done():
			return Block{}, ctx.Err()
		}
		r.line += chunk.lines
		if _, inCell := errors.AsType[*cellError](chunk.err); inCell {
			return Block{}, fmt.Errorf("line %d, %w", r.line, chunk.err)
		}
		switch {
		case errors.Is(chunk.err, io.EOF):
			return Block{}, io.EOF
		case chunk.err != nil:
			return Block{}, fmt.Errorf("line %d: %w", r.line, chunk.err)
		case len(chunk.Values) > 0:
			return chunk.Block, nil
		}
	}
}

// Close stops the reading ahead.
func (r *Rows) Close() { r.stop() }
