package models

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
)

// Groups describes the clusters, categories or units of a model.
type Groups struct {
	// One and Many are the words for a group and for several, and Counted says what Counts counts.
	One, Many, Counted string
	Counts             []int
	Label              func(group int) string
	// Means has the plain means of each group's rows, as [nets.Profiles] does, and Overall those of all rows.
	// Both are nil where the model does not keep them.
	Means   [][]float64
	Overall []float64
	// Centres has the model's own weights for each group, with the scaling undone. They need not be the means of any rows.
	Centres nets.Matrix
	// Bounds is nil unless a group is a box.
	Bounds func(group, feature int) (low, high float64)
	// Shown says what [Groups.Value] or the bounds are, in words that can follow "each cluster has".
	Shown string
}

// WithProfiles returns the groups as some rows describe them, in place of their weights. Rows names those, as "training rows" does.
func (g Groups) WithProfiles(p *nets.Profiles, rows string) Groups {
	if p != nil {
		g.Counted, g.Counts, g.Means, g.Overall, g.Bounds = rows, p.Rows, p.Means, p.Overall, nil
		g.Shown = "the means of its " + rows + ", in the data's own units"
	}
	return g
}

// Value is the mean of a feature over a group's rows, or else its weight there. It is NaN if none of those rows has a value.
func (g Groups) Value(group, feature int) float64 {
	if g.Means != nil {
		return g.Means[group][feature]
	}
	return g.Centres.At(group, feature)
}

// Span is the distance from the least [Groups.Value] of a feature to the greatest.
func (g Groups) Span(feature int) float64 {
	least, greatest := math.Inf(1), math.Inf(-1)
	for group := range g.Counts {
		if v := g.Value(group, feature); !math.IsNaN(v) {
			least, greatest = min(least, v), max(greatest, v)
		}
	}
	return max(0, greatest-least)
}

// inUnits ends the words for a model's weights with their units. Unit scaling cannot be undone.
func inUnits(m nets.Predictor, weights string) string {
	if m.Scaling().Method == nets.Unit {
		return weights + ", in scaled space, where each row has a length of 1"
	}
	return weights + ", in the data's own units"
}

// notRowMeans says what a cluster has, in a model that lacks the means of its rows.
func notRowMeans(m nets.Predictor, weights string) string {
	return inUnits(m, weights) + " (this model does not hold the means of its rows, which may differ)"
}

// addMeans puts the means of the clusters' rows among a model's details, with null where there is no value.
func (g Groups) addMeans(details map[string]any) {
	if g.Means == nil {
		return
	}
	means := make([][]*float64, len(g.Means))
	for group, row := range g.Means {
		means[group] = make([]*float64, len(row))
		for j, mean := range row {
			if !math.IsNaN(mean) {
				means[group][j] = &row[j]
			}
		}
	}
	details["cluster_rows"], details["cluster_means"] = g.Counts, means
}

// listGroups ends the line of settings, and writes a table with a row for each winner. Counted heads the column
// of counts. Values has a map's predictions for each target, or is nil.
func listGroups(w inspection, m nets.Model, legend Legend, counted string, values [][]float64) {
	groups, names, labelled := legend.Groups(), m.Schema().FeatureNames(), len(m.Classes()) > 0
	fmt.Fprintf(w, "\nshown\teach %s has %s", groups.One, groups.Shown)
	if len(names) > mostListed {
		names = names[:mostListed]
		fmt.Fprintf(w, "\nshown\tthe first %d features; %s has them all", mostListed, w.detailsName)
	}
	spans := make([]float64, len(names))
	for j := range spans {
		spans[j] = groups.Span(j)
	}
	fmt.Fprint(w, "\n\n")
	row := func(winner []string, count, label string, features []string) {
		cells := append(slices.Clone(winner), count)
		if labelled {
			cells = append(cells, label)
		}
		cells = append(cells, features...)
		for i := range cells {
			cells[i] = safetext.Line(cells[i])
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	row(legend.Columns, counted, "label", slices.Concat(names, m.Schema().Targets[:len(values)]))
	for winner, count := range groups.Counts {
		features := make([]string, len(names))
		for i := range features {
			features[i] = groups.cell(winner, i, spans[i])
		}
		for _, column := range values {
			features = append(features, fmt.Sprintf("%.12g", column[winner]))
		}
		row(legend.Cells(winner), strconv.Itoa(count), legend.Label(winner), features)
	}
}

// cell gives a group's value in one feature, or its range if it is a box.
func (g Groups) cell(group, feature int, span float64) string {
	if g.Bounds == nil {
		return precision.Format(g.Value(group, feature), span, 5)
	}
	low, high := g.Bounds(group, feature)
	return strings.Join(slices.Compact([]string{precision.Format(low, span, 7), precision.Format(high, span, 7)}), " to ")
}
