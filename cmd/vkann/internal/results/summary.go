package results

import (
	"bufio"
	"fmt"
	"io"
	"slices"
)

// summary is the table that is printed for pictures. Each row is CSV, but for a last cell of hectares.
type summary struct {
	header string
	rows   []summaryRow
}

type summaryRow struct{ Cells, Hectares string }

// print leaves the hectares out unless some picture has a place.
func (s summary) print(w io.Writer) error {
	if s.header == "" {
		return nil
	}
	placed, lines := slices.ContainsFunc(s.rows, func(row summaryRow) bool { return row.Hectares != "" }), bufio.NewWriter(w)
	for _, row := range slices.Concat([]summaryRow{{s.header, "hectares"}}, s.rows) {
		if placed {
			row.Cells += "," + row.Hectares
		}
		fmt.Fprintln(lines, row.Cells)
	}
	return lines.Flush()
}
