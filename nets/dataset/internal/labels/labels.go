// Package labels reads a file that has a label, or a regression's targets, for each row of the data.
package labels

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets/dataset/internal/array"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
)

// File reads the labels in step with the data. It opens its file for the first batch, and leaves the file's name out of its
// errors. The caller sets the exported fields; those that dataset.Options has too are described there.
type File struct {
	Path  string
	Stdin io.Reader
	// Targets names the numbers that each row has. It is empty if the rows have classes.
	Targets []string
	// Selection has only the rules for missing values.
	table.Selection
	Decimal  byte
	Encoding string
	// WholeLines takes a line such as 0,1,0 as the name of a class, and not as a one-hot label.
	WholeLines bool
	// CountRows reads the data again to count its rows.
	CountRows func(context.Context) (int, error)
	// HasHeader is nil until the first batch decides it. That may take a pass over the data, so a later pass is told the answer.
	HasHeader *bool

	source *source.Source
	next   func() (string, error) // gives a line, or an array's element
	rows   int                    // read so far
	passed int                    // of the data's rows, the empty ones that took none
	lines  *delimited.Lines       // of a text file
	shape  []int                  // of an array
	oneHot string                 // "name" or "number, from 0", if the labels are one-hot
	order  []int                  // of the targets among a line's cells, if a header gave another
}

// Close closes the file.
func (f *File) Close() {
	if f.source != nil {
		f.source.Close()
	}
}

// open takes the first batch, whose shape helps to tell what an array's axes mean.
func (f *File) open(first *batch.Batch) (err error) {
	f.source, err = source.Open(f.Path, f.Stdin)
	if err != nil {
		return err
	}
	switch f.source.Format {
	case source.Text:
		f.lines, err = delimited.OpenLines(f.source.Reader, f.Encoding)
		f.lines.AllowMissing, f.next = f.AllowMissing, f.lines.Next
		if err == nil && len(f.Targets) == 0 && !f.WholeLines {
			f.findOneHotLines()
		}
		return err
	case source.Array:
		return f.openArray(first)
	case source.Parquet, source.Workbook, source.FCS:
		return message.New("it is a table of its own: want .npy, IDX or a label on each line, or %s for a column of the input", message.Name("Options.Label"))
	}
	return errors.New("it is a picture: want .npy, IDX or a label on each line")
}

func (f *File) openArray(first *batch.Batch) error {
	a, err := array.Open(f.source)
	if err != nil {
		return err
	}
	var block array.Block
	at, count := 0, 0
	f.shape, f.next = a.Shape, func() (string, error) {
		if at == count {
			block, err = a.Next()
			if err != nil {
				return "", err
			}
			at, count = 0, block.Len()
		}
		at++
		return block.Label(at - 1), nil
	}
	switch targets := len(f.Targets); {
	case targets == 0:
		f.findOneHotArray(a, first)
	case targets > 1 && a.Shape[len(a.Shape)-1] != targets:
		return fmt.Errorf("its shape is %v, and %d targets need a last axis of that length", a.Shape, targets)
	}
	return nil
}

// skipHeader passes over a text file's header, if it has one. Its names give the order of the targets' columns.
func (f *File) skipHeader(ctx context.Context) {
	var header []string
	if len(f.Targets) > 0 {
		header = f.split(append(f.peek(1), "")[0])
	}
	isWord := func(cell string) bool { return table.KindOf([]byte(cell)) == table.TextCell }
	if f.HasHeader == nil {
		f.HasHeader = new(slices.ContainsFunc(header, isWord) || f.hasOneLineTooMany(ctx))
	}
	if !*f.HasHeader {
		return
	}
	_, _ = f.next() // just seen to be there
	names := columns.NewNames(header)
	for _, name := range f.Targets {
		f.order = append(f.order, names.Matches(name)...)
	}
	if len(f.order) != len(f.Targets) || len(header) != len(f.Targets) {
		f.order = nil
	}
}

// hasOneLineTooMany reports whether the first line never comes again, and the data has a row for each of the others.
func (f *File) hasOneLineTooMany(ctx context.Context) bool {
	again := &File{Path: f.Path, Targets: f.Targets, Selection: f.Selection, Encoding: f.Encoding, WholeLines: f.WholeLines}
	defer again.Close()
	if !source.CanReread(f.Path) || again.open(nil) != nil {
		return false
	}
	first, _ := again.next()
	others := 0
	for label, err := again.next(); err == nil; label, err = again.next() {
		others++
		if label == first {
			return false
		}
	}
	rows, err := f.CountRows(ctx)
	return err == nil && rows == others
}

