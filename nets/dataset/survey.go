package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// findings is what a first pass learns of a share, for all ranks to settle on.
type findings struct {
	Report
	FirstPath string // that gave rows
	Answers   answers
	Totals    scaling.Totals
	Labels    map[string]int
	Values    valueCounts
	// Columns has those that were read as text, and are not known to be numbers.
	Columns                map[int]textColumn
	Pixels                 pixelValues
	SawPicture, WideValues bool
	// These are of polygons.
	Missed    []string
	Contested int
}

// textColumn is a coder's state.
type textColumn struct {
	Categorical             bool
	Values                  []string
	Present                 int
	Path, Place, Cell, Flag string
}

// survey reads the share once, and passes each batch on.
func (r *Reader) survey(ctx context.Context, keep func(Batch) error) (findings, error) {
	f := findings{Labels: map[string]int{}, Values: valueCounts{}, Columns: map[int]textColumn{}}
	var part streamedPart
	rows, pointedOut := 0, r.options.Model != nil || r.share.firstRow > 0
	for {
		b, err := r.Next(ctx)
		if (err != nil || b.File != part.file) && part.rows > 0 {
			part.end(ctx, r, &f.Totals)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && b.Rows == 0 {
			continue
		}
		if err == nil && rows == 0 {
			f.Answers, f.FirstPath = answersOf(b), r.path()
		}
		if err == nil {
			err = cmp.Or(f.Answers.match(answersOf(b), r.path()), part.add(ctx, r, b))
		}
		if err != nil {
			return f, err
		}
		if r.schema.Pattern == nets.TableRow && part.rows == b.Rows {
			pointedOut = pointedOut || r.noteRunningNumber(r.path(), b.Matrix)
		}
		for _, label := range b.Labels {
			f.Labels[label]++
		}
		if rows += b.Rows; r.learning() {
			r.countValues(b.Matrix, f.Values)
			r.observePixels(&f.Pixels, b.Matrix)
		}
		if err := keep(b); err != nil {
			return f, err
		}
	}
	r.report.Rows = rows
	r.describeState(&f)
	return f, nil
}

func (r *Reader) describeState(f *findings) {
	f.Report, f.SawPicture, f.WideValues = r.report, r.sawPicture, r.wideValues
	for j, c := range r.coders {
		f.Columns[j] = textColumn{c.categorical, c.values, c.present, c.first.path, c.first.place, c.first.cell, c.flag}
	}
	if p := r.mask.polygons; p != nil {
		for _, miss := range p.missed {
			f.Missed = append(f.Missed, miss.Error())
		}
		f.Contested = p.contested
	}
}

// streamedPart sums up one file's rows, but for the last few of a table, which may be totals.
type streamedPart struct {
	filePart
	file  int
	above scaling.Totals
	last  nets.Matrix
}

func (p *streamedPart) add(ctx context.Context, r *Reader, b Batch) error {
	p.filePart.add(b)
	p.file = b.File
	parts := []nets.Matrix{b.Matrix}
	if r.schema.Pattern == nets.TableRow {
		cut := max(0, b.Rows-lastRows)
		p.last.Cols = b.Cols
		last := concat([]nets.Matrix{p.last, b.Slice(cut, b.Rows)})
		extra := max(0, last.Rows-lastRows)
		parts, p.last = []nets.Matrix{last.Slice(0, extra), b.Slice(0, cut)}, last.Slice(extra, last.Rows)
	}
	for _, x := range parts {
		if err := p.summarise(ctx, r, x); err != nil {
			return err
		}
	}
	return nil
}

func (p *streamedPart) summarise(ctx context.Context, r *Reader, x nets.Matrix) error {
	if x.Rows == 0 {
		return nil
	}
	totals, err := r.summarise(ctx, x)
	p.above.Add(totals)
	return err
}

// end adds the file to all, and starts the next.
func (p *streamedPart) end(ctx context.Context, r *Reader, all *scaling.Totals) {
	if r.schema.Pattern == nets.TableRow && !r.share.cutsRows() {
		r.noteTotals(r.files[p.file].path, p.above, p.last, p.lastPlaces)
	}
	_ = p.summarise(context.WithoutCancel(ctx), r, p.last) // only cancellation fails it
	all.Add(p.above)
	*p = streamedPart{}
}

// merge puts every rank's findings in r, as if it had read all rows itself, and returns their sum.
func (r *Reader) merge(shares []findings) (all findings, _ error) {
	all, r.report = findings{Labels: map[string]int{}, Values: valueCounts{}}, Report{Notes: r.report.Notes, Findings: r.report.Findings}
	for _, f := range shares {
		if r.report.Rows == 0 {
			all.Answers = f.Answers
		} else if err := all.Answers.match(f.Answers, f.FirstPath); err != nil && f.Rows > 0 {
			return all, err
		}
		r.report.add(f.Report)
		all.Totals.Add(f.Totals)
		all.Pixels.add(f.Pixels)
		for label, count := range f.Labels {
			all.Labels[label] += count
		}
		for j, counts := range f.Values {
			for value, count := range counts {
				all.Values.add(j, value, count)
			}
		}
		r.sawPicture, r.wideValues = r.sawPicture || f.SawPicture, r.wideValues || f.WideValues
		all.Missed, all.Contested = appendNew(all.Missed, f.Missed), all.Contested+f.Contested
	}
	if p := r.mask.polygons; p != nil {
		p.missed, p.contested = nil, all.Contested
		for _, miss := range all.Missed {
			p.missed = append(p.missed, errors.New(miss))
		}
	}
	if r.learning() {
		return all, r.mergeCoders(shares)
	}
	return all, nil
}

func (r *Reader) mergeCoders(shares []findings) error {
	for j, c := range r.coders {
		c.present = 0
		numbersIn := ""
		for _, f := range shares {
			column, isText := f.Columns[j]
			if !isText {
				numbersIn = f.FirstPath
			}
			if c.first.path == "" {
				c.first.path, c.first.place, c.first.cell, c.flag = column.Path, column.Place, column.Cell, column.Flag
			}
			c.categorical, c.values, c.present = c.categorical || column.Categorical, appendNew(c.values, column.Values), c.present+column.Present
		}
		if numbersIn != "" && c.categorical {
			return filename.Wrap(numbersIn, fmt.Errorf("%s has numbers, and in %s it has words such as %.40q; if all are categories say --categorical %s",
				r.featureName(j), filename.Display(c.first.path), c.first.cell, c.flag))
		}
	}
	return nil
}

func (report *Report) add(more Report) {
	report.Rows, report.SkippedRows, report.FilledValues = report.Rows+more.Rows, report.SkippedRows+more.SkippedRows, report.FilledValues+more.FilledValues
	known := report.Notes
	for _, f := range more.Findings {
		if !slices.Contains(known, f.Message.Error()) {
			report.addFinding(f)
		}
	}
	for class, count := range more.Labelled {
		if report.Labelled == nil {
			report.Labelled = map[string]int{}
		}
		report.Labelled[class] += count
	}
}

// appendNew adds the items that a list lacks.
func appendNew(list, items []string) []string {
	has := map[string]bool{}
	for _, item := range list {
		has[item] = true
	}
	return append(list, slices.DeleteFunc(slices.Clone(items), func(item string) bool { return has[item] })...)
}
