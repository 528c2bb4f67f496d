// Package folder works out which files a folder stands for: its pictures, its FCS files, or the parts of one table.
// It reads a table whole or notes a stop, and never passes over a part of one without a word.
package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// File is one of a folder's inputs.
type File struct {
	Path string
	// Class is what its folder calls a picture.
	Class string
	// Constants are the columns that a part of a table has without storing them.
	Constants []table.Constant

	kind kind
}

// List gives the same files whatever the log allows, so that a caller can learn their names beforehand. It passes over those in except.
func List(folder string, except []string, log *checks.Log) ([]File, error) {
	w := walker{root: folder, log: log}
	for _, path := range except {
		if info, err := os.Stat(path); err == nil {
			w.except = append(w.except, info)
		}
	}
	if err := w.walkRoot(); err != nil {
		return nil, err
	}
	if w.hasLog { // which settles what the data is
		w.pictures = nil
	}
	pictures, tables := w.pictures, w.tables()
	hasSamples := slices.ContainsFunc(tables, func(f File) bool { return f.kind == fcsFile })
	if pictures != nil && !hasSamples {
		tables = withoutCompanions(tables, pictures, folder)
	}
	parts, passed := chooseParts(tables)
	chosen := parts
	switch {
	case hasSamples:
		chosen, passed = chooseSamples(tables, folder, log)
	case len(pictures) > len(parts):
		chosen, passed = pictures, tables
	case parts == nil && passed != nil:
		return nil, filename.Wrap(folder, fmt.Errorf("it has %s, but a folder stands only for its pictures, or its FCS, Parquet or CSV files; name the files themselves", describe(passed, folder)))
	case parts == nil:
		return nil, filename.Wrap(folder, errors.New("the folder holds no pictures, and no FCS, Parquet or CSV files with rows"))
	case parts[0].kind == delimitedText && slices.ContainsFunc(parts, func(f File) bool { return f.Constants != nil }):
		return nil, filename.Wrap(folder, errors.New("its CSV files lie in folders such as year=2024, which give a column only to Parquet files; save the table as Parquet, or name the files themselves to do without that column"))
	default:
		passed = append(passed, pictures...)
	}
	if len(passed) > 0 {
		log.Add(folder, message.Finding{Check: "passed-over-tables", Message: message.New(
			"only %s would be read, and not %s; name the files that you mean, or move the others out", describe(chosen, folder), describe(passed, folder))})
	}
	return chosen, nil
}

// chooseParts takes the Parquet files or, without any, the delimited ones. The two are not joined, as one is often a copy of the other.
func chooseParts(tables []File) (parts, others []File) {
	wanted := delimitedText
	if slices.ContainsFunc(tables, func(f File) bool { return f.kind == parquetFile }) {
		wanted = parquetFile
	}
	for _, f := range tables {
		if f.kind == wanted {
			parts = append(parts, f)
		} else {
			others = append(others, f)
		}
	}
	if wanted == delimitedText {
		parts = withoutBareHeaders(parts)
	}
	return parts, others
}

// describe names the first few files.
func describe(files []File, folder string) string {
	const mostNamed = 3
	var names []string
	for _, f := range files[:min(len(files), mostNamed)] {
		below, _ := filepath.Rel(folder, f.Path) // it lies there
		names = append(names, fmt.Sprintf("%q", filepath.ToSlash(below)))
	}
	if len(files) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(files)-mostNamed)
	}
	return strings.Join(names, ", ")
}

// Name is a folder's own name, even if its path is ".".
func Name(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return strings.ToValidUTF8(filepath.Base(path), "\ufffd")
}
