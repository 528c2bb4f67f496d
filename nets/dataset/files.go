package dataset

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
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

func listFiles(paths []string) (files []file, err error) {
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
