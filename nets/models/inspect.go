package models

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
)

// mostListed bounds the names on one line of Inspect. Details has them all.
const mostListed = 48

// Details gives all that the model holds, with its weights, as values that encode as JSON.
func (d *Description) Details() map[string]any {
	m, schema := d.model, d.model.Schema()
	all := map[string]any{
		"kind": m.Kind(), "features": len(schema.Means), "input": inputName(schema),
		"columns": append([]string{}, schema.Columns...), "label": schema.Label, "classes": append([]string{}, m.Classes()...),
		"scale": m.Scaling().Scale,
	}
	if transforms := transformsByName(schema); len(transforms) > 0 {
		all["transforms"] = transforms
	}
	if schema.NoData != nil {
		all["nodata"] = noData(schema)
	}
	if len(schema.NoDataText) > 0 {
		all["nodata_text"] = schema.NoDataText
	}
	if schema.Missing != "" {
		all["missing"] = schema.Missing
	}
	if len(schema.Units) > 0 {
		all["column_units"] = schema.Units // "units" would read as a map's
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
	if schema.BandDetails != nil {
		all["band_details"], all["stacked"] = schema.BandDetails, schema.Stacked
	}
	if schema.Cytometry != nil {
		all["cytometry"] = schema.Cytometry
	}
	if schema.Unlabelled != nil {
		all["unlabelled"] = schema.Unlabelled
	}
	if schema.Legend != nil {
		all["legend"] = schema.Legend
	}
	if schema.SixteenBit {
		all["deep"] = true
	}
	if schema.Threshold != 0 {
		all["decision"] = map[string]any{"class": schema.Positive, "threshold": schema.Threshold} // "threshold" is Parzen's, for anomalies
	}
	if test := metrics.TestOf(m); test != nil {
		all["test"] = test.Measures
	}
	maps.Copy(all, d.details())
	return all
}

// inspection takes lines of cells with tabs between them.
type inspection struct {
	io.Writer
	detailsName string
}

// Inspect describes the model to a person. Where it leaves something out, it refers to Details, under the name by which the reader can ask for that.
func (d *Description) Inspect(w io.Writer, detailsName string) error {
	m := d.model
	schema, table := m.Schema(), tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "kind\t%s, %s\n", m.Kind(), d.Summary)
	fmt.Fprintf(table, "input\t%s\n", inputName(schema))
	features := schema.Columns
	if schema.Cytometry != nil {
		features = describeChannels(schema)
	}
	fmt.Fprintf(table, "features\t%d%s\n", len(schema.Means), listed(features))
	names := schema.ColumnNames()
	for i, source := range schema.Sources() {
		if source.Categories != nil {
			fmt.Fprintf(table, "categorical\t%s, %d%s\n", safetext.Line(names[i]), source.Len(), listed(source.Categories))
		}
	}
	if schema.IDs != nil {
		fmt.Fprintf(table, "identifiers\t%d%s\n", len(schema.IDs), listed(schema.IDs))
	}
	if schema.Bands != nil {
		fmt.Fprintf(table, "bands\t%v of %d%s\n", schema.Bands, schema.BandCount, map[bool]string{true: ", stacked from files"}[schema.Stacked])
	}
	if schema.HasBandNames() {
		fmt.Fprintf(table, "band names\t%d%s\n", len(schema.Bands), listed(schema.BandNames()))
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
	for _, fact := range d.Reading() {
		fmt.Fprintf(table, "%s\t%s\n", fact.Name, safetext.Line(strings.Join(fact.Values, ", ")))
	}
	d.inspect(inspection{table, detailsName})
	test := metrics.TestOf(m)
	if err := table.Flush(); err != nil || test == nil {
		return err
	}
	fmt.Fprintf(w, "\nTested on %s:\n", safetext.Line(test.Summary()))
	return test.Measures.Print(w)
}

// Fact is a named list of values.
type Fact struct {
	Name   string
	Values []string
}

// Reading lists what the model remembers about how its cells are read, the columns that it passes over, and any threshold. The texts are as the user's files had them.
func (d *Description) Reading() []Fact {
	schema := d.model.Schema()
	var units, constants []string
	for _, column := range slices.Sorted(maps.Keys(schema.Units)) {
		units = append(units, column+" in "+schema.Units[column])
	}
	for j, name := range schema.FeatureNames() {
		if schema.IsConstant(j) && !schema.CountsConstants {
			constants = append(constants, name)
		}
	}
	if len(constants) > mostListed {
		constants = append(constants[:mostListed], "...")
	}
	var threshold []string
	if schema.Threshold != 0 {
		threshold = []string{fmt.Sprintf("%s from a probability of %g", schema.Positive, schema.Threshold)}
	}
	return slices.DeleteFunc(append(cytometryFacts(schema), []Fact{
		{"transforms", describeTransforms(schema)},
		{"no data", append(noData(schema), schema.NoDataText...)},
		{"missing values", strings.Fields(schema.Missing)},
		{"column units", units},
		{"constant", constants},
		{"threshold", threshold},
	}...), func(f Fact) bool { return len(f.Values) == 0 })
}

// noData spells the values as text, since JSON has no NaN.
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

func rowsOf(m nets.Matrix) [][]float32 { return slices.Collect(slices.Chunk(m.Values, m.Cols)) }

func scaleName(scale nets.Scale) string {
	if scale.Method == nets.Range {
		return fmt.Sprintf("range %g:%g", scale.Low, scale.High)
	}
	return string(scale.Method)
}
