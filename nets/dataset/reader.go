package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/gaps"
	"github.com/vkann/vkann/nets/dataset/internal/labels"
	"github.com/vkann/vkann/nets/dataset/internal/masks"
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
	// Columns and GroupBy have an entry for each row that has data, if Options.AllColumns and Options.GroupBy ask for them.
	Columns []Column
	GroupBy nets.IDColumn

	// Events has every row of the run, absent ones included, if it is of an FCS file and Options.KeepEvents asks for that.
	Events *Events

	// File is the input's index in [Reader.Files].
	File int
	// Pattern says what the input's rows are; windows count as pixels, and a stack of pictures in an array counts as a table.
	Pattern nets.Pattern
	// Width and Height are the picture's size, if the rows are its pixels.
	Width, Height int
	// Window is the part of the picture that the run covers, row after row. Place is nil unless the file has one.
	Window image.Rectangle
	Place  *Place
	// Scene is as Options.LabelledOnly defines it.
	Scene bool
	// Progress is roughly the share of all input that has been read.
	Progress float64
}

// EachPresent calls use for each row that has data, with its place among all the rows of the run and its index in the matrix.
func (b Batch) EachPresent(use func(place, row int)) {
	for place, row := 0, 0; row < b.Rows; place++ {
		if b.Absent == nil || !b.Absent[place] {
			use(place, row)
			row++
		}
	}
}

// Reader streams inputs, one after another. Those after the first must have the same features.
type Reader struct {
	// These are the steps, in the order in which a batch passes them. Labels and masks are nil if they have no use.
	inputs   *inputs
	features *columns.Features
	labels   *labels.File
	masks    *masks.Masks
	review   *review
	gaps     gaps.Resolver

	log     *checks.Log
	partial bool // it reads one rank's share, so its masks are checked only when all the ranks have added up their counts
	// stopping means that the rows before a stop have been given, and live that no more are to be waited for.
	stopping, live bool
	hasRows        bool // some have had data
	err            error
}

// Open prepares to read files, and the pictures, FCS files or tables in folders. The path "-" is standard input.
func Open(paths []string, options Options) (*Reader, error) {
	r, err := newReader(paths, options, false)
	if err != nil || options.Ranks == nil {
		return r, err
	}
	if options.Model == nil || !options.targetsAreColumns() {
		return nil, errors.New("a stream's files are dealt out among ranks only for a model, and without a file of labels or a mask")
	}
	if slices.Contains(paths, filename.Stdin) {
		return nil, filename.Wrap(filename.Stdin, errSharedPipe)
	}
	r.inputs.firstFile, r.inputs.endFile = ranks.DealFiles(r.Files(), options.Ranks.Rank(), options.Ranks.Size())
	return r, nil
}

// newReader checks the options and lists the files. With loading, the reader serves Load, and so may learn categories.
func newReader(paths []string, o Options, loading bool) (*Reader, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	log := &checks.Log{Allow: o.Allow}
	files, err := listFiles(paths, o.Except, log)
	if err == nil {
		files, err = stackFiles(files, o)
	}
	if err == nil && loading {
		err = checkBandFiles(files, o, log)
	}
	switch {
	case err != nil:
		return nil, err
	case o.LabelFile == filename.Stdin && slices.Contains(paths, filename.Stdin):
		return nil, errors.New("standard input cannot hold both the data and the labels")
	case len(o.Masks) > 1 && len(o.Masks) != len(files):
		return nil, fmt.Errorf("there are %d masks for %d pictures: give one for each, in the same order, or one for all", len(o.Masks), len(files))
	}
	return readerOf(files, o, log, loading), nil
}

// readerOf takes checked options.
func readerOf(files []file, o Options, log *checks.Log, loading bool) *Reader {
	f := columns.New(filename.Display(files[0].path), loading)
	if o.Model != nil {
		f, o.Pattern = columns.OfModel(*o.Model), o.Model.Pattern
	}
	o = o.complete(f.Schema)
	log.AllowMissing = o.Missing != Refuse
	return assemble(newInputs(files, &o, f, log, loading))
}

