package delimited

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

// FindEncoding looks up a WHATWG name. UTF-8 is passed through as it is, since only the cells that are used must be valid.
func FindEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil || found == encoding.Replacement {
		return nil, fmt.Errorf("encoding %.40q: want a WHATWG name, such as windows-1252, windows-1251, shift_jis, gbk or utf-16le", name)
	}
	if found == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return found, nil
}

// decode gives UTF-8, without a byte order mark.
func decode(r *bufio.Reader, name string) (io.Reader, error) {
	named, err := FindEncoding(name)
	if err != nil {
		return nil, err
	}
	const markBytes = 3
	if head, _ := source.Head(r, markBytes); len(head) < markBytes { // a live pipe's first line, such as "7\n", must not wait for a mark to be ruled out
		return named.NewDecoder().Reader(r), nil
	}
	return transform.NewReader(r, unicode.BOMOverride(named.NewDecoder())), nil
}

// checkIsText takes the start of a file, once it has been decoded.
func checkIsText(start []byte) error {
	if bytes.IndexByte(start[:min(512, len(start))], 0) < 0 {
		return nil
	}
	return message.New("it has NUL bytes, so it is not a table, unless it is UTF-16 without a byte order mark, which %s reads; "+
		"nor is it Parquet, .xlsx, an .npy or IDX array, or a PNG, JPEG, GIF, BMP, TIFF or WebP picture", message.Set("Options.Encoding", "utf-16le"))
}

// countLines counts line ends: LF, CRLF or a lone CR, and the CR CRLF that Python's csv module can write on Windows.
func countLines(text []byte) int {
	lines := bytes.Count(text, []byte{'\n'})
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 {
			return lines
		}
		next := afterLineEnd(text, i)
		if text[next-1] == '\r' {
			lines++
		}
		text = text[next:]
	}
}

// lineCounter numbers the starts of lines, as they come.
type lineCounter struct {
	text      []byte
	at, lines int
}

func (l *lineCounter) before(start int) int {
	l.at, l.lines = start, l.lines+countLines(l.text[l.at:start])
	return l.lines
}

// afterLine returns the start of the line after the one that holds position at.
func afterLine(text []byte, at int) int {
	i := bytes.IndexAny(text[at:], "\r\n")
	if i < 0 {
		return len(text)
	}
	return afterLineEnd(text, at+i)
}

// afterLineEnd steps over the line end at position at.
func afterLineEnd(text []byte, at int) int {
	switch {
	case text[at] != '\r':
	case at+1 < len(text) && text[at+1] == '\n':
		return at + 2
	case at+2 < len(text) && text[at+1] == '\r' && text[at+2] == '\n':
		return at + 3
	}
	return at + 1
}

// withoutOpenLineEnd drops what may be the start of a line end whose LF is yet to come.
func withoutOpenLineEnd(text []byte) []byte { return bytes.TrimRight(text, "\r") }

// linesOf counts the lines before each row of a chunk. It is nil if each row is a line.
func linesOf(text []byte, lineCount int, starts []int32) (lines []int) {
	if last := len(starts) - 1; last < 0 || countLines(text[starts[last]:]) == lineCount-last {
		return nil
	}
	counter := lineCounter{text: text}
	for _, start := range starts {
		lines = append(lines, counter.before(int(start)))
	}
	return lines
}
