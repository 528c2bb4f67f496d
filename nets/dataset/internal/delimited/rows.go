package delimited

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// rows streams a table's body. Chunks are parsed ahead of the reader, a few at a time.
type rows struct {
	unit      string
	selection table.Selection
	parsed    chan chan parsedChunk // in the order of the text
	line      int
	// The empty records since the last row with data, which count only if another such row follows, and the headers and notes since then.
	trailing, headers, notes table.Lines
	// What next has yet to give: the empty records that are due as rows, and then those with data.
	due   table.Lines
	ready table.Block
}

// parsedChunk counts its lines from 0.
type parsedChunk struct {
	table.Block
	lineCount int         // in the chunk, or before the error
	trailing  table.Lines // the empty records after its last row with data, which are not in the block
}

const maxChunksAhead = 8

// Sample implements [table.Table].
func (t *Table) Sample(selection table.Selection) table.Block {
	text := t.chunks.pending
	if !selection.LongSample {
		text = text[:t.sampleBytes]
	} else if !t.chunks.ended {
		text = text[:t.chunks.delimiter.wholeRecords(text)]
	}
	return t.newParser(selection).parse(text).Block
}

// Rows implements [table.Table].
func (t *Table) Rows(selection table.Selection) table.Rows {
	r := &rows{selection: selection, parsed: make(chan chan parsedChunk, min(maxChunksAhead, runtime.GOMAXPROCS(0))), line: t.line, unit: t.Unit}
	p, chunks := t.newParser(selection), t.chunks
	t.body = nil
	for _, finding := range t.findings {
		t.note(finding)
	}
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
				result <- parsedChunk{Block: table.Block{Remarks: table.Remarks{Err: err}}}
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
		block := r.selection.NewBlock(rows, table.Places{Unit: r.unit, First: r.due.First})
		for i := range block.Values {
			block.Values[i] = float32(math.NaN())
		}
		block.Empty, r.due = seeded.Sequence(rows), table.Lines{Count: r.due.Count - rows, First: r.due.First + rows}
		return block, nil
	}
	block := r.ready
	block.Headers, block.Notes = r.headers, r.notes
	r.ready, r.headers, r.notes = table.Block{}, table.Lines{}, table.Lines{}
	return block, nil
}

func (r *rows) nextChunk(ctx context.Context) error {
	var chunk parsedChunk
	select {
	case chunk = <-<-r.parsed:
	case <-ctx.Done():
		return ctx.Err()
	}
	if errors.Is(chunk.Err, io.EOF) {
		return io.EOF
	}
	chunk.Unit, chunk.First, r.line = r.unit, r.line, r.line+chunk.lineCount
	if chunk.Err != nil {
		chunk.Err = fmt.Errorf("%s %d: %w", r.unit, r.line, chunk.Err)
	}
	if len(chunk.Values) == 0 && chunk.Err != nil {
		return chunk.Err
	} else if len(chunk.Values) > 0 {
		r.ready, r.due, r.trailing = chunk.Block, r.trailing, table.Lines{}
	}
	r.trailing.Add(chunk.trailing, chunk.First)
	r.headers.Add(chunk.Headers, chunk.First)
	r.notes.Add(chunk.Notes, chunk.First)
	return nil
}
