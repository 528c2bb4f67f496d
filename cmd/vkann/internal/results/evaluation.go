package results

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/validate"
)

// Evaluation is the outcome of `eval`.
type Evaluation struct {
	metrics.Measures
	Importance *validate.Importances `json:"importance,omitempty"`
}

// Print writes it for a person.
func (e Evaluation) Print(w io.Writer) error {
	if err := e.Measures.Print(w); err != nil || e.Importance == nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\ncolumn\tfall in %s when shuffled\tspread\n", e.Importance.Measure.Words())
	for _, c := range e.Importance.Ranked() {
		fmt.Fprintf(table, "%s\t%.4f\t%.4f\n", safetext.Line(c.Column), c.Mean, c.Spread)
	}
	return table.Flush()
}
