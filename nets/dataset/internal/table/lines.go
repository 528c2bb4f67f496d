package table

import (
	"bufio"
	"fmt"
)

// Lines reads a text file that has one value a line, such as labels.
type Lines struct {
	chunks *chunker
	text   []byte
	line   int
}

// OpenLines starts reading.
func OpenLines(r *bufio.Reader) (*Lines, error) {
	decoded, err := decode(r)
	return &Lines{chunks: &chunker{reader: decoded, size: chunkBytes, delimiter: singleColumn}}, err
}

// Next returns the next value, passing over blank lines, or io.EOF.
func (l *Lines) Next() (value string, err error) {
	for {
		if len(l.text) == 0 {
			if l.text, err = l.chunks.next(); err != nil {
				return "", err
			}
		}
		f, next, _, err := singleColumn.scan(l.text, 0)
		if err != nil {
			return "", fmt.Errorf("line %d: %w", l.line+1, err)
		}
		l.text, l.line = l.text[next:], l.line+countLines(l.text[:next])
		if f.quoted || !f.empty() {
			return string(f.text()), nil
		}
	}
}
