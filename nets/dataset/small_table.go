package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// This file reads the small tables that go with the data, such as a legend or a spillover matrix.

func openSmallTable(s *source.Source, encoding string, header Header, knownNames func(cells []string) bool) (table.Table, error) {
	return openTableFormat(s, table.Options{
		Encoding: encoding, Header: string(header), Note: func(message.Finding) {}, Allows: func(string) bool { return false }, KnownNames: knownNames,
	})
}

// textRow is some of a row's cells, without the spaces around them, and where it stands.
type textRow struct {
	cells []string
	place string
}

// readTexts reads some columns of a small table. It passes over the rows in which they are all empty.
func readTexts(ctx context.Context, t table.Table, read []int, mostRows int) (rows []textRow, _ error) {
	selection := table.Selection{Features: []int{table.None}, Label: table.None, Texts: read} // a reader counts its rows by their features
	for next := t.Rows(selection); len(rows) <= mostRows; {
		block, err := next(ctx)
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err := cmp.Or(err, block.Err); err != nil {
			return nil, err
		}
		for i := range block.Values {
			row := textRow{place: block.Name(i)}
			for _, cells := range block.Texts {
				row.cells = append(row.cells, strings.TrimSpace(cells[i]))
			}
			if cmp.Or(row.cells...) != "" {
				rows = append(rows, row)
			}
		}
	}
	return nil, fmt.Errorf("it has more than %d rows", mostRows)
}
