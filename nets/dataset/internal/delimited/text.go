package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// decode returns text in which ASCII is ASCII, with no byte order mark. Windows-1252
// needs no decision here: [toUTF8] converts each name or label that is not UTF-8.
func decode(r *bufio.Reader) (io.Reader, error) {
	head, _ := source.Head(r, 512) // a failure comes again with the next read
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch mostly := len(head) / 4; {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return nil, errors.New("it is UTF-32: save it as UTF-8")
	case bytes.HasPrefix(head, []byte("\xff\xfe")), zeros[1] > mostly && zeros[0] <= mostly/4:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(r), nil
	case bytes.HasPrefix(head, []byte("\xfe\xff")), zeros[0] > mostly && zeros[1] <= mostly/4:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(r), nil
	case zeros != [2]int{}:
		return nil, errors.New("it has NUL bytes, so it is not a table; nor is it Parquet, .xlsx, an .npy or IDX array, or a PNG, JPEG, GIF, BMP, TIFF or WebP picture")
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		_, err := r.Discard(3)
		return r, err
	}
	return r, nil
}

func toUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	converted, _ := charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a meaning
	return converted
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
