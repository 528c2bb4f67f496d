package delimited

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// linger is how long text waits for more, so that a fast pipe still fills whole chunks.
const linger = 10 * time.Millisecond

// arrivals reads a stream on a goroutine of its own, since a read cannot be given a deadline.
type arrivals struct {
	pieces chan []byte
	err    error // once pieces is closed
}

func newArrivals(ctx context.Context, r io.Reader) *arrivals {
	const pieceBytes, piecesAhead = 64 << 10, 32
	a := &arrivals{pieces: make(chan []byte, piecesAhead)}
	go func() {
		defer close(a.pieces)
		for buffer := make([]byte, pieceBytes); a.err == nil; {
			var n int
			n, a.err = r.Read(buffer)
			select {
			case a.pieces <- slices.Clone(buffer[:n]):
			case <-ctx.Done():
				a.err = ctx.Err()
			}
		}
	}()
	return a
}

// after returns a copy of text, followed by what arrives next. It waits for one piece, and then takes more until it has
// about size bytes or linger has passed.
func (a *arrivals) after(text []byte, size int) (_ []byte, err error) {
	var late <-chan time.Time
	pieces := [][]byte{text}
	for length := 0; length < size && err == nil; {
		select {
		case piece, open := <-a.pieces:
			pieces, length = append(pieces, piece), length+len(piece)
			if !open {
				err = a.err
			}
			if late == nil {
				late = time.After(linger)
			}
		case <-late:
			length = size
		}
	}
	return slices.Concat(pieces...), err
}

// showsARow reports whether the start of a live table has a row of data, and not only titles or a header.
func showsARow(text []byte, options table.Options) bool {
	l, err := findLayout(text, options)
	if err != nil || l.inDoubt || len(l.body) == 0 {
		return false
	}
	var names []string
	for _, f := range l.header {
		names = append(names, string(f.text()))
	}
	first := l.body[0]
	return names != nil && options.KnownNames(names) ||
		first.count(table.NumberCell) > 0 && len(first.kinds)-first.count(table.TextCell) >= options.Numbers && (names != nil || !first.startsWithText() || l.delimiter != spaces)
}
