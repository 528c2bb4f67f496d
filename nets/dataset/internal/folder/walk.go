package folder

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

var (
	pictureName = regexp.MustCompile(`(?i)\.(png|jpe?g|jfif|gif|bmp|tiff?|webp|jp2)$`)
	resultName  = regexp.MustCompile(`\.(classes|match|redrawn|marked)\.(png|tif)$`)
)

// walker collects what lies in and below a folder, in natural order.
type walker struct {
	root     string
	log      *checks.Log
	except   []fs.FileInfo
	pictures []File
	others   []File // which may be tables; only those that a table's log lists have their kind yet
	hasLog   bool   // the root is a Delta Lake table, or a part of one
}

// place is a folder on the walk.
type place struct {
	path      string
	class     string // of its pictures: the first folder below the root, or empty for the root
	constants []table.Constant
	noTables  bool          // its tables are no data, or a log has listed them
	inside    []fs.FileInfo // it and the folders above it, into which no link is followed
}

func (w *walker) walkRoot() error {
	info, err := os.Stat(w.root)
	if err != nil {
		return filename.Wrap(w.root, err)
	}
	at := place{path: w.root, inside: []fs.FileInfo{info}}
	if t, found := managedAbove(w.root); found {
		at.noTables = w.takeLog(t, at)
	}
	return w.walk(at)
}

func (w *walker) walk(at place) error {
	entries, err := os.ReadDir(at.path)
	if err != nil {
		return filename.Wrap(at.path, err)
	}
	for i := 0; i < len(entries) && !at.noTables; i++ {
		if format := logFormat(at.path, entries[i].Name()); format != "" {
			at.noTables = w.takeLog(managed{format: format, root: at.path}, at)
			break
		}
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return naturalOrder(a.Name(), b.Name()) })
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(at.path, entry.Name())
		if strings.HasPrefix(name, ".") || resultName.MatchString(name) { // hidden, or an earlier result
			continue
		}
		if pictureName.MatchString(name) && !entry.IsDir() {
			w.pictures = append(w.pictures, File{Path: path, Class: cmp.Or(at.class, Name(at.path))})
			continue
		}
		noTables := at.noTables || name[0] == '_' && !strings.Contains(name, "=") // as in Spark
		info, err := os.Stat(path)
		switch {
		case err == nil && slices.ContainsFunc(w.except, func(other fs.FileInfo) bool { return os.SameFile(other, info) }):
		case err != nil || !info.IsDir():
			if !noTables {
				w.others = append(w.others, File{Path: path, Constants: at.constants})
			}
		case !slices.ContainsFunc(at.inside, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }):
			below := place{path, cmp.Or(at.class, Name(path)), withPartition(at.constants, name), noTables, append(at.inside, info)}
			if err := w.walk(below); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeLog adds the files that a table's log lists in a place, and reports whether it could. Otherwise it notes a stop.
func (w *walker) takeLog(t managed, at place) bool {
	files, err := t.files()
	if err != nil {
		t.noteStop(at.path, err, w.log)
		return false
	}
	for _, f := range files {
		f.Path, f.kind = filepath.Join(at.path, f.Path), parquetFile
		if at.constants != nil {
			f.Constants = slices.Concat(at.constants, f.Constants)
		}
		w.others = append(w.others, f)
	}
	w.hasLog = w.hasLog || at.path == w.root
	return true
}

// tables lists the files that hold rows.
func (w *walker) tables() (tables []File) {
	for _, f := range w.others {
		if f.kind == noTable || parquetName.MatchString(f.Path) { // a log may list a file without rows
			f.kind = kindOf(f.Path, w.pictures != nil)
		}
		if f.kind != noTable {
			tables = append(tables, f)
		}
	}
	return tables
}

// withPartition adds the column that a folder such as year=2024 stands for.
func withPartition(constants []table.Constant, folder string) []table.Constant {
	name, cell, found := strings.Cut(folder, "=")
	if !found {
		return constants
	}
	if cell == "__HIVE_DEFAULT_PARTITION__" {
		cell = ""
	}
	return append(slices.Clip(constants), table.Constant{Name: unescape(name), Cell: unescape(cell)})
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// naturalOrder compares runs of digits by their value, so that 2.png comes before 10.png.
func naturalOrder(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		order := cmp.Compare(a[0], b[0])
		if restA != a && restB != b {
			m, n := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(len(m)-len(n), strings.Compare(m, n))
		} else {
			restA, restB = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return len(a) - len(b)
}
