package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
)

const mostTableRows = 200

// list joins as many of a user's names as fit in a line or two, and counts the rest.
func list(names []string) (text string) {
	const room = 80
	for i, next := range names {
		switch next = shorten(next, room); {
		case i == 0:
			text = next
		case len(text)+len(next) > room:
			return fmt.Sprintf("%s and %d more", text, len(names)-i)
		default:
			text += ", " + next
		}
	}
	return text
}

func listNumbers(values []int) string {
	return list(strings.Fields(strings.Trim(fmt.Sprint(values), "[]")))
}

func (w *writer) addModel() {
	s, schema := section{Title: "Model", Guide: w.Method}, w.schema
	add := func(name, value string) {
		if value != "" {
			s.Facts = append(s.Facts, fact{name, value})
		}
	}
	add("A row is", w.rowIs())
	if w.TrainingRows > 0 {
		add("Training rows", strconv.Itoa(w.TrainingRows))
	}
	add("Label column", name(schema.Label))
	if classes := w.Model.Classes(); len(classes) > 0 {
		add("Classes", fmt.Sprintf("%d: %s", len(classes), list(classes)))
	}
	add("Predicts", list(schema.Targets))
	add("Identifiers", list(schema.IDs))
	add("Scaling", scalingOf(w.Model.Scaling().Scale))
	for _, fact := range w.Reading() {
		add(strings.ToUpper(fact.Name[:1])+fact.Name[1:], list(fact.Values))
	}
	w.add(s)
}

func (w *writer) rowIs() string {
	s, of := w.schema, "of a picture"
	if s.Bands != nil {
		of = fmt.Sprintf("of a raster of %d bands, of which it uses, in this order: %s", s.BandCount, listNumbers(s.Bands))
	}
	if s.HasBandNames() {
		of = fmt.Sprintf("of a raster of %d bands, of which it uses %s", s.BandCount, list(s.BandNames()))
	}
	switch s.Pattern {
	case nets.Pixel:
		return "a pixel " + of
	case nets.Window:
		return "the window around a pixel " + of
	case nets.Image:
		return fmt.Sprintf("a whole picture of %d×%d pixels", s.Width, s.Height)
	}
	if s.Cytometry != nil {
		return "an event of an FCS file, in " + plural.Count(len(s.Sources()), "channel", "channels")
	}
	text := plural.Count(len(s.Sources()), "column", "columns") + " of a table"
	if s.Categorical != nil {
		text += fmt.Sprintf(", %d of them categorical", len(s.Categorical))
	}
	return text
}

func scalingOf(scale nets.Scale) string {
	return map[nets.ScaleMethod]string{
		nets.Standard: "standard: each column of numbers to mean 0 and deviation 1",
		nets.Robust:   "robust: each column of numbers to median 0 and interquartile range 1",
		nets.MinMax:   "minmax: each column of numbers to run from 0 to 1",
		nets.Unit:     "unit: each row to a length of 1. The values of units, clusters and categories are of such rows, and not in the data's own units",
		nets.Range:    fmt.Sprintf("range: %g becomes 0 and %g becomes 1", scale.Low, scale.High),
		nets.Shift:    "shift: only a large offset is taken away, and a column of larger numbers counts for more",
		nets.None:     "none: a column of larger numbers counts for more",
	}[scale.Method]
}

func (w *writer) addColumns() {
	schema, sources := w.schema, w.schema.Sources()
	if schema.Pattern == nets.Image { // whose columns are pixels
		return
	}
	s := section{Title: "Columns", Guide: "These are what the model looks at, with their values in training. It knows nothing of values far from these."}
	numbers, words := table{Head: cells("column", "mean")}, table{Class: "words", Head: cells("column", "categories", "the commonest")}
	if schema.Least != nil {
		numbers.Head = append(numbers.Head, cells("least", "greatest")...)
	}
	names := schema.ColumnNames()
	for i, source := range sources[:min(len(sources), mostTableRows)] {
		title, j := names[i], source.First
		switch mean := float64(schema.Means[j]) + schema.Precise[j]; {
		case source.Categories != nil:
			words.Rows = append(words.Rows, cells(title, strconv.Itoa(source.Len()), commonest(source.Categories, schema.Means[j:][:source.Len()])))
		case schema.Least == nil:
			numbers.Rows = append(numbers.Rows, cells(title, rounded(mean, 0)))
		default:
			low, high := schema.Least[j], schema.Greatest[j]
			numbers.Rows = append(numbers.Rows, cells(title, rounded(mean, high-low), rounded(low, high-low), rounded(high, high-low)))
		}
	}
	if len(sources) > mostTableRows {
		s.LeftOut = []string{fmt.Sprintf("These are the first %d of %d columns.", mostTableRows, len(sources))}
	}
	s.Tables = slices.DeleteFunc([]table{numbers, words}, func(t table) bool { return t.Rows == nil })
	w.add(s)
}

func commonest(categories []string, shares []float32) string {
	var all []string
	for _, i := range greatest(shares, len(shares)) {
		all = append(all, fmt.Sprintf("%s %.0f%%", categories[i], 100*shares[i]))
	}
	return list(all)
}

func (w *writer) addSettings() error {
	all := map[string]any{"kind": w.Model.Kind()}
	for _, settings := range w.Parameters {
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
