package folder

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/parquetfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// kind is what a file that is no picture holds.
type kind int

const (
	noTable kind = iota // or one without rows
	parquetFile
	delimitedText
	fcsFile
	otherTable // one that a folder does not stand for, whether or not it can be read
)

var (
	parquetName   = regexp.MustCompile(`(?i)\.(parquet|parq|pq)(\.gz)?$`)
	delimitedName = regexp.MustCompile(`(?i)\.[ct]sv(\.gz)?$`)
	fcsName       = regexp.MustCompile(`(?i)\.(fcs|lmd)(\.gz)?$`)
	otherName     = regexp.MustCompile(`(?i)\.([ct]sv\.(bz2|xz|zst|zip|snappy|lz4|deflate)|xls[xmb]?|ods|np[yz]|orc|avro|arrow|feather|(jsonl|ndjson)(\.gz)?)$|^part-\d.*\.json(\.gz)?$`)
	// A text with such a name is a table only if it looks like one.
	plainName = regexp.MustCompile(`(?i)^[^.]*(\.gz)?$|\.(txt|dat|data|tab)(\.gz)?$`)
)

// kindOf goes by a file's contents where its name leaves doubt. Beside pictures it opens only files that
// have no extension, as Hive's Parquet files do, since each picture may have a text of its own.
func kindOf(path string, besidePictures bool) kind {
	name, named := filepath.Base(path), noTable
	switch {
	case strings.HasPrefix(name, "~$"): // Excel's lock on an open file
		return noTable
	case parquetName.MatchString(name):
		named = parquetFile
	case delimitedName.MatchString(name):
		named = delimitedText
	case fcsName.MatchString(name):
		named = fcsFile
	case otherName.MatchString(name):
		named = otherTable
	case besidePictures && filepath.Ext(name) != "":
		return noTable
	}
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular(): // if its name is a table's, reading it will report the fault
		return named
	case info.Size() == 0 && named != parquetFile && named != fcsFile:
		return noTable
	case named == otherTable:
		return named
	}
	s, err := source.Open(path, nil)
	if err != nil {
		return named
	}
	defer s.Close()
	switch {
	case s.Format == source.Parquet && s.File != nil && parquetfile.IsEmpty(s.File):
		return noTable
	case s.Format == source.Parquet:
		return parquetFile
	case s.Format == source.FCS:
		return fcsFile
	case named == noTable && s.Format == source.Text && plainName.MatchString(name) && looksLikeRows(headOf(path)):
		return otherTable
	}
	return named
}

// looksLikeRows tells a table from prose: its first lines have the same number of fields, and all but a header have a number.
func looksLikeRows(head []byte) bool {
	const leastLines, mostLines = 3, 20
	lines := slices.Collect(bytes.Lines(bytes.TrimSpace(head)))
	if len(head) == headBytes { // the last is cut
		lines = lines[:max(0, len(lines)-1)]
	}
	lines = lines[:min(len(lines), mostLines)]
	return len(lines) >= leastLines && slices.ContainsFunc([]string{"\t", ";", ",", "|", " "}, func(separator string) bool {
		split := func(line []byte) [][]byte {
			if separator == " " {
				return bytes.Fields(line)
			}
			return bytes.Split(line, []byte(separator))
		}
		width := len(split(lines[0]))
		return width > 1 && !slices.ContainsFunc(lines[1:], func(line []byte) bool {
			fields := split(line)
			return len(fields) != width || !slices.ContainsFunc(fields, func(field []byte) bool { return table.KindOf(field) == table.NumberCell })
		})
	})
}

const headBytes = 64 << 10

// headOf gives the start of a text, unpacked, or nothing.
func headOf(path string) []byte {
	s := source.Peek(path)
	if s == nil {
		return nil
	}
	defer s.Close()
	head, _ := io.ReadAll(io.LimitReader(s, headBytes))
	return head
}

// withoutBareHeaders leaves out the parts that have only the header of the others, as Spark writes for a task without rows.
func withoutBareHeaders(parts []File) []File {
	headers, bare := map[string]bool{}, map[string]string{}
	for _, f := range parts {
		first, rest, _ := bytes.Cut(bytes.TrimSpace(headOf(f.Path)), []byte("\n"))
		if line := string(bytes.TrimSpace(first)); len(rest) > 0 {
			headers[line] = true
		} else if !slices.ContainsFunc(bytes.FieldsFunc(first, isSeparator), func(field []byte) bool { return table.KindOf(field) == table.NumberCell }) {
			bare[f.Path] = line
		}
	}
	return slices.DeleteFunc(parts, func(f File) bool {
		line, isBare := bare[f.Path]
		return isBare && headers[line]
	})
}

func isSeparator(r rune) bool { return strings.ContainsRune("\t;,|", r) }
