// Package fcs reads and writes the Flow Cytometry Standard, versions 2.0 to 3.2.
//
// A file has one or more data sets. Each has a HEADER of offsets, a TEXT segment of keywords, and a DATA segment with a
// record for each event, which is usually a cell. Every size is held to the file's own before anything is allocated.
package fcs

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// The limits.
const (
	MostChannels  = 4096
	MostTextBytes = 32 << 20
	mostDataSets  = 10_000
)

// DataSet is one of a file's, before its events are read.
type DataSet struct {
	// Number is its place in the file, from 1, and Of counts the file's data sets.
	Number, Of int
	Keywords   Keywords
	Channels   []Channel
	Events     int
	// Data has the events' records, of EventBytes each.
	Data       *io.SectionReader
	EventBytes int
	// OffsetNote says how a disagreement on the place of the DATA was settled, if there was one.
	OffsetNote string

	bigEndian bool
}

// Open reads the description of a data set, by its number from 1. Decode turns its keywords into UTF-8, or is nil.
func Open(file *io.SectionReader, number int, decode func(string) string) (*DataSet, error) {
	starts := dataSetStarts(file)
	if number > len(starts) {
		return nil, fmt.Errorf("it has no data set %d, but only %d", number, len(starts))
	}
	own := io.NewSectionReader(file, starts[number-1], file.Size()-starts[number-1]) // offsets count from a data set's own start
	h, keywords, err := readPrimaryText(own)
	if err == nil {
		err = keywords.addSupplement(own, h)
	}
	if err != nil {
		return nil, err
	}
	for i := 0; decode != nil && i < len(keywords.List); i++ {
		k := &keywords.List[i]
		k.Name, k.Value = decode(k.Name), decode(k.Value)
	}
	d := &DataSet{Number: number, Of: len(starts), Keywords: keywords}
	if err := d.readChannels(); err != nil {
		return nil, err
	}
	if err := d.locateData(own, h); err != nil {
		return nil, err
	}
	return d, nil
}

// CountDataSets is at least 1.
func CountDataSets(file *io.SectionReader) int { return len(dataSetStarts(file)) }

// dataSetStarts follows $NEXTDATA for as long as it leads to a header. Programs that save one data set of several often leave it as it was.
func dataSetStarts(file *io.SectionReader) (starts []int64) {
	for start := int64(0); len(starts) < mostDataSets; {
		rest := io.NewSectionReader(file, start, file.Size()-start)
		h, keywords, err := readPrimaryText(rest)
		if start > 0 && errors.Is(err, errNoHeader) {
			break
		}
		starts = append(starts, start)
		next, _ := keywords.count("$NEXTDATA")
		if err != nil || next <= h.text.last || next >= rest.Size() {
			break
		}
		start += next
	}
	return starts
}

// span is the bytes from first to last, both included, as FCS gives a segment. It is all zeros for none.
type span struct{ first, last int64 }

func (s span) length() int64 { return s.last - s.first + 1 }

// header is the HEADER segment.
type header struct {
	version    string
	text, data span
}

const headerBytes = 58

var (
	errNoHeader = errors.New("it does not start with the header of an FCS file")
	signature   = regexp.MustCompile(`^FCS\d\.\d {2}`)
)

// HasSignature takes a file's first bytes.
func HasSignature(head []byte) bool { return signature.Match(head) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("the FCS file is damaged: "+format, args...)
}

func cutShort(segment string, last, size int64) error {
	return fmt.Errorf("the FCS file is cut short: its %s needs %d bytes, and there are %d; copy or export it again", segment, last+1, size)
}

func readHeader(file *io.SectionReader) (h header, _ error) {
	head := make([]byte, headerBytes)
	n, err := file.ReadAt(head, 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return h, err
	case !HasSignature(head[:n]):
		return h, errNoHeader
	case n < headerBytes:
		return h, cutShort("HEADER", headerBytes-1, file.Size())
	}
	h.version = string(head[3:6])
	if h.version != "2.0" && (h.version < "3.0" || h.version > "3.2") {
		return h, fmt.Errorf("it is FCS %s, and vkann reads 2.0 to 3.2", h.version)
	}
	for i, offset := range []*int64{&h.text.first, &h.text.last, &h.data.first, &h.data.last} {
		field := strings.TrimSpace(string(head[10+8*i:][:8]))
		*offset, err = strconv.ParseInt(field, 10, 64)
		if err != nil && field != "" || *offset < 0 {
			return h, damaged("its HEADER has %q for an offset", field)
		}
	}
	return h, nil
}

func readPrimaryText(file *io.SectionReader) (header, Keywords, error) {
	var keywords Keywords
	h, err := readHeader(file)
	if err != nil {
		return h, keywords, err
	}
	text, err := readSegment(file, "TEXT", h.text)
	if err == nil {
		keywords.delimiter = text[0]
		err = keywords.parse(text[1:], h.version)
	}
	return h, keywords, err
}

// readSegment gives at least one byte.
func readSegment(file *io.SectionReader, name string, s span) (string, error) {
	switch {
	case s.first < headerBytes || s.last < s.first:
		return "", damaged("its %s would lie from byte %d to %d", name, s.first, s.last)
	case s.last >= file.Size():
		return "", cutShort(name, s.last, file.Size())
	case s.length() > MostTextBytes:
		return "", fmt.Errorf("its %s has %d bytes, and the limit is %d", name, s.length(), MostTextBytes)
	}
	text := make([]byte, s.length())
	_, err := file.ReadAt(text, s.first)
	return string(text), err
}
