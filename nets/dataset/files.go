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
	"github.com/vkann/vkann/nets/dataset/internal/frame"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// file is an input, and the class that its folder gives a whole picture.
type file struct {
	path, folder string
	stack        []string         // the files whose bands it has, from path on, or nil
	constants    []table.Constant // the columns that its folders give a part of a table
	frame        []frame.Column   // of a table in memory, whose path is only its name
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
			files = append(files, file{path: f.Path, folder: f.Class, constants: f.Constants})
		}
	}
	folder.CheckNamed(named, log)
	return files, nil
}

// Files lists the inputs, with folders replaced by their files in natural order. A stack goes by its first file.
func (r *Reader) Files() (paths []string) {
	for _, f := range r.inputs.files {
		paths = append(paths, f.path)
	}
	return paths
}

// Stack lists the files of the one input, if that is a stack of bands, and is otherwise nil.
func (r *Reader) Stack() []string { return slices.Clone(r.inputs.files[0].stack) }

// besideFiles lists what is read with the inputs.
func (r *Reader) besideFiles() []string {
	o := r.inputs.options
	paths := slices.Concat(r.Stack(), o.Masks, []string{o.LabelFile})
	if o.compensatesByFile() {
		paths = append(paths, o.Compensate)
	}
	for _, region := range o.regions() {
		paths = append(paths, region.Path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// Sources lists every file that reading will open, as far as those can be found, so that no output need replace one.
func (r *Reader) Sources() (paths []string) {
	for _, path := range append(r.Files(), r.besideFiles()...) {
		paths = append(paths, gdal.Sources(path)...)
	}
	return paths
}

// LoadGDAL loads GDAL at once if the files will need it, and leaves any failure for reading to report. Call it before
// a Vulkan device is opened: the driver brings the system's C++ library, which may be too old for a GDAL from conda.
func (r *Reader) LoadGDAL() {
	o, kinds := r.inputs.options, map[string]bool{}
	needed := r.Stack() != nil || o.hasRegions() || o.MaskField != "" || slices.ContainsFunc(o.Masks, gdal.MayHoldShapes)
	for _, path := range append(r.Files(), o.Masks...) {
		if kind := filepath.Ext(path); !kinds[kind] { // the first of each kind stands for the others
			kinds[kind] = true
			imagefile.ReadHeader(path) // which loads GDAL where it has a use for it
		}
		needed = needed || os.Getenv("VKANN_GDAL") != "" && !source.CanReread(path) // a pipe shows too late what it holds
	}
	if needed {
		_ = gdal.Load()
	}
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
