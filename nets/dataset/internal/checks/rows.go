package checks

import (
	"fmt"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets/message"
)

// LeftOut is the evidence of the rows that were left out as no data, by the name of their check.
type LeftOut map[string]Rows

// Rows counts some rows, and says where the first one stands.
type Rows struct {
	Count       int
	Path, Place string
}

// plus counts rows that came later.
func (r Rows) plus(later Rows) Rows {
	if r.Count == 0 {
		return later
	}
	r.Count += later.Count
	return r
}

// Add counts rows that came later.
func (l LeftOut) Add(check string, more Rows) { l[check] = l[check].plus(more) }

// leftOut makes the test for one sort of row. The format says what they are, after their count.
func leftOut(check, format string) func(any) *Finding {
	return on(func(l LeftOut) *Finding {
		rows, at := l[check], ", at "
		if rows.Count == 0 {
			return nil
		} else if rows.Count > 1 {
			at = ", the first at "
		}
		what := fmt.Sprintf(format, plural.Count(rows.Count, "row", "rows"))
		return &Finding{File: rows.Path, Place: rows.Place, Message: message.New("left out %s%s%s", what, at, rows.Place)}
	})
}