// Attach gives a batch, which still holds all of its rows, their labels or targets.
func (f *File) Attach(ctx context.Context, b *batch.Batch, log *checks.Log) error {
	if f.source == nil {
		if err := f.open(b); err != nil {
			return err
		}
		if f.oneHot != "" {
			log.Note("one-hot-labels", f.Path, "the labels are one-hot, so a row's class is its column's %s", f.oneHot)
		} else if f.lines != nil {
			f.skipHeader(ctx)
		}
	}
	for scratch := make([]string, 0, 1+len(f.Targets)); f.rows+f.passed < b.First; { // the data has skipped to this rank's share
		if _, err := f.nextRow(scratch, "it ends after %d rows, and the data has more"); err != nil {
			return err
		}
	}
	if len(f.Targets) > 0 {
		return f.attachTargets(b)
	}
	b.Labels = make([]string, b.Rows)
	for row := range b.Labels {
		if f.lacks(b, row) {
			continue
		}
		if _, err := f.nextRow(b.Labels[:row], "it has only %d labels, and the data has more rows"); err != nil {
			return err
		}
	}
	return nil
}

// lacks reports whether the file has nothing for a row. Unless values may be missing, the data's empty records and the file's blank lines are both passed over.
func (f *File) lacks(b *batch.Batch, row int) bool {
	if f.AllowMissing || b.Empty == nil {
		return false
	}
	_, empty := slices.BinarySearch(b.Empty, row)
	if empty {
		f.passed++
	}
	return empty
}

// Fault says where the label of a row of the latest batch stands.
func (f *File) Fault(b *batch.Batch, row int) batch.Fault {
	if f.AllowMissing {
		return batch.Fault{Path: f.Path, Place: fmt.Sprint("label ", b.First+row+1)}
	}
	before, _ := slices.BinarySearch(b.Empty, row)
	return batch.Fault{Path: f.Path, Place: fmt.Sprint("label ", b.First+row+1-(f.passed-len(b.Empty)+before))}
}

// nextRow appends the next row's label or targets to cells. TooShort is the error's format, should the file end.
func (f *File) nextRow(cells []string, tooShort string) ([]string, error) {
	for range max(1, len(f.Targets)) {
		cell, err := f.next()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf(tooShort, f.rows)
		} else if err != nil {
			return nil, err
		}
		if f.lines != nil && len(f.Targets) > 1 {
			cells = f.split(cell)
			break
		}
		cells = append(cells, cell)
	}
	f.rows++
	return cells, nil
}

// split gives the cells of a line of targets. It leaves a lone number whole, since that may have a decimal comma.
func (f *File) split(line string) []string {
	if len(f.Targets) == 1 || line == "" {
		return slices.Repeat([]string{line}, len(f.Targets))
	}
	return cellsOf(line)
}

func (f *File) attachTargets(b *batch.Batch) (err error) {
	notation, place := table.NewNotation('.', 0), func() string { return fmt.Sprint("row ", f.rows) }
	if f.lines != nil {
		notation, place = table.NewNotation('.', f.Decimal), func() string { return fmt.Sprint("line ", f.lines.Line()) }
	}
	b.Targets = model.NewColumns(len(f.Targets), b.Rows)
	var cells []string
	for row := range b.Rows {
		if f.lacks(b, row) {
			for _, column := range b.Targets {
				column[row] = math.NaN()
			}
			continue
		}
		cells, err = f.nextRow(cells[:0], "it has targets for only %d rows, and the data has more")
		if err != nil {
			return err
		}
		if len(cells) != len(b.Targets) {
			return fmt.Errorf("%s has %d values, and there are %d targets", place(), len(cells), len(b.Targets))
		}
		for t, column := range b.Targets {
			if f.order != nil {
				t = f.order[t]
			}
			column[row], err = f.Accept(notation.Parse([]byte(cells[t])))
			if err == nil {
				continue
			}
			column[row] = math.NaN()
			if f.IsNoDataText(cells[t]) {
				err = table.ErrNoData
			}
			if !f.AllowMissing || !table.IsMissing(err) {
				b.Faults = append(b.Faults, batch.Fault{Row: row, Feature: table.None, Cell: cells[t], Cause: err, Path: f.Path, Place: fmt.Sprintf("%s, column %d", place(), t+1)})
			}
		}
	}
	return nil
}

// End is called after the last batch. It reads on to the end of the file, which is also where gzip finds damage.
func (f *File) End(log *checks.Log) error {
	if f.lines != nil && f.lines.Passed.Count > 0 {
		log.Note("empty-records", f.Path, "passed over %s, from line %d; with %s, each is a missing label",
			plural.Count(f.lines.Passed.Count, "blank line", "blank lines"), f.lines.Passed.First, table.SkipMissing)
	}
	extra := 0
	_, err := f.next()
	for ; err == nil; _, err = f.next() {
		extra++
	}
	switch rowForEach := len(f.shape) == 2 && f.shape[0] == f.rows; {
	case extra > 0 && len(f.Targets) > 0 && rowForEach:
		return message.New("it has %d columns: give %s for each", f.shape[1], message.Set("Options.Targets", "NAME"))
	case extra > 0 && len(f.Targets) > 0:
		return fmt.Errorf("it has targets for more than the data's %d rows", f.rows)
	case !errors.Is(err, io.EOF):
		return err
	case extra > 0 && f.oneHot == "" && rowForEach:
		return fmt.Errorf("it has %d columns, which are not one-hot, and a row has one class; give each row's class in one column, such as argmax(axis=1)", f.shape[1])
	case extra > 0:
		return fmt.Errorf("it has %d labels, and the data has %d rows", f.rows+extra, f.rows)
	}
	return nil
}
