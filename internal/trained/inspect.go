package trained

import (
	"fmt"
	"io"
	"maps"
	"strings"
	"text/tabwriter"

	"github.com/vkann/vkann/internal/safetext"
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
	if schema.Label != "" {
		fmt.Fprintf(table, "label\t%s\n", safetext.Line(schema.Label))
	}
	if classes := m.Classes(); len(classes) > 0 {
		fmt.Fprintf(table, "classes\t%d%s\n", len(classes), listed(classes))
	}
	m.Describe(table)
	return table.Flush()
}

func inputName(schema nets.Schema) string {
	switch schema.Pattern {
	case nets.Pixel:
		return "pixel"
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

func featureName(schema nets.Schema, i int) string {
	if schema.Columns == nil {
		return fmt.Sprint("feature ", i+1)
	}
	return safetext.Line(schema.Columns[i])
}

func scaleName(scale nets.Scale) string {
	if scale.Method == nets.Range {
		return fmt.Sprintf("range %g:%g", scale.Low, scale.High)
	}
	return string(scale.Method)
}