// assemble gives each of the later steps its part of the options.
func assemble(in *inputs) *Reader {
	o, schema := in.options, in.features.Schema
	r := &Reader{inputs: in, features: in.features, log: in.log, review: newReview(o, in.features, in.log, in.loading)}
	r.gaps = gaps.Resolver{Skip: o.Missing == Skip, Keep: o.Missing == Keep, Fill: o.Missing == Mean, KeepUnlabelled: len(o.Masks) > 0}
	if o.Missing == Mean && o.Model != nil {
		r.gaps.Means = &gaps.Means{Values: schema.Means, Remainders: schema.Precise}
	}
	if o.LabelFile != "" {
		r.labels = &labels.File{
			Path: o.LabelFile, Stdin: o.Stdin, Targets: o.targetNames(), Selection: o.cellRules(), Encoding: o.Encoding, Decimal: o.Decimal, CountRows: in.countRows,
			WholeLines: o.Model != nil && o.Model.Least == nil || in.log.Allows("one-hot-labels"), // a model without bounds was trained before one-hot text was read
		}
	}
	if len(o.Masks) > 0 {
		r.masks = &masks.Masks{
			Paths: o.Masks, Inputs: len(in.files), Field: o.MaskField, Stdin: o.Stdin, Targets: o.targetNames(),
			Classes: labelset.Sort(schema.Classes, slices.Collect(maps.Keys(schema.Areas))), LabelledOnly: o.LabelledOnly, NoData: o.NoData, Unlabelled: o.Unlabelled, Grouped: in.loading, Tally: masks.NewTally(),
		}
	}
	return r
}

// again returns a reader of a share of the same inputs. It starts with what r has learned of the columns, as a later input would.
func (r *Reader) again(s share) *Reader {
	fresh := assemble(r.inputs.again(s))
	fresh.partial = true
	if r.labels != nil {
		fresh.labels.HasHeader = r.labels.HasHeader
	}
	return fresh
}

// Report covers the batches so far. Its findings are complete once Next has returned io.EOF.
func (r *Reader) Report() Report {
	report := Report{SkippedRows: r.gaps.SkippedRows, FilledValues: r.gaps.FilledValues, Findings: r.log.Findings}
	for _, finding := range report.Findings {
		report.Notes = append(report.Notes, finding.Message.Error())
	}
	if r.masks != nil {
		report.Labelled, report.LeftOut = r.masks.Labelled, (*LeftOut)(r.masks.LeftOut())
	}
	return report
}

// Next returns the next batch, or io.EOF. After an error it returns that error again. Of a pipe, which
// cannot be read again, it first gives the good rows before a bad one.
func (r *Reader) Next(ctx context.Context) (Batch, error) {
	if r.err == nil && r.gaps.Fill && r.gaps.Means == nil {
		r.err = errors.New("a stream can fill missing values only with a model's means")
	}
	var b batch.Batch
	if r.err == nil {
		r.err = r.nextUnlessStopped(ctx, &b)
	}
	if r.err != nil {
		return Batch{}, r.err
	}
	all, groupBy := presentColumns(&b)
	if !r.inputs.options.KeepEvents {
		b.Events = nil
	}
	return Batch{
		Columns: all, GroupBy: groupBy, Events: (*Events)(b.Events),
		Matrix: r.features.Coded(b.Matrix).Expanded(), Labels: b.Labels, Targets: b.Targets, IDs: b.IDs, Absent: b.Absent,
		File: b.File, Pattern: b.Pattern, Width: b.Width, Height: b.Height, Window: b.Window, Place: (*Place)(b.Place), Scene: b.Scene, Progress: b.Progress,
	}, nil
}

// EachAnswer reads to the end, and passes each batch to use with what classify answers for its rows, if it has any.
func (r *Reader) EachAnswer(ctx context.Context, classify func(context.Context, nets.Matrix) (nets.Prediction, error), use func(Batch, nets.Prediction) error) error {
	for {
		var p nets.Prediction
		b, err := r.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && b.Rows > 0 {
			p, err = classify(ctx, b.Matrix)
		}
		if err == nil {
			err = use(b, p)
		}
		if err != nil {
			return err
		}
	}
}

