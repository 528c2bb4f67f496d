package kinds

import (
	"fmt"
	"io"
	"slices"

	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/nets"
)

// storedRows is the part of trained.Model that is the same for every kind that keeps its training rows.
type storedRows struct {
	rowKeeper
	parameters any
}

type rowKeeper interface {
	nets.Predictor
	Len() int
	Rows(unscaled bool) nets.Data
}

func (m storedRows) RowWork() float64 { return 3 * float64(m.Len()*len(m.Schema().Means)) }

func (m storedRows) Export(unscaled bool) ([]string, nets.Matrix) {
	return m.Schema().FeatureNames(), m.Rows(unscaled).Matrix
}

func (m storedRows) Details() map[string]any {
	rows := m.Rows(false)
	details := map[string]any{"parameters": m.parameters, "weights": rowsOf(rows.Matrix), "labels": append([]string{}, rows.Labels...)}
	if rows.Targets != nil {
		details["values"] = rows.Targets
	}
	return details
}

func (m storedRows) Describe(w io.Writer) {
	rows, counts := m.Rows(false), map[string]int{}
	for t, name := range m.Schema().Targets {
		if t == 0 {
			fmt.Fprint(w, "\ntarget\tleast\tgreatest\n")
		}
		fmt.Fprintf(w, "%s\t%.15g\t%.15g\n", safetext.Line(name), slices.Min(rows.Targets[t]), slices.Max(rows.Targets[t]))
	}
	for _, label := range rows.Labels {
		counts[label]++
	}
	for i, class := range m.Classes() {
		if i == 0 {
			fmt.Fprint(w, "\nclass\trows\n")
		}
		fmt.Fprintf(w, "%s\t%d\n", safetext.Line(class), counts[class])
	}
}

func rowsOf(m nets.Matrix) [][]float32 { return slices.Collect(slices.Chunk(m.Values, m.Cols)) }
