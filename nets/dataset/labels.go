package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/vkann/vkann/nets/dataset/internal/array"
	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// labelFile streams the labels that Options.LabelFile holds.
type labelFile struct {
	next   func() (string, error)
	close  func()
	lines  *delimited.Lines // of a text file
	used   int
	shape  []int  // of an array
	oneHot string // what of a column is the class, if the labels are one-hot
	order  []int  // of the targets among a line's cells, if a header gave another
}

// openLabelFile takes the first batch, whose shape helps to tell the labels'.
func (r *Reader) openLabelFile(first Batch) (*labelFile, error) {
	s, err := source.Open(r.options.LabelFile, r.options.Stdin)
	if err != nil {
		return nil, err
	}
	f := &labelFile{close: s.Close}
	switch s.Format {
	case source.Text:
		f.lines, err = delimited.OpenLines(s.Reader)
		f.lines.AllowMissing, f.next = r.options.Missing != Refuse, f.lines.Next
		// A model without bounds is from a release that took a line such as 0,1,0 for a class's name.
		if err == nil && !r.isRegression() && (r.options.Model == nil || r.schema.Least != nil) {
			f.findOneHotLines()
		}
	case source.Array:
		err = f.fromArray(s, first, !r.isRegression())
	case source.Parquet, source.Workbook:
		err = errors.New("it is a table of its own: want .npy, IDX or a label on each line, or --label for a column of the input")
	default:
		err = errors.New("it is a picture: want .npy, IDX or a label on each line")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return f, nil
}

func (f *labelFile) fromArray(s *source.Source, first Batch, classes bool) error {
	a, err := array.Open(s)
	if err != nil {
		return err
	}
	var block array.Block
	at, count := 0, 0
	f.next = func() (string, error) {
		if at == count {
			if block, err = a.Next(); err != nil {
				return "", err
			}
			at, count = 0, block.Len()
		}
		at++
		return block.Label(at - 1), nil
	}
	f.shape = a.Shape
	if classes {
		f.findOneHotArray(a, first)
	}
	return nil
}

// attachLabels gives a batch its labels or targets. An empty batch stands for the end of the data.
func (r *Reader) attachLabels(ctx context.Context, batch *Batch) (err error) {
	if r.labels == nil {
		r.labels, err = r.openLabelFile(*batch)
		if err != nil {
			return err
		}
		switch {
		case r.isRegression():
			if err := r.startTargetFile(ctx); err != nil {
				return err
			}
		case r.labels.oneHot != "":
			r.noteOn(r.options.LabelFile, "the labels are one-hot, so a row's class is its column's %s", r.labels.oneHot)
		case r.labels.lines != nil && r.labelsHaveHeader(ctx):
			_, _ = r.labels.next() // just seen to be there
		}
	}
	f := r.labels
	if batch.Rows == 0 {
		if f.lines != nil {
			r.notePassed(r.options.LabelFile, f.lines.Passed, "blank line")
		}
		if r.isRegression() {
			return r.endTargetFile()
		}
		return f.checkEnd()
	}
	if err := r.passLabels(r.total - batch.Rows); err != nil {
		return err
	}
	if r.isRegression() {
		return r.attachTargets(batch)
	}
	batch.Labels = make([]string, batch.Rows)
	for i := range batch.Labels {
		batch.Labels[i], err = f.next()
		f.used++
		switch {
		case errors.Is(err, io.EOF):
			return fmt.Errorf("it has only %d labels, and the data has more rows", f.used-1)
		case err != nil:
			return err
		case batch.Labels[i] == "" && r.options.Missing == Refuse && (batch.Absent == nil || !batch.Absent[i]):
			return fmt.Errorf("label %d is missing; %s", f.used, missingHint)
		}
	}
	return nil
}

// passLabels catches up with rows that were jumped over.
func (r *Reader) passLabels(rows int) (err error) {
	for f := r.labels; f.used < rows; f.used++ {
		if r.isRegression() {
			_, err = r.nextTargets()
		} else {
			_, err = f.next()
		}
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("it ends after %d rows, and the data has more", f.used)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// checkEnd reads on to the end of the file, which is also where gzip finds damage.
func (f *labelFile) checkEnd() error {
	for extra := 0; ; extra++ {
		switch _, err := f.next(); {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return err
		case extra > 0 && f.oneHot == "" && len(f.shape) == 2 && f.shape[0] == f.used:
			return fmt.Errorf("it has %d columns, which are not one-hot, and a row has one class; give each row's class in one column, such as argmax(axis=1)", f.shape[1])
		case extra > 0:
			return fmt.Errorf("it has %d labels, and the data has %d rows", f.used+extra, f.used)
		default:
			return nil
		}
	}
}

// labelsHaveHeader is true if the first line is a word that never comes again, and
// there is one line too many. Finding out takes a pass over the data.
func (r *Reader) labelsHaveHeader(ctx context.Context) bool {
	if r.labelHeader == nil {
		r.labelHeader = new(r.findLabelHeader(ctx))
	}
	return *r.labelHeader
}

func (r *Reader) findLabelHeader(ctx context.Context) bool {
	if !source.CanReread(r.options.LabelFile) || slices.ContainsFunc(r.files, func(f file) bool { return !source.CanReread(f.path) }) {
		return false
	}
	f, err := r.openLabelFile(Batch{})
	if err != nil {
		return false
	}
	defer f.close()
	first, _ := f.next()
	others := 0
	for label, err := f.next(); err == nil; label, err = f.next() {
		others++
		if label == first {
			return false
		}
	}
	counter := &Reader{options: r.options, files: r.files, schema: r.schema, features: r.features, coders: r.coders}
	defer counter.Close()
	for {
		batch, err := counter.nextRaw(ctx)
		others -= batch.Rows
		if err != nil {
			return errors.Is(err, io.EOF) && others == 0
		}
	}
}
