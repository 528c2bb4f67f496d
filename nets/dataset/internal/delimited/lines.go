package delimited

import (
	"bufio"
	"fmt"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Lines reads a text file that has one value a line, such as labels.
type Lines struct {
	// AllowMissing makes a blank line between values an empty value. Otherwise it is passed over.
	AllowMissing bool
	// Passed counts those passed over so far.
	Passed table.EmptyRecords

	chunks *chunker
	text   []byte
	line   int
	begun  bool
	due    int    // empty values
	ready  string // the value that follows them
	held   bool
}

// OpenLines starts reading.
func OpenLines(r *bufio.Reader) (*Lines, error) {
	decoded, err := decode(r)
	return &Lines{chunks: &chunker{reader: decoded, size: chunkBytes, delimiter: singleColumn}}, err
}

// Next returns the next value, or io.EOF.
func (l *Lines) Next() (value string, err error) {
	if !l.held {
		if err := l.advance(); err != nil {
			return "", err
		}
	}
	if l.due > 0 {
		l.due--
		return "", nil
	}
	l.held = false
	return l.ready, nil
}

// Line is where the last value ended.
func (l *Lines) Line() int { return l.line }

// advance reads up to the next value.
func (l *Lines) advance() (err error) {
	for blank := (table.EmptyRecords{FirstLine: l.line + 1}); ; blank.Count++ {
		if len(l.text) == 0 {
			if l.text, err = l.chunks.next(); err != nil {
				return err
			}
		}
		f, next, _, err := singleColumn.scan(l.text, 0)
		if err != nil {
			return fmt.Errorf("line %d: %w", l.line+1, err)
		}
		l.text, l.line = l.text[next:], l.line+countLines(l.text[:next])
		if !f.quoted && f.empty() {
			continue
		}
		if l.begun && l.AllowMissing {
			l.due = blank.Count
		} else if l.begun {
			l.Passed.Add(blank, 0)
		}
		l.ready, l.held, l.begun = string(f.text()), true, true
		return nil
	}
}
