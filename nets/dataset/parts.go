package dataset

import (
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/dataset/internal/parquetfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// listParts finds the Parquet files in and below a folder, without those that have no rows. As in Spark, a name
// that starts with a dot or an underscore is no data.
func listParts(folder string) (files []file, _ error) {
	root := folder + string(filepath.Separator) // which follows a link
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return filename.Wrap(path, err)
		}
		name := entry.Name()
		hidden := path != root && (name[0] == '.' || name[0] == '_' && !strings.Contains(name, "="))
		switch {
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case !hidden && !entry.IsDir() && isPart(path):
			below, _ := filepath.Rel(folder, filepath.Dir(path)) // it lies there
			files = append(files, file{path: path, constants: partitionOf(below)})
		}
		return nil
	})
	slices.SortStableFunc(files, func(a, b file) int { return naturalOrder(a.path, b.path) })
	return files, err
}

// isPart is also true of a file that is named as one and cannot be read, so that it is reported.
func isPart(path string) bool {
	named := slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(filepath.Ext(path)))
	if !source.CanReread(path) {
		return named
	}
	s, err := source.Open(path, nil)
	if err != nil {
		return named
	}
	defer s.Close()
	if s.Format != source.Parquet {
		return named
	}
	return s.File == nil || !parquetfile.IsEmpty(s.File)
}

// partitionOf reads the columns that folders such as year=2024 stand for.
func partitionOf(folders string) (constants []table.Constant) {
	for folder := range strings.SplitSeq(folders, string(filepath.Separator)) {
		name, cell, found := strings.Cut(folder, "=")
		if cell == "__HIVE_DEFAULT_PARTITION__" {
			cell = ""
		}
		if found {
			constants = append(constants, table.Constant{Name: unescape(name), Cell: unescape(cell)})
		}
	}
	return constants
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToValidUTF8(text, "\ufffd")
}
