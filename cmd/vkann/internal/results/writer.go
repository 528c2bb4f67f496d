package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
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
	// IDs names the identifiers that are expected, to know an earlier result by. The input decides which there are.
	IDs    []string
	Stdout io.Writer
	Files  *outputs.Set
	Warn   func(format string, args ...any)
}

// Writer writes predictions in the form that suits the input, which the first part shows.
type Writer struct {
	Destination
	model       nets.Predictor
	legend      models.Legend
	labelColumn bool                          // the winners have labels besides their own cells
	regroup     func(nets.Prediction) []int32 // gives a map's winners, if they are not the model's own
	inputs      []string
	targets     []string
	bounds      []targetBounds // of the values that went to float32, over all inputs
	ids         []string
	pattern     nets.Pattern
	sink        sink
	rasters     []*geotiff.Writer
	summary     bytes.Buffer // printed once the files are in place
	headerBytes int          // of the summary
}

type sink interface {
	write(Part) error
	// finish follows the last part.
	finish() error
}

// NewWriter prepares to write the results for inputs.
func NewWriter(to Destination, model nets.Predictor, inputs []string) *Writer {
	legend := models.Describe(model).Legend
	return &Writer{Destination: to, model: model, legend: legend, labelColumn: !legend.ByClass && len(model.Classes()) > 0, inputs: inputs, targets: model.Schema().Targets}
}

// Check finds, before any work, what is wrong with the outputs. A pipe or an array shows only
// later whether it holds pixels, so until then only the files that flags name can be checked.
func (w *Writer) Check() (err error) {
	if dataset.ImagePixels(w.inputs[0]) > 0 {
		w.pattern = nets.Pixel
		if w.model.Schema().Pattern == nets.Image {
			w.pattern = nets.Image
		}
		w.sink, err = w.newSink()
		w.headerBytes = w.summary.Len()
		return err
	}
	for i, path := range []string{w.Output, w.MatchMap, w.Redraw} {
		if path != "" && path != "-" && !isFolder(path) && (i == 0 || outputs.Extension(path) == ".png") {
			err = errors.Join(err, w.Files.Check(path, w.formatOf(path)))
		}
	}
	return err
}

// Write takes the next part.
func (w *Writer) Write(part Part) (err error) {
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
	return w.sink.write(part)
}

func (w *Writer) newSink() (sink, error) {
	switch {
	case (w.Scores || w.Density) && outputs.Extension(w.Output) == ".npy":
		return nil, errAddedColumns
	case w.pattern == nets.Pixel && w.targets != nil && (w.legend.Scoring == metrics.NoScore || outputs.Extension(w.Output) != ".png"):
		return w.newValuePictureSink()
	case w.pattern == nets.Pixel:
		if g := w.legend.Grouping; g != nil && g.Legend != nil {
			w.legend, w.regroup = *g.Legend, g.Of
		}
		return w.newPictureSink()
	case w.MatchMap != "" || w.Redraw != "" || outputs.Extension(w.Output) == ".png" || outputs.IsGeoTIFF(w.Output):
		return nil, fmt.Errorf("%w: a map needs a picture's pixels; rows go to .csv, .parquet or .npy", ErrWrongOutput)
	case w.Output == "" || w.Output == "-":
		return w.newTableSink(w.Stdout), nil
	}
	file, err := w.Files.Start(w.Output, w.formatOf(w.Output))
	if err != nil {
		return nil, err
	}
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
	if err := w.sink.finish(); err != nil {
		return err
	}
	return w.commit()
}

func (w *Writer) commit() error {
	if err := w.Files.Commit(); err != nil {
		return err
	}
	w.warnOfRounding()
	_, err := w.summary.WriteTo(w.Stdout)
	return err
}

// Close frees what a failure has left open.
func (w *Writer) Close() {
	for _, raster := range w.rasters {
		_ = raster.Close()
	}
}
