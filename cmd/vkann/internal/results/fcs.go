package results

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/cytometry"
	"github.com/vkann/vkann/nets/dataset"
)

// fcsSink writes each FCS file again, with its answers.
type fcsSink struct {
	*cytometry.Writer
	inputs []string
}

// WritesFCS reports whether the output is an FCS file, or a folder for some. A new name without an extension is then a folder's.
func (w *Writer) WritesFCS() bool {
	switch {
	case outputs.Extension(w.Output) == ".fcs":
		return true
	case w.Output == "" || w.Output == "-":
		return false
	}
	_, err := os.Lstat(w.Output)
	return (isFolder(w.Output) || err != nil && outputs.Extension(w.Output) == "") && dataset.IsFCS(w.inputs[0])
}

func (w *Writer) newFCSSink() (_ sink, err error) {
	paths := []string{w.Output}
	switch toFolder := outputs.Extension(w.Output) != ".fcs" || isFolder(w.Output); {
	case w.Scores || w.Density:
		return nil, errAddedColumns
	case w.MatchMap != "" || w.Redraw != "" || w.Sieve > 1:
		return nil, fmt.Errorf("%w: --match-map, --redraw and --sieve are for pictures", ErrWrongOutput)
	case toFolder:
		paths, err = cytometry.Paths(w.inputs, w.Output)
		for i := 0; err == nil && i < len(paths); i++ {
			err = os.MkdirAll(filepath.Dir(paths[i]), 0o777)
		}
	case len(w.inputs) > 1:
		return nil, fmt.Errorf("%w: with several FCS files, -o must be a folder", ErrWrongOutput)
	}
	for i := 0; err == nil && i < len(paths); i++ {
		err = w.Files.Claim(paths[i], outputs.FCS)
	}
	return fcsSink{inputs: w.inputs, Writer: cytometry.NewWriter(w.model, func(i int) (io.WriteCloser, error) {
		file, err := w.Files.Create(paths[i])
		return atomicfile.Finishing{Writer: file, Finish: file.Finish}, err
	})}, err
}

func (s fcsSink) write(part Part) error {
	return filename.Wrap(s.inputs[part.File], s.Write(part.Batch, part.Prediction))
}

func (s fcsSink) finish() error { return s.Close() }
