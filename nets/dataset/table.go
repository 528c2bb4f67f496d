package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/parquetfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/dataset/internal/workbook"
	"github.com/vkann/vkann/nets/message"
)

// openTable has the format's reader fetch the columns that have a role.
func (in *input) openTable() error {
	o, f := in.options, in.features
	t, err := openTableFormat(in.source, table.Options{
		Delimiter: o.Delimiter, Decimal: o.Decimal, SkipLines: o.SkipRows, Sheet: o.Sheet, Constants: in.constants,
		Header: string(o.Header), Live: o.Live && o.Model != nil && !source.CanReread(in.path), Numbers: f.Count - len(f.Coders),
		Note:       func(finding message.Finding) { in.log.Add(in.path, finding) },
		Allows:     in.log.Allows,
		KnownNames: func(cells []string) bool { return in.request.IsHeader(f, cells) },
	})
	if err != nil {
		return err
	}
	in.closers = append(in.closers, t.Close)
	if err := in.planColumns(t.Columns()); err != nil {
		return err
	}
	if !f.PreciseChosen {
		f.ChoosePrecise(in.plan.Sample(t))
	}
	in.plan.Precise, in.plan.Notation = f.Precise, t.Notation(in.plan.Numbers())
	in.read = (&tableRows{in: in, table: t, next: t.Rows(in.plan.Selection)}).read
	if skipper, can := t.(table.Skipper); can {
		in.skip = skipper.Skip
	}
	return nil
}

func openTableFormat(s *source.Source, o table.Options) (table.Table, error) {
	if s.Format == source.Text {
		return delimited.Open(s.Reader, o)
	}
	whole, err := s.Rest(0, math.MaxInt64) // the other formats are read from their end
	switch {
	case err != nil:
		return nil, err
	case s.Format == source.Parquet:
		return parquetfile.Open(whole, o)
	}
	return workbook.Open(whole, o)
}

func (in *input) planColumns(all []table.Column, named bool) (err error) {
	in.plan, err = in.request.Plan(in.features, all, named)
	if err == nil {
		in.plan.AllowMissing, in.plan.NoData = in.options.Missing != Refuse, in.options.NoData
		in.log.Add(in.path, in.plan.Findings...)
	}
	return err
}

// tableRows cuts a table's blocks into batches.
type tableRows struct {
	in    *input
	table table.Table
	next  table.Rows
	block table.Block
	given int // of the block's rows
}

func (t *tableRows) read(ctx context.Context, b *batch.Batch) error {
	const mostValues = 1 << 22 // of a batch, which its categories can make far wider than its text
	f := t.in.features
	if t.given*f.Count == len(t.block.Values) {
		block, err := t.next(ctx)
		if errors.Is(err, io.EOF) {
			t.in.log.Run(b.Path, checks.EmptyRecords{EmptyRecords: t.block.Passed, Unit: "empty record"})
		}
		if cell, is := errors.AsType[*table.CellError](err); is && f.Training && cell.Hint == nil && errors.Is(cell.Cause, table.ErrNotNumber) && cell.Column.Name != "" {
			err = message.New("%w; correct it or, if the column holds categories, say %s", err, message.Set("Options.Categorical", strconv.Quote(cell.Column.Name)))
		}
		if err != nil {
			return err
		}
		if i := slices.Index(block.Labels, ""); i >= 0 && !t.in.plan.AllowMissing {
			block.Faults = append(block.Faults, table.Fault{Row: i, Column: t.in.plan.Label, Cause: table.ErrMissing})
		}
		if all, _ := t.table.Columns(); block.Faults != nil {
			c := block.Faults[0]
			return fmt.Errorf("%s, %w", block.Name(c.Row), &table.CellError{Index: c.Column, Column: all[c.Column], Cell: c.Cell, Cause: c.Cause})
		}
		t.block, t.given = block, 0
	}
	block, start := t.block, t.given
	all := nets.Matrix{Rows: len(block.Values) / f.Count, Cols: f.Count, Values: block.Values, Remainders: block.Remainders}
	t.given = min(all.Rows, start+max(1, mostValues/f.Width()))
	b.Data = nets.Data{Matrix: all, Labels: block.Labels}.Slice(start, t.given)
	b.Values, b.Labels = slices.Clip(b.Values), slices.Clip(b.Labels) // a caller that appends must not reach the later rows
	for _, cells := range block.Texts {
		b.Texts = append(b.Texts, slices.Clip(cells[start:t.given]))
	}
	b.NameRow = func(row int) string { return block.Name(start + row) }
	b.Progress = cmp.Or(block.Progress, t.in.source.Progress())
	return nil
}
