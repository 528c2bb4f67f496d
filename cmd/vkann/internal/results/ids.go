package results

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// afterIDs matches a header that may have some of the identifiers before it, and no column of the user's own.
// An identifier that was given by its number can have any name.
func afterIDs(ids []string, header string) *regexp.Regexp {
	names, numbered := []string{`id\d*`}, 0
	for _, id := range ids {
		if _, err := strconv.Atoi(id); err == nil {
			numbered++
		}
		names = append(names, regexp.QuoteMeta(safetext.Cell(strings.ToValidUTF8(id, ""))))
	}
	if ids == nil {
		return regexp.MustCompile(`^` + header + `$`)
	}
	known := `((input_)*(?i:` + strings.Join(names, "|") + `),)*`
	return regexp.MustCompile(`^` + known + strings.Repeat(`(([^,]*|"([^"]|"")*"),`+known+`)?`, numbered) + header + `$`)
}
