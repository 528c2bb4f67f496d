package results

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/geotiff"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// ErrWrongOutput means that a flag names an output that this input cannot give.
var ErrWrongOutput = errors.New("wrong output")

var errAddedColumns = fmt.Errorf("%w: --scores and --density add columns or bands, and only CSV, Parquet and GeoTIFF have them", ErrWrongOutput)

// Destination says where `classify` writes.
type Destination struct {
	Output   string // empty for the default
	MatchMap string
	Redraw   string
	Scores   bool
	Density  bool
	Sieve    int
	// Stack has the files of the one input, if they are its bands.
	Stack  []string
	Stdout io.Writer
	Files  *outputs.Set
}

// Writer writes predictions in the form that suits the input, which the first part shows.
type Writer struct {
	Destination
	model        nets.Predictor
	legend       models.Legend
	labelColumn  bool                          // the winners have labels besides their own cells
	regroup      func(nets.Prediction) []int32 // gives a class map's winners; nil for other results
	inputs       []string
	targets      []string
	needsFloat64 func() bool // for the targets, in an array or a raster
	ids          []string
	pattern      nets.Pattern
	sink         sink
	rasters      []*geotiff.Writer
	sieve        *classmap.Sieve // or nil
	summary      summary         // printed once the files are in place

	rowFile *outputs.File // nil for pictures and for standard output
	mu      sync.Mutex    // lets Seal come between two parts
	sealed  bool
	sealErr error
}

type sink interface {
	write(Part) error
	// finish follows the last part.
	finish() error
}

// NewWriter prepares to write the results for inputs.
func NewWriter(to Destination, model nets.Predictor, inputs []string) *Writer {
	description := models.Describe(model)
	return &Writer{
		Destination: to, model: model, legend: description.Legend, inputs: inputs, targets: model.Schema().Targets,
		labelColumn: !description.Legend.ByClass && len(model.Classes()) > 0, needsFloat64: sync.OnceValue(description.NeedsFloat64),
	}
}

// Check finds, before any work, what is wrong with the outputs. A pipe or an array shows only
// later whether it holds pixels, so until then only the files that flags name can be checked.
func (w *Writer) Check() (err error) {
	if w.WritesFCS() {
		w.sink, err = w.newFCSSink()
		return err
	}
	if w.Stack != nil || dataset.ImagePixels(w.inputs[0]) > 0 {
		w.pattern = nets.Pixel
		if w.model.Schema().Pattern == nets.Image {
			w.pattern = nets.Image
		}
		w.sink, err = w.newSink()
		return err
	}
	for i, path := range []string{w.Output, w.MatchMap, w.Redraw} {
		if path != "" && path != "-" && !isFolder(path) && (i == 0 || outputs.Extension(path) == ".png") {
			err = errors.Join(err, w.Files.Check(path, formatOf(path)))
		}
	}
	return err
}

// Write takes the next part.
func (w *Writer) Write(part Part) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sealed {
		return errors.New("the results are finished")
	}
	if w.sink == nil {
		w.pattern, w.ids = part.Pattern, idNames(part.IDs)
		if w.sink, err = w.newSink(); err != nil {
			return err
		}
	}
	if part.Pattern != w.pattern {
		return filename.Wrap(w.inputs[part.File], errors.New("tables and pictures give different results: classify them in separate calls"))
	}
	if w.regroup != nil {
		part.Winners = w.regroup(part.Prediction)
	} else if w.legend.Grouping != nil {
		part.groups = w.legend.Grouping.Of(part.Prediction)
	}
	if err := w.sink.write(part); err != nil {
		return err
	}
	if w.rowFile != nil && part.Rows+len(part.Absent) > 0 {
		w.rowFile.AllowPartial(w.Seal)
	}
	return nil
}

// Seal completes a file of rows with those that have come. It may be repeated, and called while another goroutine writes.
func (w *Writer) Seal() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.sealed && w.rowFile != nil {
		w.sealed, w.sealErr = true, w.sink.finish()
	}
	return w.sealErr
}

func (w *Writer) newSink() (sink, error) {
	switch {
	case (w.Scores || w.Density) && outputs.Extension(w.Output) == ".npy":
		return nil, errAddedColumns
	case w.Sieve > 1 && w.pattern != nets.Pixel:
		return nil, fmt.Errorf("%w: --sieve is for a class map, and these rows are not a picture's pixels", ErrWrongOutput)
	case w.Sieve > 1 && (w.Scores || w.Density || w.targets != nil):
		return nil, fmt.Errorf("%w: --sieve changes a pixel's class and not its numbers; write those in a call of their own", ErrWrongOutput)
	case w.pattern == nets.Pixel && w.targets != nil && (w.legend.Scoring == metrics.NoScore || outputs.Extension(w.Output) != ".png"):
		return w.newValuePictureSink()
	case w.pattern == nets.Pixel:
		if w.legend.MakesMap() {
			w.legend, w.regroup = w.legend.OfMap()
		}
		return w.newPictureSink()
	case w.MatchMap != "" || w.Redraw != "" || outputs.Extension(w.Output) == ".png" || outputs.IsGeoTIFF(w.Output):
		return nil, fmt.Errorf("%w: a map needs a picture's pixels; rows go to .csv, .parquet or .npy", ErrWrongOutput)
	case w.Output == "" || w.Output == "-":
		return w.newTableSink(w.Stdout), nil
	}
	file, err := w.Files.Start(w.Output, formatOf(w.Output))
	if err != nil {
		return nil, err
	}
	w.rowFile = file
	if outputs.Extension(w.Output) == ".npy" {
		return w.newArrayFile(file, 0)
	}
	if outputs.Extension(w.Output) == ".parquet" {
		return w.newParquetSink(file), nil
	}
	return w.newTableSink(file), nil
}

// Finish follows the last part, and puts the files in place.
func (w *Writer) Finish() error {
	finish := w.sink.finish
	if w.rowFile != nil {
		finish = w.Seal
	}
	if err := finish(); err != nil {
		return err
	}
	return w.commit()
}

func (w *Writer) commit() error {
	if err := w.Files.Commit(); err != nil {
		return err
	}
	return w.summary.print(w.Stdout)
}

// Close frees what a failure has left open.
func (w *Writer) Close() {
	for _, raster := range w.rasters {
		_ = raster.Close()
	}
	if w.sieve != nil {
		_ = w.sieve.Close()
	}
}
