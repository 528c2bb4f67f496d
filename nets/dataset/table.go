package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

type tableInput struct {
	reader *Reader
	rows   *table.Rows
}

func (r *Reader) openTable() (input, error) {
	o := r.options
	header := map[Header]table.Header{WithHeader: table.HeaderPresent, NoHeader: table.HeaderAbsent}[o.Header]
	t, err := table.Open(r.source.Reader, table.Options{
		Delimiter: o.Delimiter, Decimal: o.Decimal, Header: header, SkipLines: o.SkipRows, KnownNames: r.knownNames,
	})
	if err != nil {
		return nil, err
	}
	selection, err := r.selectColumns(t.Columns, t.Named)
	if err != nil {
		return nil, err
	}
	if !r.preciseChosen {
		r.choosePrecise(t.Sample(selection))
	}
	selection.Precise = r.precise
	return tableInput{r, t.Rows(selection)}, nil
}

// knownNames recognises a header such as "site,400,410" by the names that were asked for.
func (r *Reader) knownNames(cells []string) bool {
	found := newNames(cells)
	lacks := func(name string) bool { return found.matches(name) == nil }
	isNamed := func(name string) bool {
		_, err := strconv.Atoi(name)
		return err != nil && !lacks(name)
	}
	return isNamed(r.options.Label) || slices.ContainsFunc(r.options.Ignore, isNamed) ||
		r.schema.Columns != nil && !slices.ContainsFunc(r.schema.Columns, lacks)
}

func (t tableInput) next(ctx context.Context) (batch Batch, err error) {
	block, err := t.rows.Next(ctx)
	if errors.Is(err, io.EOF) {
		t.reader.notePassed(t.reader.path(), t.rows.Passed, "empty record")
	}
	batch.Values, batch.Remainders, batch.Labels, batch.Progress = block.Values, block.Remainders, block.Labels, t.reader.source.Progress()
	line := block.Line()
	batch.place = func(row int) string { return fmt.Sprint("line ", line(row)) }
	return batch, err
}

func (t tableInput) close() { t.rows.Close() }
