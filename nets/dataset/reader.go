package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
)

// Batch is a run of one input's rows. The caller may keep it.
type Batch struct {
	// Matrix holds the rows that have data, and Labels their labels or nil.
	nets.Matrix
	Labels []string
	// Targets has a column for each target that was read, as [nets.Data] does.
	Targets [][]float64
	// IDs has the identifiers of every row of the run, absent ones included. All batches have the same columns.
	IDs []nets.IDColumn
	// Absent has an entry for every row of the run, true for a skipped row or a
	// transparent pixel. It is nil if all have data.
	Absent []bool

	// File is the input's index in [Reader.Files].
	File int
	// Pattern says what the input's rows are; windows count as pixels, and a stack of pictures in an array counts as a table.
	Pattern nets.Pattern
	// Width and Height are the picture's size, if the rows are its pixels.
	Width, Height int
	// Window is the part of the picture that the run covers, row after row. Place is nil unless the file has one.
	Window image.Rectangle
	Place  *Place
	// Progress is roughly the share of all input that has been read.
	Progress float64

	place func(row int) string // names a row of the run; nil for a picture
	text  textCells
}

// input is one open file. Its batches hold every row, with NaN for what is missing.
type input interface {
	next(ctx context.Context) (Batch, error)
	close()
}

// Reader streams inputs, one after another. Those after the first must have the same features.
type Reader struct {
	options     Options
	files       []file
	opened      int
	source      *source.Source
	input       input
	rows        int // read from the open input
	total       int // read from all
	labels      *labelFile
	mask        mask
	extractor   *imaging.Extractor // once window features are needed
	err         error
	share       *share // nil if it reads everything, once
	labelHeader *bool  // whether the label file has one, once that is known

	schema        nets.Schema // with one feature for each column, until it is expanded
	features      int         // 0 until the model or the first input sets the schema
	precise       []int       // the features whose remainders are read
	preciseChosen bool
	loading       bool // all rows will be kept, and Load fills in what is missing
	foreseen      bool // the size of all rows has been judged
	folderLabels  bool // whole pictures take their folder's name
	sawPicture    bool
	image         *imagefile.File // the open input, if it is a picture or a raster
	scene         bool            // as Options.LabelledOnly defines it
	wideValues    bool            // a picture or a raster has more than 8 bits
	bounds        *boundsCheck    // nil without a model that has its bounds
	report        Report

	coders  map[int]*coder // by feature
	sources []nets.Source  // nil without categories, and in training until all is read
	shares  []float32      // of each category in training, by expanded feature
	ids     []string       // the first input's
}

// Open prepares to read files, and the pictures in folders. The path "-" is standard input.
func Open(paths []string, options Options) (*Reader, error) {
	r, err := newReader(paths, options)
	if err != nil || options.Ranks == nil {
		return r, err
	}
	if options.Model == nil || options.LabelFile != "" || len(options.Masks) > 0 {
		return nil, errors.New("a stream's files are dealt out among ranks only for a model, and without a file of labels or a mask")
	}
	if slices.Contains(paths, filename.Stdin) {
		return nil, filename.Wrap(filename.Stdin, errSharedPipe)
	}
	r.share = &share{endRow: math.MaxInt}
	r.share.firstFile, r.share.endFile = ranks.DealFiles(r.Files(), options.Ranks.Rank(), options.Ranks.Size())
	r.opened = r.share.firstFile
	return r, nil
}

func newReader(paths []string, options Options) (*Reader, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if options.Stdin == nil {
		options.Stdin = os.Stdin
	}
	r := &Reader{options: options, coders: map[int]*coder{}}
	if options.Model != nil {
		r.collapse(model.CloneSchema(*options.Model))
		r.options.Pattern, r.precise = r.schema.Pattern, slices.Sorted(maps.Keys(r.schema.Precise))
		r.bounds = newBoundsCheck(r.schema)
	}
	r.options.NoData, r.preciseChosen = missing.Union(r.schema.NoData, options.NoData), options.Model != nil
	var err error
	if r.files, err = listFiles(paths); err != nil {
		return nil, err
	}
	r.folderLabels = options.ModelLabel || slices.ContainsFunc(r.files, func(f file) bool { return f.folder != r.files[0].folder })
	r.folderLabels = r.folderLabels && !r.isRegression()
	if options.LabelFile == filename.Stdin && slices.Contains(paths, filename.Stdin) {
		return nil, errors.New("standard input cannot hold both the data and the labels")
	}
	if err := r.checkMaskCount(); err != nil {
		return nil, err
	}
	return r, nil
}

// Files lists the inputs, with folders replaced by their pictures in natural order.
func (r *Reader) Files() []string {
	paths := make([]string, len(r.files))
	for i, f := range r.files {
		paths[i] = f.path
	}
	return paths
}

// Report covers the batches so far. Its notes are complete once Next has returned io.EOF.
func (r *Reader) Report() Report { return r.report }

// Next returns the next batch, or io.EOF. After an error it returns that error again.
func (r *Reader) Next(ctx context.Context) (batch Batch, err error) {
	if r.err == nil {
		batch, r.err = r.next(ctx)
	}
	if r.err == nil && !r.loading {
		batch.Matrix = r.expand(batch.Matrix)
	}
	return batch, r.err
}

