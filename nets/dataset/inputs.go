package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/fcsfile"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

// share is what one rank reads: the files [firstFile, endFile) and, of all their rows with absent ones counted, [firstRow, endRow).
type share struct {
	firstFile, endFile int
	firstRow, endRow   int
}

func (s share) cutsRows() bool { return s.firstRow > 0 || s.endRow < math.MaxInt }

// reading is the state that the readers of all the files share.
type reading struct {
	options   *Options
	request   columns.Request
	features  *columns.Features
	log       *checks.Log
	extractor *windowExtractor
	study     *study
	loading   bool // it serves Load
	holdsAll  bool // every row will be kept in memory
}

// inputs is the first step: it opens one file after another, and fetches their cells.
type inputs struct {
	reading
	files []file
	share
	open   *input // nil between files
	opened int    // of the share's files
	rows   int    // read or skipped, in all files
	pixels pixelTraits
	room   []float32 // for the next batch
}

// input is one open file. The function that opens its format sets read, and whichever of the later fields apply.
type input struct {
	reading
	file
	index  int    // among the inputs
	later  []file // the inputs after it
	alone  bool   // there are no others
	source *source.Source
	piped  bool
	rows   int // read or skipped

	// read fetches the next rows, with NaN for what is missing, or returns io.EOF.
	read func(context.Context, *batch.Batch) error
	// skip passes over up to most rows without reading them, and counts them.
	skip    func(most int) (int, error)
	closers []func()
	plan    *columns.Plan   // of a table
	events  *fcsfile.Table  // of an FCS file
	image   *imagefile.File // of a picture or a raster
	scene   bool            // as Options.LabelledOnly defines it
	pixels  pixelTraits
}

func newInputs(files []file, o *Options, f *columns.Features, log *checks.Log, loading bool) *inputs {
	classes := len(o.targetNames()) == 0
	// A whole picture's folder is its label only if the folders differ, or if the caller asks for the model's labels.
	if !classes || !o.ModelLabel && !slices.ContainsFunc(files, func(f file) bool { return f.folder != files[0].folder }) {
		for i := range files {
			files[i].folder = ""
		}
	}
	request := columns.Request{
		Label: o.Label, Targets: o.Targets, Ignore: o.Ignore, IDs: o.IDs, Categorical: o.Categorical, Columns: o.Columns, Allows: log.Allows,
		ModelLabel: o.ModelLabel && classes && o.LabelFile == "", ReadTargets: o.targetsAreColumns() && (o.Targets != nil || o.ModelLabel),
	}
	request.AllColumns, request.GroupBy = o.AllColumns, o.GroupBy
	if loading {
		request.Group = o.Group
	}
	return &inputs{reading: reading{o, request, f, log, new(windowExtractor), new(study), loading, loading && !o.streams()}, files: files, share: share{0, len(files), 0, math.MaxInt}}
}

// again starts on a share of the same files, with a copy of the features and a log of its own.
func (all *inputs) again(s share) *inputs {
	fresh := &inputs{reading: all.reading, files: all.files, share: s}
	fresh.features, fresh.log, fresh.extractor = all.features.Clone(), all.log.Empty(), new(windowExtractor)
	return fresh
}

// next fetches the next batch, and marks its rows that lie outside the share as absent.
func (all *inputs) next(ctx context.Context, b *batch.Batch) error {
	if err := all.takeFirstIDs(ctx); err != nil {
		return err
	}
	err := all.fetch(ctx, b)
	for i := 0; err == nil && all.cutsRows() && i < b.Rows; i++ {
		if b.First+i < all.firstRow || b.First+i >= all.endRow {
			b.MarkAbsent(i)
		}
	}
	return err
}

func (all *inputs) fetch(ctx context.Context, b *batch.Batch) error {
	if err := all.study.start(ctx, all.options); err != nil {
		return err
	}
	for all.open != nil || all.firstFile+all.opened < all.endFile {
		err := ctx.Err()
		if err != nil {
			return err
		}
		if all.open == nil {
			err = all.openNext(ctx)
		}
		in := all.open
		*b = batch.Batch{Path: in.path, File: all.firstFile + all.opened - 1, First: all.rows, Scene: in.scene, Piped: in.piped, Room: all.room}
		if err == nil {
			err = in.read(ctx, b)
		}
		b.Cols, b.Rows = all.features.Count, len(b.Values)/max(1, all.features.Count)
		switch {
		case errors.Is(err, io.EOF) && (in.rows > 0 || in.events != nil):
			all.closeFile()
			continue
		case errors.Is(err, io.EOF):
			err = errors.New("it has no rows of data")
		case err == nil && b.Rows > math.MaxInt-all.rows:
			err = fmt.Errorf("the input passes the limit of %d rows on a 32-bit target", math.MaxInt)
		}
		if err != nil && in.stack != nil {
			return fmt.Errorf("the stack that starts with %s: %w", in.path, err)
		} else if err != nil {
			return filename.Wrap(in.path, err)
		}
		b.Last, b.Progress = b.Progress >= 1, (float64(b.File)+b.Progress)/float64(len(all.files))
		if b.Width > 0 && b.Window.Empty() {
			b.Window = image.Rect(0, in.rows/b.Width, b.Width, (in.rows+b.Rows)/b.Width)
		}
		in.rows, all.rows = in.rows+b.Rows, all.rows+b.Rows
		return nil
	}
	return io.EOF
}

