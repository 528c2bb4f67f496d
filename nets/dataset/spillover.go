package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// readSpillover reads the matrix of Options.Compensate: an FCS file's own, or a table with a column for each channel and a row for each one's dye.
func readSpillover(ctx context.Context, path string, o *Options) (*nets.Spillover, error) {
	matrix, err := readMatrix(ctx, path, o)
	if err == nil {
		err = matrix.Check()
	}
	if err != nil {
		return nil, message.New("%s %w", message.Name("Options.Compensate"), filename.Wrap(path, err))
	}
	for i, name := range matrix.Channels {
		matrix.Channels[i] = table.Escape(name)
	}
	return (*nets.Spillover)(matrix), nil
}

func readMatrix(ctx context.Context, path string, o *Options) (*fcs.Spillover, error) {
	s, err := source.Open(path, o.Stdin)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Format == source.FCS {
		d, err := o.openDataSet(s)
		if err != nil {
			return nil, err
		}
		matrix, err := d.Spillover()
		if err == nil && matrix == nil {
			err = errors.New("it has no spillover matrix")
		}
		return matrix, err
	}
	t, err := openSmallTable(s, o.Encoding, DetectHeader, func([]string) bool { return false })
	if err != nil {
		return nil, err
	}
	defer t.Close()
	return readMatrixTable(ctx, t)
}

// readMatrixTable lets a first column name the rows, as FlowJo's and R's tables have one.
func readMatrixTable(ctx context.Context, t table.Table) (*fcs.Spillover, error) {
	all, named := t.Columns()
	read := slices.DeleteFunc(seeded.Sequence(len(all)), func(column int) bool { return all[column].Padding })
	if !named || len(read) > fcs.MostSpillover+1 {
		return nil, fmt.Errorf("a spillover matrix needs a header with the names of its channels, of which there may be %d", fcs.MostSpillover)
	}
	rows, err := readTexts(ctx, t, read, len(read))
	if err != nil {
		return nil, err
	}
	skipped, matrix := len(read)-len(rows), &fcs.Spillover{}
	if skipped > 1 || len(rows) == 0 {
		return nil, fmt.Errorf("it has %d rows and %d columns, and a spillover matrix is square", len(rows), len(read))
	}
	for _, column := range read[skipped:] {
		matrix.Channels = append(matrix.Channels, all[column].Name)
	}
	if skipped > 0 {
		sortRows(rows, matrix.Channels)
	}
	notation := t.Notation(table.Selection{Features: read[skipped:]})
	for _, row := range rows {
		for j, cell := range row.cells[skipped:] {
			value, err := notation.Parse([]byte(strings.TrimSuffix(cell, "%")))
			if err != nil {
				return nil, fmt.Errorf("%s, column %s: %.40q %w", row.place, columns.List(matrix.Channels[j:j+1]), cell, err)
			}
			matrix.Values = append(matrix.Values, value)
		}
	}
	return matrix, nil
}

// sortRows puts rows in the order of the channels, if their first cells name those.
func sortRows(rows []textRow, channels []string) {
	places := map[string]int{}
	for i, name := range channels {
		places[fcs.Key(name)] = i + 1
	}
	place := func(row textRow) int { return places[fcs.Key(row.cells[0])] }
	if !slices.ContainsFunc(rows, func(row textRow) bool { return place(row) == 0 }) {
		slices.SortStableFunc(rows, func(a, b textRow) int { return place(a) - place(b) })
	}
}
