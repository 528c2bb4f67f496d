package models

import (
	"fmt"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
)

// This file has what k-NN and Parzen share: a model that keeps its training rows.

const holdsEveryRow = "its model holds every row"

type storedRows interface {
	nets.Predictor
	Len() int
	Rows(unscaled bool) nets.Data
}

func describeStoredRows(m storedRows, config any, d *Description) {
	d.Legend, d.Parameters, d.TrainingRows = supervisedLegend(m), []any{config}, m.Len()
	d.RowCost, d.spareResults = 3*float64(m.Len()*len(m.Schema().Means)), len(m.Classes())
	d.Weights = func(unscaled bool) ([]string, nets.Matrix) { return m.Schema().FeatureNames(), m.Rows(unscaled).Matrix }
	d.targetValues = func() [][]float64 { return m.Rows(false).Targets }
	d.details = func() map[string]any { return storedRowsDetails(m, config) }
	d.inspect = func(w inspection) { inspectStoredRows(w, m) }
}

func storedRowsDetails(m storedRows, config any) map[string]any {
	rows := m.Rows(false)
	details := map[string]any{"parameters": config, "weights": rowsOf(rows.Matrix), "labels": append([]string{}, rows.Labels...)}
	if rows.Targets != nil {
		details["values"] = rows.Targets
	}
	return details
}

func inspectStoredRows(w io.Writer, m storedRows) {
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
