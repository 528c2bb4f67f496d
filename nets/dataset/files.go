package dataset

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/parquetfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// file is an input, and the class that its folder gives a whole picture.
type file struct {
	path, folder string
	constants    []table.Constant // the columns that its folders give a part of a table
}

var (
	pictureName = regexp.MustCompile(`(?i)\.(png|jpe?g|jfif|gif|bmp|tiff?|webp|jp2)$`)
	resultName  = regexp.MustCompile(`\.(classes|match|redrawn|marked)\.(png|tif)$`)
)

func listFiles(paths []string, log *checks.Log) (files []file, err error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no input")
	}
	for i, path := range paths {
		if path == filename.Stdin {
			if slices.Contains(paths[:i], path) {
				return nil, errors.New("standard input can be read only once")
			}
			files = append(files, file{path: path})
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, filename.Wrap(path, cmp.Or(gdal.CheckName(path), err))
		}
		if !info.IsDir() {
			files = append(files, file{path: path, folder: folderName(filepath.Dir(path))})
			continue
		}
		found, err := listPictures(path, "", []fs.FileInfo{info})
		if err == nil && found == nil {
			found, err = listParts(path)
		}
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, filename.Wrap(path, errors.New("the folder holds no pictures, and no Parquet files with rows"))
		}
		files = append(files, found...)
	}
	return files, nil
}

func folderName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return strings.ToValidUTF8(filepath.Base(path), "\ufffd")
}

// listPictures follows links, but not into a folder that it is inside. A picture's class is the
// first folder below the one that the user named or, if there is none, that folder itself.
func listPictures(folder, class string, inside []fs.FileInfo) (files []file, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, filename.Wrap(folder, err)
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return naturalOrder(a.Name(), b.Name()) })
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		if strings.HasPrefix(name, ".") || resultName.MatchString(name) { // hidden, or an earlier result
			continue
		}
		if pictureName.MatchString(name) && !entry.IsDir() {
			files = append(files, file{path: path, folder: cmp.Or(class, folderName(folder))})
			continue
		}
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() || slices.ContainsFunc(inside, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
			continue
		}
		below, err := listPictures(path, cmp.Or(class, folderName(path)), append(inside, info))
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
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

// EstimateRows guesses how many rows or pixels some files give a model, from their sizes and the pictures' headers.
// It errs on the high side, and is +Inf for a pipe, which may never end.
func EstimateRows(files []string, schema nets.Schema) (rows float64) {
	const enough = 64 // files to look at, which then stand for the others
	if len(files) > enough {
		return EstimateRows(files[:enough], schema) * float64(len(files)) / enough
	}
	for _, path := range files {
		info, err := os.Stat(path)
		if err != nil || path == filename.Stdin || !info.Mode().IsRegular() {
			return math.Inf(1)
		}
		switch pixels := ImagePixels(path); {
		case pixels > 0 && schema.Pattern == nets.Image:
			rows++
		case pixels > 0:
			rows += float64(pixels)
		default: // even a compressed file takes about a byte for each value
			rows += float64(info.Size()) / float64(len(schema.Means))
		}
	}
	return rows
}
