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

	"github.com/vkann/vkann/nets/dataset/internal/delimited"
	"github.com/vkann/vkann/nets/dataset/internal/parquetfile"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/dataset/internal/workbook"
)

// tableReaders has a reader for each format of table.
var tableReaders = map[source.Format]tableReader{
	source.Text:     func(s *source.Source, o table.Options) (table.Table, error) { return delimited.Open(s.Reader, o) },
	source.Parquet:  atAnyPlace(parquetfile.Open),
	source.Workbook: atAnyPlace(workbook.Open),
}

type tableReader func(*source.Source, table.Options) (table.Table, error)

// atAnyPlace is for a format that is read from its end.
func atAnyPlace[T table.Table](open func(*io.SectionReader, table.Options) (T, error)) tableReader {
	return func(s *source.Source, o table.Options) (table.Table, error) {
		whole, err := s.Rest(0, math.MaxInt64)
		if err != nil {
			return nil, err
		}
		return open(whole, o)
	}
}

type tableInput struct {
	reader   *Reader
	table    table.Table
	plan     plan
	notation table.Notation
	rows     table.Rows
	rest     table.Block // read, and not yet given
}

func (r *Reader) openTable() (input, error) {
	o := r.options
	header := map[Header]table.Header{WithHeader: table.HeaderPresent, NoHeader: table.HeaderAbsent}[o.Header]
	t, err := tableReaders[r.source.Format](r.source, table.Options{
		Delimiter: o.Delimiter, Decimal: o.Decimal, Header: header, SkipLines: o.SkipRows, KnownNames: r.knownNames,
		Live: o.Live && o.Model != nil && !source.CanReread(r.path()), Numbers: r.features - len(r.coders),
		Sheet: o.Sheet, Constants: r.files[r.opened-1].constants, Note: func(text string) { r.note("%s", text) },
	})
	if err != nil {
		return nil, err
	}
	p, err := r.selectColumns(t.Columns())
	if err != nil {
		t.Close()
		return nil, err
	}
	if !r.preciseChosen {
		r.choosePrecise(r.sample(t, p))
	}
	p.Precise = r.precise
	numbers := p.Selection // targets show the decimal mark too
	numbers.Features = slices.Concat(p.Features, p.Texts[len(p.Texts)-len(p.targets):])
	return &tableInput{reader: r, table: t, plan: p, notation: t.Notation(numbers), rows: t.Rows(p.Selection)}, nil
}

// sample has gaps for the features that are read as text, and may yet turn out to be numbers.
func (r *Reader) sample(t table.Table, p plan) []float32 {
	values := t.Sample(p.Selection)
	for _, f := range p.textFeatures {
		v := float32(math.NaN())
		if f.column.Text || r.isCategorical(f.feature) {
			v = 0
		}
		for i := f.feature; i < len(values); i += r.features {
			values[i] = v
		}
	}
	return values
}

// knownNames recognises a header such as "site,400,410" by the names that were asked for.
func (r *Reader) knownNames(cells []string) bool {
	found := newNames(cells)
	lacks := func(name string) bool { return found.matches(name) == nil }
	isNamed := func(name string) bool {
		_, err := strconv.Atoi(name)
		return err != nil && !lacks(name)
	}
	o := r.options
	return slices.ContainsFunc(slices.Concat(o.Ignore, o.IDs, o.Categorical, o.Targets, []string{o.Label, o.Group}), isNamed) ||
		r.schema.Columns != nil && !slices.ContainsFunc(r.schema.Columns, lacks)
}

func (t *tableInput) next(ctx context.Context) (batch Batch, err error) {
	const mostValues = 1 << 22 // of a batch, which its categories can make far wider than its text
	r, block := t.reader, t.rest
	if rows, can := t.rows.(table.Skipper); can && r.rows == 0 {
		err = r.jump(rows.Skip)
	}
	if block.Values == nil && err == nil {
		block, err = t.rows.Next(ctx)
	}
	if errors.Is(err, io.EOF) {
		r.notePassed(r.path(), t.rows.Passed(), "empty record")
	}
	if cell, is := errors.AsType[*table.CellError](err); is && r.learning() && cell.Hint == "" && errors.Is(cell.Cause, table.ErrNotNumber) && cell.Column.Name != "" {
		err = fmt.Errorf("%w; correct it or, if the column holds categories, say --categorical %q", err, cell.Column.Name)
	}
	if err != nil {
		return batch, err
	}
	t.rest = table.Block{}
	if most := max(1, mostValues/r.expandedFeatures()); len(block.Values) > most*r.features {
		block, t.rest = block.Cut(most, r.features)
	}
	batch.Values, batch.Remainders, batch.Labels, batch.place = block.Values, block.Remainders, block.Labels, block.Name
	batch.Progress = cmp.Or(t.rows.Progress(), r.source.Progress())
	batch.setTexts(&t.plan, t.notation, block.Texts)
	return batch, nil
}

func (t *tableInput) close() { t.table.Close() }
