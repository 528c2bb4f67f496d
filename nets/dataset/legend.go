package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
)

// legendColumns has the names that each of a legend's columns may have.
var legendColumns = [][]string{{"label", "class"}, {"code", "value"}, {"color", "colour"}}

// ReadLegend reads a table with a column label, and code or color or both, for WithLegend in package models. Of the options it heeds Encoding.
func ReadLegend(ctx context.Context, path string, o Options) ([]nets.LegendEntry, error) {
	entries, err := readLegend(ctx, path, o)
	return entries, filename.Wrap(path, err)
}

func readLegend(ctx context.Context, path string, o Options) (entries []nets.LegendEntry, _ error) {
	const mostEntries = 1 << 16
	s, err := source.Open(path, cmp.Or[io.Reader](o.Stdin, os.Stdin))
	if err != nil {
		return nil, err
	}
	defer s.Close()
	t, err := openSmallTable(s, o.Encoding, WithHeader, func(cells []string) bool { return findLegendColumns(cells) != nil })
	if err != nil {
		return nil, err
	}
	defer t.Close()
	var names []string
	all, _ := t.Columns()
	for _, column := range all {
		names = append(names, column.Name)
	}
	places := findLegendColumns(names)
	if places == nil {
		return nil, fmt.Errorf("a legend needs the columns label,code,color, of which code or color may be left out; it has %s", columns.List(names))
	}
	read := slices.DeleteFunc(slices.Clone(places), func(column int) bool { return column == table.None })
	rows, err := readTexts(ctx, t, read, mostEntries)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		var cells [3]string
		for i, column := range places {
			if column != table.None {
				cells[i] = row.cells[slices.Index(read, column)]
			}
		}
		entry, err := parseLegendEntry(cells[0], cells[1], cells[2])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", row.place, err)
		}
		entries = append(entries, entry)
	}
	return entries, model.CheckLegend(entries)
}

// findLegendColumns gives the place of each of the legendColumns, or table.None. It is nil unless the label and another are there.
func findLegendColumns(names []string) (places []int) {
	for _, spellings := range legendColumns {
		places = append(places, slices.IndexFunc(names, func(name string) bool { return slices.Contains(spellings, category.Fold(name)) }))
	}
	if places[0] == table.None || max(places[1], places[2]) == table.None {
		return nil
	}
	return places
}

func parseLegendEntry(label, code, color string) (nets.LegendEntry, error) {
	entry := nets.LegendEntry{Label: category.Spell(label), Color: color}
	if !utf8.ValidString(label) {
		return entry, message.New("%.40q is not UTF-8; save the legend so, or name its encoding with %s", label, message.Name("Options.Encoding"))
	}
	if c, is := colors.Parse(color); is {
		entry.Color = colors.Hex(c)
	}
	if code != "" {
		number, err := strconv.ParseFloat(code, 64)
		if err != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
			return entry, fmt.Errorf("%.40q is no code: want a whole number of up to 32 bits", code)
		}
		entry.Code = new(int(number))
	}
	return entry, model.CheckLegend([]nets.LegendEntry{entry})
}
