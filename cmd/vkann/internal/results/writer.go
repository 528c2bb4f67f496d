package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
)

// ErrWrongOutput means that a flag names an output that this input cannot give.
var ErrWrongOutput = errors.New("wrong output")

// Destination says where `classify` writes.
type Destination struct {
	Output   string // empty for the default
	MatchMap string
	Redraw   string
	Scores   bool
	Density  bool
	Stdout   io.Writer
	Files    *outputs.Set
}

// Writer writes predictions in the form that suits the input, which the first part shows.
type Writer struct {
	Destination
	model       trained.Model
	legend      trained.Legend
	labelColumn bool // the winners have labels besides their own cells
	inputs      []string
	pattern     nets.Pattern
	sink        sink
	summary     bytes.Buffer // printed once the files are in place
}

type sink interface {
	write(Part) error
	// finish follows the last part.
	finish() error
}

// NewWriter prepares to write the results for inputs.
func NewWriter(to Destination, model trained.Model, inputs []string) *Writer {
	legend := model.Legend()
	return &Writer{Destination: to, model: model, legend: legend, labelColumn: !legend.ByClass && len(model.Classes()) > 0, inputs: inputs}
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Write takes the next part.
func (w *Writer) Write(part Part) (err error) {
	if w.sink == nil {
		w.pattern = part.Pattern
		if w.sink, err = w.newSink(); err != nil {
			return err
		}
	}
	if part.Pattern != w.pattern {
		return filename.Wrap(w.inputs[part.File], errors.New("tables and pictures give different results: classify them in separate calls"))
	}
	return w.sink.write(part)
}

func (w *Writer) newSink() (sink, error) {
	switch {
	case (w.Scores || w.Density) && (w.pattern == nets.Pixel || extension(w.Output) == ".npy"):
		return nil, fmt.Errorf("%w: --scores and --density add columns, and only CSV has them", ErrWrongOutput)
	case w.pattern == nets.Pixel:
		return w.newPictureSink()
	case w.MatchMap != "" || w.Redraw != "" || extension(w.Output) == ".png":
		return nil, fmt.Errorf("%w: a map needs a picture's pixels; rows go to .csv or .npy", ErrWrongOutput)
	case w.Output == "" || w.Output == "-":
		return w.newTableSink(w.Stdout), nil
	}
	file, err := w.Files.Start(w.Output)
	if err != nil {
		return nil, err
	}
	if extension(w.Output) == ".npy" {
		return w.newArrayFile(file, 0)
	}
	return w.newTableSink(file), nil
}

// Finish follows the last part, and puts the files in place.
func (w *Writer) Finish() error {
	if err := w.sink.finish(); err != nil {
		return err
	}
	if err := w.Files.Commit(); err != nil {
		return err
	}
	_, err := w.summary.WriteTo(w.Stdout)
	return err
}