// openNext also skips what it can of the rows before the share.
func (all *inputs) openNext(ctx context.Context) error {
	i := all.firstFile + all.opened
	in := &input{reading: all.reading, file: all.files[i], index: i, later: all.files[i+1:], alone: len(all.files) == 1}
	in.request.Later, in.request.Note, in.piped = i > 0, in.note, in.frame == nil && !source.CanReread(in.path)
	all.open, all.opened = in, all.opened+1
	err := in.openFormat(ctx)
	if err == nil && in.skip != nil && all.rows < all.firstRow {
		in.rows, err = in.skip(all.firstRow - all.rows)
	}
	all.rows, all.pixels = all.rows+in.rows, all.pixels|in.pixels
	return err
}

func (in *input) note(finding message.Finding) { in.log.Add(in.path, finding) }

func (in *input) openFormat(ctx context.Context) (err error) {
	if in.stack != nil {
		return in.openStack()
	} else if in.frame != nil {
		return in.openTable()
	}
	in.source, err = source.Open(in.path, in.options.Stdin)
	if err != nil {
		return err
	}
	in.closers = append(in.closers, in.source.Close)
	switch o := in.options; {
	case in.source.Format != source.FCS && o.Ranks != nil && o.Sample > 0 && in.loading:
		return errors.New("ranks share all the rows, so they can take a sample only of FCS files")
	case imagefile.IsImage(in.path, in.source):
		return in.openImage()
	case o.choosesBands():
		return message.New("%s is for rasters and pictures, and this is a table or an array", message.Name("Options.Bands"))
	case o.hasRegions():
		return message.New("%s and %s are for rasters and pictures, and this is a table or an array", message.Name("Options.Exclude"), message.Name("Options.Within"))
	case o.Pattern == nets.Window && (o.Model == nil || in.source.Format == source.Array):
		return errors.New("window features come from a picture file or a raster, and this is not one")
	case in.source.Format == source.Array:
		return in.openArray()
	case in.source.Format == source.FCS:
		return in.openFCS(ctx)
	}
	return in.openTable()
}

// takeFirstIDs gives a rank that lacks the first file that file's identifiers, so that its results have the same columns.
func (all *inputs) takeFirstIDs(ctx context.Context) error {
	if all.firstFile == 0 || all.features.IDs != nil || len(all.options.IDs)+len(all.features.Schema.IDs) == 0 {
		return nil
	}
	first := all.again(share{0, 1, 0, math.MaxInt})
	defer first.close()
	err := first.fetch(ctx, new(batch.Batch))
	if err == nil {
		all.features.IDs = append([]string{}, cmp.Or(first.open.plan, &columns.Plan{}).IDs...)
	}
	return err
}

// noRows is a share that has every file and none of their rows. It is for counting rows, which a reader then skips where it can.
func (all *inputs) noRows() share { return share{0, len(all.files), math.MaxInt, math.MaxInt} }

// countRows reads all the files again.
func (all *inputs) countRows(ctx context.Context) (int, error) {
	if slices.ContainsFunc(all.files, func(f file) bool { return !source.CanReread(f.path) }) {
		return 0, errors.New("a pipe cannot be read twice")
	}
	counter := all.again(all.noRows())
	defer counter.close()
	err := untilEOF(func(b *batch.Batch) error { return counter.fetch(ctx, b) })
	return counter.rows, err
}

// untilEOF calls step until it fails. The end of the input is no error.
func untilEOF(step func(*batch.Batch) error) (err error) {
	for err == nil {
		err = step(new(batch.Batch))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (all *inputs) closeFile() {
	if all.open != nil {
		for _, closer := range slices.Backward(all.open.closers) {
			closer()
		}
	}
	all.open = nil
}

func (all *inputs) close() {
	all.closeFile()
	all.extractor.close()
}
