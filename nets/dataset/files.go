package dataset

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/folder"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// file is an input, and the class that its folder gives a whole picture.
type file struct {
	path, folder string
	constants    []table.Constant // the columns that its folders give a part of a table
}

func listFiles(paths, except []string, log *checks.Log) (files []file, err error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no input")
	}
	var named []string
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
			files, named = append(files, file{path: path, folder: folder.Name(filepath.Dir(path))}), append(named, path)
			continue
		}
		found, err := folder.List(path, except, log)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			files = append(files, file{f.Path, f.Class, f.Constants})
		}
	}
	folder.CheckNamed(named, log)
	return files, nil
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
