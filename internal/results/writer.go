package results

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/vkann/vkann/internal/input/source"
	"github.com/vkann/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/trained"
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
	Stdout   io.Writer
	Files    *outputs.Set
}

// Writer writes predictions in the form that suits the input, which the first part shows.
type Writer struct {
	Destination
	model   trained.Model
	inputs  []string
	pattern nets.Pattern
	sink    sink
}

type sink interface {
	write(Part) error
	// finish completes the files, commits them, and then prints what is left to print.
	finish() error
}

// NewWriter prepares to write the results for inputs.
func NewWriter(to Destination, model trained.Model, inputs []string) *Writer {
	return &Writer{Destination: to, model: model, inputs: inputs}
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
		return source.Named(w.inputs[part.File], errors.New("tables and pictures give different results: classify them in separate calls"))
	}
	return w.sink.write(part)
}

func (w *Writer) newSink() (sink, error) {
	switch {
	case w.Scores && (w.pattern == nets.Pixel || extension(w.Output) == ".npy"):
		return nil, fmt.Errorf("%w: --scores adds columns, and only CSV has them", ErrWrongOutput)
	case w.pattern == nets.Pixel:
		return w.newPictureSink()
	case w.MatchMap != "" || w.Redraw != "" || extension(w.Output) == ".png":
		return nil, fmt.Errorf("%w: a map needs a picture's pixels; rows go to .csv or .npy", ErrWrongOutput)
	case w.Output == "" || w.Output == "-":
		return w.newTableSink(w.Stdout), nil
	}
	if err := w.Files.Claim(w.Output); err != nil {
		return nil, err
	}
	file, err := w.Files.Create(w.Output)
	if err != nil {
		return nil, err
	}
	if extension(w.Output) == ".npy" {
		array, err := newArrayFile(file, 0)
		return arraySink{array, w.Files}, err
	}
	return w.newTableSink(file), nil
}

// Finish follows the last part.
func (w *Writer) Finish() error { return w.sink.finish() }