// nextUnlessStopped turns a stop into a refusal, after it has looked on for more findings.
func (r *Reader) nextUnlessStopped(ctx context.Context, b *batch.Batch) (err error) {
	if !r.stopping {
		err = r.next(ctx, b)
		r.stopping, r.live = r.review.hasStopped(), b.Live
		if err == nil && (!r.stopping && b.Err == nil || b.Piped && b.Rows+len(b.Absent) > 0) {
			return nil
		}
	}
	for err == nil && !r.live {
		err = r.next(ctx, new(batch.Batch))
	}
	if err == nil || errors.Is(err, io.EOF) {
		r.review.report(r.inputs.files[0].path, false, nil)
		return cmp.Or(r.log.Refusal(), io.EOF)
	}
	return r.fail(err)
}

// fail adds to an error that ends the reading the stops that were found before it.
func (r *Reader) fail(err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errPastBound) {
		return err
	}
	r.review.report(r.inputs.files[0].path, false, nil)
	if !r.log.Stopped() {
		return err
	} else if errors.Is(err, columns.ErrStopped) {
		return r.log.Refusal()
	}
	return errors.Join(err, r.log.Refusal())
}

// next takes one batch through every step except the expansion of its categories, which Load must put off until it has seen them all.
func (r *Reader) next(ctx context.Context, b *batch.Batch) error {
	if r.inputs.rows >= r.inputs.endRow || r.review.hasSeenEnough() { // the rank that reads the last rows checks the files' ends
		r.review.endFile(true)
		return io.EOF
	}
	err := r.inputs.next(ctx, b)
	if errors.Is(err, io.EOF) {
		return cmp.Or(r.end(), io.EOF)
	} else if err != nil {
		return err
	}
	plan := r.inputs.open.plan
	labelAt := func(int) batch.Fault { return batch.Fault{Column: plan.LabelColumn()} }
	err = cmp.Or(r.features.Decode(b, plan), filename.Wrap(b.Path, r.review.domains.Resolve()))
	if err == nil && r.labels != nil {
		labelAt = func(row int) batch.Fault { return r.labels.Fault(b, row) }
		err = filename.Wrap(r.labels.Path, r.labels.Attach(ctx, b, r.log))
	}
	if err == nil && r.masks != nil {
		err = r.masks.Attach(b, r.log)
	}
	if err != nil {
		return err
	}
	if good := r.review.add(b, &r.gaps, labelAt); good < b.Rows && !r.inputs.loading {
		if b.Width > 0 { // a part of a picture is of no use
			good = 0
		}
		b.Truncate(good)
	}
	if r.inputs.options.AllColumns && !r.inputs.loading {
		if err := r.addColumns(b, plan); err != nil {
			return filename.Wrap(b.Path, err)
		}
	}
	r.gaps.Resolve(b)
	r.hasRows = r.hasRows || b.Rows > 0
	return nil
}

// end runs the checks that need all the rows.
func (r *Reader) end() (err error) {
	r.review.endFile(true)
	if in := r.inputs; in.options.hasRegions() && !in.loading && !r.hasRows && in.rows > 0 {
		r.log.Note("nothing-left", in.files[in.firstFile].path, "no pixel with data is left after %s and %s; check which values of their rasters count", message.Name("Options.Exclude"), message.Name("Options.Within"))
	}
	if r.labels != nil {
		err = filename.Wrap(r.labels.Path, r.labels.End(r.log))
	}
	if r.masks != nil && !r.partial {
		err = r.masks.End(r.log)
	}
	return err
}

// Close closes the files. It must not run at the same time as Next. The files are only read, so its error is nil.
func (r *Reader) Close() error {
	r.inputs.close()
	if r.labels != nil {
		r.labels.Close()
	}
	if r.masks != nil {
		r.masks.Close()
	}
	r.err = errors.New("the reader is closed")
	return nil
}
