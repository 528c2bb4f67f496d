package results

import (
	"slices"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
)

func idNames(ids []nets.IDColumn) (names []string) {
	for _, id := range ids {
		names = append(names, id.Name)
	}
	return names
}

// withIDs puts identifiers before a header. One that has the name of a result gets "input_" before it.
func withIDs(ids, header []string) []string {
	for _, name := range slices.Backward(ids) {
		for slices.Contains(header, name) {
			name = "input_" + name
		}
		header = append([]string{name}, header...)
	}
	return header
}

// appendIDs starts a line of CSV with the identifiers of a row.
func appendIDs(line []byte, ids []nets.IDColumn, row int) []byte {
	for _, id := range ids {
		line = append(append(line, safetext.Cell(id.Cells[row])...), ',')
	}
	return line
}