func (r *Reader) next(ctx context.Context) (Batch, error) {
	if r.options.Missing == Mean && r.options.Model == nil && !r.loading {
		return Batch{}, errors.New("a stream can fill missing values only with a model's means")
	}
	if r.share != nil && r.total >= r.share.endRow {
		r.noteUnseen()
		return Batch{}, io.EOF
	}
	if err := r.takeFirstIDs(ctx); err != nil {
		return Batch{}, err
	}
	batch, err := r.nextRaw(ctx)
	if err == nil {
		r.leaveOutOthers(&batch)
		r.alignIDs(&batch)
		err = cmp.Or(r.parseTargets(&batch), r.encode(&batch))
	} else if errors.Is(err, io.EOF) {
		r.noteUnseen()
	}
	if r.options.LabelFile != "" && (err == nil || errors.Is(err, io.EOF)) {
		if labelErr := r.attachLabels(ctx, &batch); labelErr != nil {
			return Batch{}, filename.Wrap(r.options.LabelFile, labelErr)
		}
	}
	if err == nil && len(r.options.Masks) > 0 {
		err = r.paint(&batch)
	}
	if errors.Is(err, io.EOF) && len(r.options.Masks) > 0 && r.share == nil {
		err = cmp.Or(r.endMasks(), err)
	}
	if errors.Is(err, io.EOF) && r.bounds != nil {
		r.noteBounds()
	}
	if err != nil {
		return Batch{}, err
	}
	if r.bounds != nil {
		r.bounds.add(&batch, r.path())
	}
	r.resolveGaps(&batch)
	return batch, nil
}

func (r *Reader) nextRaw(ctx context.Context) (Batch, error) {
	for r.input != nil || r.opened < len(r.files) && (r.share == nil || r.opened < r.share.endFile) {
		if err := ctx.Err(); err != nil {
			return Batch{}, err
		}
		if r.input == nil {
			r.opened, r.rows = r.opened+1, 0
			if err := r.open(r.files[r.opened-1]); err != nil {
				return Batch{}, filename.Wrap(r.path(), err)
			}
		}
		batch, err := r.input.next(ctx)
		switch {
		case errors.Is(err, io.EOF) && r.rows > 0:
			r.closeInput()
			continue
		case errors.Is(err, io.EOF):
			err = errors.New("it has no rows of data")
		}
		if err != nil {
			return Batch{}, filename.Wrap(r.path(), err)
		}
		batch.Cols, batch.Rows, batch.File = r.features, len(batch.Values)/r.features, r.opened-1
		batch.Progress = (float64(batch.File) + batch.Progress) / float64(len(r.files))
		if batch.Width > 0 && batch.Window.Empty() {
			batch.Window = image.Rect(0, r.rows/batch.Width, batch.Width, (r.rows+batch.Rows)/batch.Width)
		}
		if batch.Rows > math.MaxInt-r.total {
			return Batch{}, filename.Wrap(r.path(), fmt.Errorf("the input passes the limit of %d rows on a 32-bit target", math.MaxInt))
		}
		r.rows, r.total = r.rows+batch.Rows, r.total+batch.Rows
		return batch, nil
	}
	return Batch{}, io.EOF
}

func (r *Reader) open(f file) (err error) {
	if r.source, err = source.Open(f.path, r.options.Stdin); err != nil {
		return err
	}
	if imagefile.IsImage(f.path, r.source) {
		r.input, err = r.openImage(f)
		return err
	}
	if r.options.AllBands || r.options.Bands != nil {
		return errors.New("--bands is for rasters and pictures, and this is a table or an array")
	}
	if r.options.Pattern == nets.Window && (r.options.Model == nil || r.source.Format == source.Array) {
		return errWindowsNeedAPicture
	}
	switch r.source.Format {
	case source.Array:
		r.input, err = r.openArray()
	default:
		r.input, err = r.openTable()
	}
	return err
}

// adopt takes the first input's schema, unless there is one already.
func (r *Reader) adopt(schema nets.Schema, features int) {
	if r.features == 0 {
		r.schema, r.features = schema, features
	}
}

// owner is who set the features that an input must have.
func (r *Reader) owner() string {
	if r.options.Model != nil {
		return "the model"
	}
	return filename.Display(r.files[0].path)
}

// path is the open input's.
func (r *Reader) path() string { return r.files[r.opened-1].path }

func (r *Reader) note(format string, args ...any) { r.noteOn(r.path(), format, args...) }

func (r *Reader) noteOn(path, format string, args ...any) {
	r.report.addFinding(Finding{File: path, Outcome: message.Warn, Message: message.New("%s: %v", filename.Display(path), message.New(format, args...))})
}

func (report *Report) addFinding(f Finding) {
	report.Findings, report.Notes = append(report.Findings, f), append(report.Notes, f.Message.Error())
}

func (r *Reader) closeInput() {
	if r.input != nil {
		r.input.close()
	}
	if r.image != nil {
		r.image.Close()
		r.image = nil
	}
	if r.source != nil {
		r.source.Close()
	}
	r.input, r.source = nil, nil
}

// Close closes the files. It must not run at the same time as Next.
func (r *Reader) Close() {
	r.closeInput()
	r.closeMask()
	if r.labels != nil {
		r.labels.close()
	}
	if r.extractor != nil {
		r.extractor.Close()
	}
	r.err = errors.New("the reader is closed")
}
