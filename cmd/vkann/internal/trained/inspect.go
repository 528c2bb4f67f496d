package trained

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/nets"
)

// mostListed bounds the names on one line of text; JSON has them all.
const mostListed = 48

// InspectJSON writes all that a model holds.
func InspectJSON(w io.Writer, m Model) error {
	schema := m.Schema()
	all := map[string]any{
		"kind": m.Kind(), "features": len(schema.Means), "input": inputName(schema),
		"columns": append([]string{}, schema.Columns...), "label": schema.Label, "classes": append([]string{}, m.Classes()...),
		"scale": m.Scaling().Scale,
	}
	if schema.NoData != nil {
		all["nodata"] = noData(schema)
	}
	if schema.Categorical != nil {
		all["categorical"] = schema.Categorical
	}
	if schema.Targets != nil {
		all["targets"] = schema.Targets
	}
	if schema.IDs != nil {
		all["ids"] = schema.IDs
	}
	if schema.Bands != nil {
		all["bands"], all["band_count"] = schema.Bands, schema.BandCount
	}
	if schema.SixteenBit {
		all["deep"] = true
	}
	maps.Copy(all, m.Details())
	return safetext.JSON(w, all)
}

// Inspect describes a model to a person.
func Inspect(w io.Writer, m Model) error {
	schema, table := m.Schema(), tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "kind\t%s, %s\n", m.Kind(), m.Summary())
	fmt.Fprintf(table, "input\t%s\n", inputName(schema))
	fmt.Fprintf(table, "features\t%d%s\n", len(schema.Means), listed(schema.Columns))
	for i, source := range schema.Sources() {
		if source.Categories != nil {
			fmt.Fprintf(table, "categorical\t%s, %d%s\n", safetext.Line(cmp.Or(source.Name, fmt.Sprint("feature ", i+1))), source.Len(), listed(source.Categories))
		}
	}
	if schema.IDs != nil {
		fmt.Fprintf(table, "identifiers\t%d%s\n", len(schema.IDs), listed(schema.IDs))
	}
	if schema.Bands != nil {
		fmt.Fprintf(table, "bands\t%v of %d\n", schema.Bands, schema.BandCount)
	}
	if schema.SixteenBit {
		fmt.Fprint(table, "depth\t16 bits\n")
	}
	if schema.Label != "" {
		fmt.Fprintf(table, "label\t%s\n", safetext.Line(schema.Label))
	}
	if schema.Targets != nil {
		fmt.Fprintf(table, "targets\t%d%s\n", len(schema.Targets), listed(schema.Targets))
	}
	if classes := m.Classes(); len(classes) > 0 {
		fmt.Fprintf(table, "classes\t%d%s\n", len(classes), listed(classes))
	}
	fmt.Fprintf(table, "scaling\t%s\n", scaleName(m.Scaling().Scale))
	if schema.NoData != nil {
		fmt.Fprintf(table, "no data\t%s\n", strings.Join(noData(schema), ", "))
	}
	m.Describe(table)
	return table.Flush()
}

// noData spells the values as --nodata takes them, since JSON has no NaN.
func noData(schema nets.Schema) (values []string) {
	for _, v := range schema.NoData {
		values = append(values, strconv.FormatFloat(v, 'g', -1, 64))
	}
	return values
}

func inputName(schema nets.Schema) string {
	switch schema.Pattern {
	case nets.Pixel, nets.Window:
		return string(schema.Pattern)
	case nets.Image:
		return fmt.Sprintf("image %dx%d", schema.Width, schema.Height)
	}
	return "table"
}

func listed(names []string) string {
	if len(names) == 0 {
		return ""
	}
	text := ": " + safetext.Line(strings.Join(names[:min(len(names), mostListed)], ", "))
	if len(names) > mostListed {
		text += ", ..."
	}
	return text
}

// DescribeWinners ends the line of settings, and writes a table with a row for each category or unit.
func DescribeWinners(w io.Writer, m Model, legend Legend, counted string, count func(winner int) int, cell func(winner, feature int) string) {
	names, labelled := m.Schema().FeatureNames(), len(m.Classes()) > 0
	if len(names) > mostListed {
		names = names[:mostListed]
		fmt.Fprintf(w, "\nshown\tthe first %d features; --json has them all", mostListed)
	}
	fmt.Fprint(w, "\n\n")
	var values [][]float64
	var targets []string
	if units, can := m.(interface{ Values() [][]float64 }); can && legend.OnLattice {
		values, targets = units.Values(), m.Schema().Targets
	}
	row := func(cells []string, count, label string, features []string) {
		cells = append(cells, count)
		if labelled {
			cells = append(cells, label)
		}
		cells = append(cells, features...)
		for i := range cells {
			cells[i] = safetext.Line(cells[i])
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	row(legend.Columns, counted, "label", slices.Concat(names, targets))
	for winner := range legend.Winners {
		features := make([]string, len(names))
		for i := range features {
			features[i] = cell(winner, i)
		}
		for _, column := range values {
			features = append(features, fmt.Sprintf("%.12g", column[winner]))
		}
		row(legend.Cells(winner), strconv.Itoa(count(winner)), legend.Label(winner), features)
	}
}

// Codebook is a model whose winners have weights in the data's own units, and hits.
type Codebook interface {
	Model
	Hits() []int
}

// DescribeCodebook is DescribeWinners for such a model.
func DescribeCodebook(w io.Writer, m Codebook, counted string) {
	_, weights := m.Export(true)
	hits := m.Hits()
	DescribeWinners(w, m, m.Legend(), counted, func(winner int) int { return hits[winner] }, func(winner, feature int) string {
		return fmt.Sprintf("%.5g", weights.Row(winner)[feature])
	})
}

func scaleName(scale nets.Scale) string {
	if scale.Method == nets.Range {
		return fmt.Sprintf("range %g:%g", scale.Low, scale.High)
	}
	return string(scale.Method)
}
