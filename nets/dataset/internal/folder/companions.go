package folder

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

var (
	companionName = regexp.MustCompile(`(?i)(^|[^a-z])(labels?|meta(data)?|annotations?|classes|categories|legend|manifest|captions?|masks?|ground.?truth)[^a-z]`)
	partName      = regexp.MustCompile(`^part[-.]\d`) // as Spark and Dask have it
)

// withoutCompanions leaves out the tables that describe a folder's pictures, and so are no data to be read in their place.
func withoutCompanions(tables, pictures []File, root string) []File {
	const picturesForATable = 10 // more than the charts that are kept beside a table
	stems, classes := map[string]bool{}, map[string]bool{}
	for _, f := range pictures {
		stems[stemOf(f.Path)] = true
		if filepath.Dir(f.Path) != filepath.Clean(root) {
			classes[f.Class] = true
		}
	}
	own := 0 // the tables that have a picture's name
	for _, f := range tables {
		if stems[stemOf(f.Path)] {
			own++
		}
	}
	count := len(tables)
	return slices.DeleteFunc(tables, func(f File) bool {
		name := filepath.Base(f.Path)
		besideClasses := len(classes) > 1 && filepath.Dir(f.Path) == filepath.Clean(root)
		switch {
		case f.Constants != nil || partName.MatchString(name):
			return false
		case count <= len(pictures) && (companionName.MatchString(name) || besideClasses):
			return true
		case count*picturesForATable <= len(pictures) && outweigh(pictures, f):
			return true
		case f.kind == parquetFile:
			return false
		}
		return own > 2 && stems[stemOf(f.Path)] || f.kind == delimitedText && namesAPicture(headOf(f.Path), stems)
	})
}

// outweigh reports whether pictures have more bytes than a table. It looks at a few, which stand for the others.
func outweigh(pictures []File, t File) bool {
	const enough = 16
	sample, size := pictures[:min(len(pictures), enough)], int64(0)
	for _, f := range sample {
		size += sizeOf(f.Path)
	}
	return size/int64(len(sample))*int64(len(pictures)) > sizeOf(t.Path)
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// stemOf is a file's name without its folder and its extension.
func stemOf(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// namesAPicture reports whether a cell of a text is a picture's file name, or a word that is its stem.
func namesAPicture(text []byte, stems map[string]bool) bool {
	_, body, _ := bytes.Cut(text, []byte("\n")) // a chart may be named after a column
	for field := range bytes.FieldsFuncSeq(body, func(r rune) bool { return isSeparator(r) || strings.ContainsRune("\"\r\n/\\", r) }) {
		if pictureName.Match(field) && stems[stemOf(string(field))] || stems[string(field)] && table.KindOf(field) == table.TextCell {
			return true
		}
	}
	return false
}
