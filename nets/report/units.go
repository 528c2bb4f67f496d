package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Limits on what pointing shows.
const (
	mostPointedUnits, mostPointedValues, mostPointedColumns = 65_536, 250_000, 100
	mostLabelsOfAUnit                                       = 3
)

// unitData is what map.js knows of the units.
type unitData struct {
	Width   int
	RowStep float64
	Shifts  []float64 // of each row, in columns
	Lines   []*line
}

// line is one row of the table that describes a unit.
type line struct {
	Name string
	// Values has a number for each unit or, with Names, a list of [index of a name, optional amount].
	Values  []any
	Names   []string `json:",omitempty"`
	Suffix  string   // of an amount
	indices map[string]int
}

// named is an item of such a list.
func (l *line) named(text string, amount ...int) []int {
	if _, known := l.indices[text]; !known {
		l.indices[text], l.Names = len(l.Names), append(l.Names, name(text))
	}
	return append([]int{l.indices[text]}, amount...)
}

func (w *writer) unitData() (d *unitData, leftOut []string) {
	m, units := w.grid, w.grid.Units
	d = &unitData{Width: m.Width, RowStep: m.RowStep()}
	for row := range m.Height {
		shift, _ := m.Position(row * m.Width)
		d.Shifts = append(d.Shifts, shift)
	}
	add := func(title string, value func(l *line, unit int) any) *line {
		l := &line{Name: name(title), indices: map[string]int{}}
		for unit := range units.Counts {
			l.Values = append(l.Values, value(l, unit))
		}
		d.Lines = append(d.Lines, l)
		return l
	}
	if m.Clusters != nil {
		add("Cluster", func(_ *line, unit int) any { return m.Clusters[unit] })
	}
	add("Hits in training", func(_ *line, unit int) any { return units.Counts[unit] })
	if len(w.Model.Classes()) > 0 {
		add("Label", func(l *line, unit int) any { return [][]int{l.named(units.Label(unit))} })
	}
	if w.Input != nil {
		add("Hits of the input", func(_ *line, unit int) any { return w.Input.hits[unit] })
		if labels := w.Input.labels; len(labels) > 0 {
			add("Labels of the input", func(l *line, unit int) any { return l.commonest(labels[unit]) })
		}
	}
	most := min(mostPointedColumns, mostPointedValues/len(units.Counts))
	targets := m.Values[:min(len(m.Values), most/2)]
	for t, values := range targets {
		span := slices.Max(values) - slices.Min(values)
		add(w.predicted(t), func(_ *line, unit int) any { return json.Number(rounded(values[unit], span)) })
	}
	columns := differingColumns(units, w.Model, most-len(targets))
	for _, column := range columns.Shown {
		add(column.Name, func(l *line, unit int) any {
			if share, category := column.Value(unit); column.Categories != nil {
				return [][]int{l.named(column.Categories[category], int(math.Round(100*share)))}
			}
			return json.Number(column.Text(unit))
		}).Suffix = "%"
	}
	if len(columns.Shown) < columns.All {
		leftOut = []string{fmt.Sprintf("Pointing shows the %d of %d columns that vary most over the map; 'vkann export --unscaled' gives them all.", len(columns.Shown), columns.All)}
	}
	if len(targets) < len(m.Values) {
		leftOut = append(leftOut, fmt.Sprintf("Pointing shows the first %d of %d targets.", len(targets), len(m.Values)))
	}
	return d, leftOut
}

// commonest lists a unit's labels with their rows, and the rest together.
func (l *line) commonest(rows map[string]int) (items [][]int) {
	labels, counts, rest := slices.Sorted(maps.Keys(rows)), []int{}, 0
	for _, label := range labels {
		counts, rest = append(counts, rows[label]), rest+rows[label]
	}
	for _, i := range greatest(counts, mostLabelsOfAUnit) {
		items, rest = append(items, l.named(labels[i], counts[i])), rest-counts[i]
	}
	if rest > 0 {
		items = append(items, l.named("others", rest))
	}
	return items
}
