package dataset

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/frame"
	"github.com/vkann/vkann/nets/dataset/internal/parquetfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/dataset/internal/workbook"
)

// openTable has the format's reader fetch the columns that have a role.
func (in *input) openTable() error {
	o, f := in.options, in.features
	live := o.Live && o.Model != nil && in.piped
	t, err := in.openCells(table.Options{
		Delimiter: o.Delimiter, Decimal: o.Decimal, SkipLines: o.SkipRows, Sheet: o.Sheet, Encoding: o.Encoding, Constants: in.constants,
		Header: string(o.Header), Live: live, Numbers: f.Count - len(f.Coders), Note: in.note, Allows: in.log.Allows,
		KnownNames: func(cells []string) bool { return in.request.IsHeader(f, cells) },
	})
	if err != nil {
		return err
	}
	in.closers = append(in.closers, t.Close)
	all, named := t.Columns()
	sample, err := in.planColumns(all, named, func(long bool) table.Block { return in.plan.Sample(t, long) })
	if err != nil {
		return err
	}
	if !f.PreciseChosen && sample == nil && in.events != nil { // whose features were set before its panel was checked
		sample = in.plan.Sample(t, false).Values
	}
	if !f.PreciseChosen {
		f.ChoosePrecise(sample)
	}
	in.plan.Precise, in.plan.Notation = f.Precise, t.Notation(in.plan.Numbers())
	in.read = (&tableRows{in: in, next: t.Rows(in.plan.Selection), live: live}).read
	if skipper, can := t.(table.Skipper); can {
		in.skip = skipper.Skip
	}
	return nil
}

func (in *input) openCells(o table.Options) (table.Table, error) {
	if in.frame != nil {
		return frame.Open(in.frame, o)
	} else if in.events != nil {
		return in.events, nil
	}
	return openTableFormat(in.source, o)
}

func openTableFormat(s *source.Source, o table.Options) (table.Table, error) {
	switch s.Format {
	case source.Text:
		return delimited.Open(s.Reader, o)
	case source.FCS:
		return nil, errors.New("it is an FCS file, and this needs a table of text")
	}
	o.Encoding = ""
	whole, err := s.Rest(0, math.MaxInt64) // the other formats are read from their end
	switch {
	case err != nil:
		return nil, err
	case s.Format == source.Parquet:
		return parquetfile.Open(whole, o)
	}
	return workbook.Open(whole, o)
}

// planColumns gives the columns their roles. Of the first table without a model it returns the features' first values,
// which sample gives for the current plan, and which in training show the identifiers among them.
func (in *input) planColumns(all []table.Column, named bool, sample func(long bool) table.Block) (_ []float32, err error) {
	f, request := in.features, in.request
	first := f.Count == 0
	plan := func() error {
		in.plan, err = request.Plan(f, all, named, in.options.cellRules())
		return err
	}
	if err := plan(); err != nil || !first {
		return nil, err
	}
	block := sample(false)
	if request.LeaveOut = in.findIdentifiers(block, sample); request.LeaveOut == nil {
		return block.Values, nil
	}
	f.Schema, f.Count = nets.Schema{}, 0
	if err := plan(); err != nil {
		return nil, err
	}
	return sample(false).Values, nil
}

// findIdentifiers lists the columns of the features that only number or name the rows, unless they are all such or the caller chose them.
func (in *input) findIdentifiers(block table.Block, sample func(long bool) table.Block) (leaveOut []int) {
	f := in.features
	if !f.Training || f.Count == 1 || in.options.Columns != nil || in.log.Allows("identifier") {
		return nil
	}
	refs := in.plan.FeatureColumns()
	firstValues := func(block table.Block, feature int) checks.FirstValues {
		numbers, words := in.plan.ValuesOf(block, feature)
		return checks.FirstValues{Column: refs[feature], Numbers: numbers, Words: words}
	}
	var suspects []int
	for j := range f.Count {
		if !f.IsCategorical(j) && firstValues(block, j).MayIdentify() { // only a declared one is categorical yet
			suspects = append(suspects, j)
		}
	}
	if suspects == nil {
		return nil
	}
	in.plan.Precise = suspects // so that long numbers are told apart
	block, found := sample(true), in.log.Empty()
	for _, j := range suspects {
		values := firstValues(block, j)
		found.Run(in.path, values)
		if values.Identifies() {
			leaveOut = append(leaveOut, refs[j].Index)
		}
	}
	if len(leaveOut) == f.Count {
		return nil
	}
	in.log.Merge(found.Findings)
	return leaveOut
}

// tableRows cuts a table's blocks into batches.
type tableRows struct {
	in    *input
	next  table.Rows
	live  bool
	block table.Block
	given int // of the block's rows
}

func (t *tableRows) read(ctx context.Context, b *batch.Batch) (err error) {
	const mostValues = 1 << 22 // of a batch, which its categories can make far wider than its text
	f := t.in.features
	if t.given*f.Count == len(t.block.Values) {
		if t.block.Err != nil {
			return t.block.Err
		}
		t.block, err = t.next(ctx)
		if t.given = 0; err != nil {
			return err
		}
	}
	block, start := t.block, t.given
	all := nets.Matrix{Rows: len(block.Values) / f.Count, Cols: f.Count, Values: block.Values, Remainders: block.Remainders}
	t.given = min(all.Rows, start+max(1, mostValues/f.Width()))
	b.Data = nets.Data{Matrix: all, Labels: block.Labels}.Slice(start, t.given)
	b.Values, b.Labels = slices.Clip(b.Values), slices.Clip(b.Labels) // a caller that appends must not reach the later rows
	for _, cells := range block.Texts {
		b.Texts = append(b.Texts, slices.Clip(cells[start:t.given]))
	}
	for _, cells := range block.Copies {
		b.Copies = append(b.Copies, cells.Slice(start, t.given))
	}
	b.NameRow = func(row int) string { return block.Name(start + row) }
	b.Remarks, b.Unit, b.Live = block.OfRows(start, t.given), block.Unit, t.live
	b.Progress = block.Progress
	if b.Progress == 0 {
		b.Progress = t.in.source.Progress()
	}
	t.in.plan.TakeFaults(b, block.Faults, start)
	if t.in.events != nil {
		t.in.addEvents(b, block, start)
	}
	return nil
}
