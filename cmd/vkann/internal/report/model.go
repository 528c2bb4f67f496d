package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
)

const mostListed, mostTableRows = 20, 200

// list joins the first of a user's names, and counts the rest.
func list(names []string, most int) string {
	var shown []string
	for _, text := range names[:min(len(names), most)] {
		shown = append(shown, name(text))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

func (w *writer) addModel(context.Context) error {
	s, schema := section{Title: "Model", Guide: w.Method}, w.schema
	add := func(name, value string) {
		if value != "" {
			s.Facts = append(s.Facts, fact{name, value})
		}
	}
	add("A row is", w.rowIs())
	if w.Rows > 0 {
		add("Training rows", strconv.Itoa(w.Rows))
	}
	add("Label column", name(schema.Label))
	if classes := w.Model.Classes(); len(classes) > 0 {
		add("Classes", fmt.Sprintf("%d: %s", len(classes), list(classes, mostListed)))
	}
	add("Predicts", list(schema.Targets, mostListed))
	add("Identifiers", list(schema.IDs, mostListed))
	add("Scaling", scalingOf(w.Model.Scaling().Scale))
	if schema.NoData != nil {
		add("No data", list(strings.Fields(strings.Trim(fmt.Sprint(schema.NoData), "[]")), mostListed))
	}
	w.add(s)
	return nil
}

func (w *writer) rowIs() string {
	s, of := w.schema, "of a picture"
	if s.Bands != nil {
		of = fmt.Sprintf("of a raster, in %d of its %d bands", len(s.Bands), s.BandCount)
	}
	switch s.Pattern {
	case nets.Pixel:
		return "a pixel " + of
	case nets.Window:
		return "the window around a pixel " + of
	case nets.Image:
		return fmt.Sprintf("a whole picture of %d×%d pixels", s.Width, s.Height)
	}
	text := console.Count(len(s.Sources()), "column", "columns") + " of a table"
	if s.Categorical != nil {
		text += fmt.Sprintf(", %d of them categorical", len(s.Categorical))
	}
	return text
}

func scalingOf(scale nets.Scale) string {
	return map[nets.ScaleMethod]string{
		nets.Standard: "standard: each column of numbers to a mean of 0 and a standard deviation of 1",
		nets.MinMax:   "minmax: each column of numbers to run from 0 to 1",
		nets.Unit:     "unit: each row to a length of 1",
		nets.Range:    fmt.Sprintf("range: %g becomes 0 and %g becomes 1", scale.Low, scale.High),
		nets.None:     "none: a column of larger numbers counts for more",
	}[scale.Method]
}

func (w *writer) addColumns(context.Context) error {
	schema, sources := w.schema, w.schema.Sources()
	if schema.Pattern == nets.Image { // whose columns are pixels
		return nil
	}
	s := section{Title: "Columns", Guide: "These are what the model looks at, with their values in training. It knows nothing of values far from these."}
	t := table{Head: cells("column", "mean")}
	if schema.Least != nil {
		t.Head = append(t.Head, cells("least", "greatest")...)
	}
	numbers := len(t.Head)
	if schema.Categorical != nil {
		t.Head, t.Class = append(t.Head, cell{Text: "commonest categories"}), "words"
	}
	for i, source := range sources[:min(len(sources), mostTableRows)] {
		row, j := make([]cell, len(t.Head)), source.First
		row[0].Text = cmp.Or(source.Name, fmt.Sprint("feature ", i+1))
		switch mean := float64(schema.Means[j]) + schema.Precise[j]; {
		case source.Categories != nil:
			row[numbers].Text = commonest(source.Categories, schema.Means[j:][:source.Len()])
		case schema.Least == nil:
			row[1].Text = trained.Number(mean, 0)
		default:
			for k, value := range []float64{mean, schema.Least[j], schema.Greatest[j]} {
				row[1+k].Text = trained.Number(value, schema.Greatest[j]-schema.Least[j])
			}
		}
		t.Rows = append(t.Rows, row)
	}
	if len(sources) > mostTableRows {
		s.LeftOut = []string{fmt.Sprintf("These are the first %d of %d columns.", mostTableRows, len(sources))}
	}
	s.Tables = []table{t}
	w.add(s)
	return nil
}

// commonest lists as many categories with their shares as fit in a cell.
func commonest(categories []string, shares []float32) string {
	const room = 80
	var shown []string
	for _, i := range trained.Greatest(shares, room) {
		next := fmt.Sprintf("%.60s %.0f%%", categories[i], 100*shares[i])
		if shown != nil && len(strings.Join(shown, ", "))+len(next) > room {
			return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(categories)-len(shown))
		}
		shown = append(shown, next)
	}
	return strings.Join(shown, ", ")
}

func (w *writer) addSettings(context.Context) error {
	all := map[string]any{"kind": w.Model.Kind()}
	for _, settings := range w.Settings {
		text, err := json.Marshal(settings)
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber() // for a seed's digits
		if err := cmp.Or(err, decoder.Decode(&all)); err != nil {
			return err
		}
	}
	s := section{Title: "Settings", Guide: "The model's file records these settings of its training. " +
		"They are for whoever repeats it, and 'vkann train " + w.Model.Kind() + " --help' explains them, with the defaults of any others."}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		s.Facts = append(s.Facts, fact{strings.ReplaceAll(key, "_", " "), spell(all[key])})
	}
	w.add(s)
	return nil
}

// spell writes a value of JSON for a person.
func spell(value any) string {
	var parts []string
	switch v := value.(type) {
	case nil:
	case bool:
		return map[bool]string{false: "no", true: "yes"}[v]
	case []any:
		for _, item := range v {
			parts = append(parts, spell(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+" "+spell(v[key]))
		}
		return strings.Join(parts, " ")
	case json.Number:
		if number, err := v.Float64(); err == nil && strings.Contains(string(v), ".") {
			return fmt.Sprintf("%.6g", number)
		}
		return string(v)
	default:
		return fmt.Sprint(v)
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
