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
	Passed table.Lines

	chunks *chunker
	text   []byte
	line   int
	begun  bool
	due    int // how many values have been read and not given: an empty one for each blank line, and then ready
	ready  string
}

// OpenLines starts reading.
func OpenLines(r *bufio.Reader, encoding string) (*Lines, error) {
	decoded, err := decode(r, encoding)
	return &Lines{chunks: &chunker{reader: decoded, size: chunkBytes, delimiter: singleColumn}}, err
}

// Next returns the next value, or io.EOF.
func (l *Lines) Next() (value string, err error) {
	if l.due == 0 {
		if err := l.advance(); err != nil {
			return "", err
		}
	}
	l.due--
	if l.due > 0 {
		return "", nil
	}
	return l.ready, nil
}

// Line is where the last value ended.
func (l *Lines) Line() int { return l.line }

// advance reads up to the next value.
func (l *Lines) advance() (err error) {
	for blank := (table.Lines{First: l.line + 1}); ; blank.Count++ {
		if len(l.text) == 0 {
			l.text, err = l.chunks.next()
			if err == nil && l.line == 0 {
				err = checkIsText(l.text)
			}
			if err != nil {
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
		l.ready, l.due, l.begun = string(f.text()), l.due+1, true
		return nil
	}
}
