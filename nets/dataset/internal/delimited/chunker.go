package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/vkann/vkann/internal/base/limits"
)

const chunkBytes = 1 << 20

var errLongLine = fmt.Errorf("a line is longer than the limit of %d MiB, or a quote is never closed", limits.LineBytes>>20)

// chunker cuts a stream into runs of whole records.
type chunker struct {
	reader    io.Reader
	live      *arrivals // in place of reader
	size      int
	delimiter delimiter
	pending   []byte
	ended     bool
}

// readMore moves the pending text to a new buffer, since earlier chunks are still in use, and adds to it.
func (c *chunker) readMore() (err error) {
	if more := max(c.size, len(c.pending)); c.live != nil {
		c.pending, err = c.live.after(c.pending, more)
	} else {
		buffer := make([]byte, len(c.pending)+more)
		kept, n := copy(buffer, c.pending), 0
		n, err = io.ReadFull(c.reader, buffer[kept:])
		c.pending = buffer[:kept+n]
	}
	c.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if c.ended {
		return nil
	}
	return err
}

// peekLines returns whole lines from the start: a chunk's worth, and at least count where the limit allows.
// Of a live stream, it returns fewer once they are enough.
func (c *chunker) peekLines(count int, enough func([]byte) bool) ([]byte, error) {
	for !c.ended && countLines(c.pending) < count && len(c.pending) < 2*limits.LineBytes {
		if err := c.readMore(); err != nil {
			return nil, err
		}
		if first := afterLine(c.pending, 0); first >= limits.LineBytes {
			return nil, fmt.Errorf("line 1: %w", errLongLine)
		}
		if c.live != nil && enough(c.wholeLines()) {
			break
		}
	}
	return c.wholeLines(), nil
}

func (c *chunker) wholeLines() []byte {
	if c.ended {
		return c.pending
	}
	return c.pending[:bytes.LastIndexAny(withoutOpenLineEnd(c.pending), "\r\n")+1]
}

// next returns the next run, or io.EOF.
func (c *chunker) next() ([]byte, error) {
	for {
		length := len(c.pending)
		if !c.ended {
			length = c.delimiter.wholeRecords(c.pending)
		}
		switch {
		case length > 0:
			chunk := c.pending[:length]
			c.pending = c.pending[length:]
			return chunk, nil
		case c.ended:
			return nil, io.EOF
		case len(c.pending) >= limits.LineBytes:
			return nil, errLongLine
		}
		if err := c.readMore(); err != nil {
			return nil, err
		}
	}
}
