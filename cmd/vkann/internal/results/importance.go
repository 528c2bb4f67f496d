package results

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/nets/validate"
)

// ByImportance lists the columns, the most important first.
func ByImportance(all *validate.Importances) []validate.Importance {
	return slices.SortedStableFunc(slices.Values(all.Columns), func(a, b validate.Importance) int { return cmp.Compare(b.Mean, a.Mean) })
}

func printImportance(table io.Writer, all *validate.Importances) {
	if all == nil {
		return
	}
	fmt.Fprintf(table, "\ncolumn\tfall in %s when shuffled\tspread\n", MeasureName(all.Measure))
	for _, c := range ByImportance(all) {
		fmt.Fprintf(table, "%s\t%.4f\t%.4f\n", safetext.Line(c.Column), c.Mean, c.Spread)
	}
}
