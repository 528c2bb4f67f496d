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

// readMatrixTable lets a column name or number the rows, as FlowJo's and R's tables have one.
func readMatrixTable(ctx context.Context, t table.Table) (*fcs.Spillover, error) {
	all, named := t.Columns()
	read := slices.DeleteFunc(seeded.Sequence(len(all)), func(column int) bool { return all[column].Padding })
	if !named || len(read) > fcs.MostSpillover+1 {
		return nil, fmt.Errorf("a spillover matrix needs a header with the names of its channels, of which there may be %d", fcs.MostSpillover)
	}
	rows, err := readTexts(ctx, t, read, fcs.MostSpillover)
	if err != nil {
		return nil, err
	}
	var shares, captions []int // among a row's cells
	matrix := &fcs.Spillover{}
	for k, column := range read {
		hasNumber := func(row textRow) bool { return table.KindOf(withoutPercent(row.cells[k])) == table.NumberCell }
		if all[column].RowNames || !slices.ContainsFunc(rows, hasNumber) {
			captions = append(captions, k)
		} else {
			shares, matrix.Channels = append(shares, k), append(matrix.Channels, all[column].Name)
		}
	}
	if len(rows) != len(shares) || len(rows) == 0 {
		return nil, fmt.Errorf("it has %d rows and %d columns of numbers, and a spillover matrix is square", len(rows), len(shares))
	}
	for _, k := range captions {
		sortRows(rows, k, matrix.Channels)
	}
	notation := t.Notation(table.Selection{Features: read})
	for _, row := range rows {
		for j, k := range shares {
			value, err := notation.Parse(withoutPercent(row.cells[k]))
			if err != nil {
				return nil, fmt.Errorf("%s, column %.40q: %.40q %w", row.place, matrix.Channels[j], row.cells[k], err)
			}
			matrix.Values = append(matrix.Values, value)
		}
	}
	return matrix, nil
}

// withoutPercent leaves 100 of 100%, since a matrix is read as percentages by its diagonal.
func withoutPercent(cell string) []byte { return []byte(strings.TrimSuffix(cell, "%")) }

// sortRows puts rows in the order of the channels, if one of their cells names those.
func sortRows(rows []textRow, cell int, channels []string) {
	places := map[string]int{}
	for i, name := range channels {
		places[fcs.Key(name)] = i + 1
	}
	place := func(row textRow) int { return places[fcs.Key(row.cells[cell])] }
	if !slices.ContainsFunc(rows, func(row textRow) bool { return place(row) == 0 }) {
		slices.SortStableFunc(rows, func(a, b textRow) int { return place(a) - place(b) })
	}
}
