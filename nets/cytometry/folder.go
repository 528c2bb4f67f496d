package cytometry

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/models"
)

// Paths names each file's output in a folder, by its own name. If two have one name, as the wells of two plates do,
// all keep the folders in which they differ.
func Paths(files []string, folder string) (paths []string, _ error) {
	parts, most := make([][]string, len(files)), 0
	for i, file := range files {
		absolute, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		absolute = strings.TrimSuffix(absolute[len(filepath.VolumeName(absolute)):], ".gz")
		if !strings.EqualFold(filepath.Ext(absolute), ".fcs") {
			absolute += ".fcs"
		}
		parts[i] = strings.Split(absolute, string(filepath.Separator))
		most = max(most, len(parts[i]))
	}
	for kept := 1; ; kept++ {
		owners, clash := map[string]string{}, error(nil)
		paths = paths[:0]
		for i, own := range parts {
			path := filepath.Join(folder, filepath.Join(own[max(0, len(own)-kept):]...))
			if other, taken := owners[strings.ToLower(path)]; taken { // as on Windows and macOS
				clash = invalid.Errorf("%s and %s would be written under one name; rename one, or leave it out", other, files[i])
			}
			owners[strings.ToLower(path)], paths = files[i], append(paths, path)
		}
		if clash == nil {
			return paths, nil
		} else if kept >= most {
			return nil, clash
		}
	}
}

// Output says where [Classify] writes.
type Output struct {
	// Folder is made if it is not there.
	Folder string
	// Replace lets a file there be replaced, unless it is an input.
	Replace bool
}

// Classify runs a model over FCS files, as [dataset.Open] reads them with the options, and writes each again as a [Writer] does.
// It returns their paths. They appear together at the end, or not at all.
func Classify(ctx context.Context, device *nets.Device, m nets.Predictor, inputs []string, options dataset.Options, to Output) ([]string, dataset.Report, error) {
	options.Model, options.KeepEvents = new(m.Schema()), true
	reader, err := dataset.Open(inputs, options)
	if err != nil {
		return nil, dataset.Report{}, err
	}
	defer reader.Close()
	files := reader.Files()
	paths, err := Paths(files, to.Folder)
	if err == nil {
		err = to.check(paths, reader.Sources())
	}
	if err != nil {
		return nil, dataset.Report{}, err
	}
	var started []*atomicfile.File
	defer func() {
		for _, file := range started {
			file.Discard()
		}
	}()
	w := NewWriter(m, func(i int) (io.WriteCloser, error) {
		if err := os.MkdirAll(filepath.Dir(paths[i]), 0o777); err != nil {
			return nil, err
		}
		file, err := atomicfile.Create(paths[i])
		if err == nil {
			started = append(started, file)
		}
		return atomicfile.Finishing{Writer: file, Finish: file.Finish}, err
	})
	classifier, err := models.NewBulkClassifier(device, m, models.Extras{})
	if err != nil {
		return nil, dataset.Report{}, err
	}
	defer classifier.Close()
	err = reader.EachAnswer(ctx, classifier.Classify, func(batch dataset.Batch, p nets.Prediction) error {
		return filename.Wrap(files[batch.File], w.Write(batch, p))
	})
	if err == nil {
		err = w.Close()
	}
	if err == nil {
		err = atomicfile.Commit(started...)
	}
	if err != nil {
		return nil, dataset.Report{}, err
	}
	return paths, reader.Report(), nil
}

func (to Output) check(paths, inputs []string) error {
	var read []fs.FileInfo
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil {
			read = append(read, info)
		}
	}
	for _, path := range paths {
		switch old, err := os.Stat(path); {
		case err != nil: // there is nothing to lose, and writing reports any other cause
		case slices.ContainsFunc(read, func(input fs.FileInfo) bool { return os.SameFile(old, input) }):
			return invalid.Errorf("%s is an input, and an output never replaces one: choose another folder", path)
		case !to.Replace:
			return message.New("%w; %s replaces it", fmt.Errorf("%s: %w", path, fs.ErrExist), message.Set("Output.Replace", "true"))
		}
	}
	return nil
}
