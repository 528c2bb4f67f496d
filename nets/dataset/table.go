package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strconv"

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
		Header: map[Header]table.Header{WithHeader: table.HeaderPresent, NoHeader: table.HeaderAbsent}[o.Header],
		Live:   o.Live && o.Model != nil && !source.CanReread(in.path), Numbers: f.Count - len(f.Coders),
		Note:       func(finding Finding) { in.log.Add(in.path, finding) },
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
	rows := &tableRows{in: in, rows: t.Rows(in.plan.Selection)}
	if skipper, can := rows.rows.(table.Skipper); can {
		in.skip = skipper.Skip
	}
	in.read = rows.read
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
	in   *input
	rows table.Rows
	rest table.Block // read, and not yet given
}

func (t *tableRows) read(ctx context.Context, b *batch.Batch) (err error) {
	const mostValues = 1 << 22 // of a batch, which its categories can make far wider than its text
	f, block := t.in.features, t.rest
	if block.Values == nil {
		block, err = t.rows.Next(ctx)
	}
	if errors.Is(err, io.EOF) {
		t.in.log.Run(b.Path, checks.EmptyRecords{EmptyRecords: t.rows.Passed(), Unit: "empty record"})
	}
	if cell, is := errors.AsType[*table.CellError](err); is && f.Training && cell.Hint == nil && errors.Is(cell.Cause, table.ErrNotNumber) && cell.Column.Name != "" {
		err = message.New("%w; correct it or, if the column holds categories, say %s", err, message.Set("Options.Categorical", strconv.Quote(cell.Column.Name)))
	}
	if err != nil {
		return err
	}
	t.rest = table.Block{}
	if most := max(1, mostValues/f.Width()); len(block.Values) > most*f.Count {
		block, t.rest = block.Cut(most, f.Count)
	}
	b.Values, b.Remainders, b.Labels, b.Texts, b.NameRow = block.Values, block.Remainders, block.Labels, block.Texts, block.Name
	b.Progress = cmp.Or(t.rows.Progress(), t.in.source.Progress())
	return nil
}
