package summary

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/models"
)

// Table is a finished summary.
type Table struct {
	// By names what groups the rows, and is empty if nothing does.
	By string
	// Numeric names the columns that have means and medians, and Categories the values that have shares.
	Numeric    []string
	Categories []Category
	// Rows has one for each cluster within each group, even if none of the input's rows lie there.
	Rows []Row
	// Notes say what was left out or estimated.
	Notes models.Notes
}

// Category is one value of a column.
type Category struct{ Column, Value string }

// Row describes one cluster within one group.
type Row struct {
	// Group is empty for the rows that have a gap in the column that groups them.
	// Cluster is a number or a class. For the rows that no category of ART takes it is −1, or an empty class.
	Group, Cluster string
	// Rows counts the input's, and Share is their share of the group.
	Rows  int
	Share float64
	// Means and Medians follow the table's Numeric, and Shares its Categories. Each is over the rows that have a value
	// in that column, and is NaN if none has.
	Means, Medians, Shares []float64
}

// Table ends the summary, which can then take no more batches.
func (s *Summary) Table(ctx context.Context) (Table, error) {
	s.file = len(s.files)
	if err := s.settleMedians(ctx); err != nil {
		return Table{}, err
	}
	t := Table{By: s.by}
	places := s.chooseColumns(&t)
	s.addDoubts(&t)
	unclustered := slices.ContainsFunc(s.groups, func(g *group) bool { return g.cells[0] >= 0 })
	for _, g := range s.sortedGroups() {
		total := 0
		for _, cell := range g.cells {
			total += s.rowsIn(int(cell))
		}
		for i, cell := range g.cells {
			if i == 0 && !unclustered {
				continue
			}
			row := Row{Group: g.name, Cluster: s.clusters.name(i - 1), Rows: s.rowsIn(int(cell))}
			row.Share = float64(row.Rows) / float64(total)
			for k, c := range s.columns {
				if c.numeric {
					mean, median := c.numbers.of(int(cell))
					row.Means, row.Medians = append(row.Means, mean), append(row.Medians, median)
				}
				row.Shares = c.appendShares(row.Shares, int(cell), places[k])
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t, ctx.Err()
}

func (s *Summary) rowsIn(cell int) int {
	if cell < 0 {
		return 0
	}
	return s.rows[cell]
}

// sortedGroups leaves files in their order, sorts other groups as classes are, and puts the gaps last.
func (s *Summary) sortedGroups() (sorted []*group) {
	if s.by == "" || s.byFile {
		return s.groups
	}
	var names []string
	for _, g := range s.groups {
		names = append(names, g.name)
	}
	for _, name := range labelset.Sort(names) {
		sorted = append(sorted, s.byName[name])
	}
	if gaps := s.byName[""]; gaps != nil {
		sorted = append(sorted, gaps)
	}
	return sorted
}

func (t *Table) note(warning bool, format string, args ...any) {
	t.Notes = append(t.Notes, models.Note{Message: message.New(format, args...), Warning: warning})
}

// chooseColumns names the table's columns. For each of the input's that gets shares, it returns the places of its values.
func (s *Summary) chooseColumns(t *Table) [][]int32 {
	places, room := make([][]int32, len(s.columns)), MostCells/max(1, len(s.groups)*s.clusters.count)
	for k, c := range s.columns {
		if c.numeric {
			t.Numeric = append(t.Numeric, c.name)
		}
		switch {
		case c.tooMany:
			t.note(false, "column %.60q has over %d values, so it has no shares", c.name, c.mostValues())
		case c.namesRows():
			t.note(false, "column %.60q has another value in each row, so it has no shares", c.name)
		case !c.categorical && len(c.values) > max(0, room-len(t.Categories)):
			t.note(true, "column %.60q has no shares, since they would pass the limit of %d cells", c.name, MostCells)
		default:
			var listed []string
			listed, places[k] = c.listValues()
			for _, value := range listed {
				t.Categories = append(t.Categories, Category{c.name, value})
			}
		}
	}
	return places
}

// addDoubts notes what was passed over or estimated, and what may not have been read as it was meant.
func (s *Summary) addDoubts(t *Table) {
	smallestSample := math.MaxInt
	for _, c := range s.columns {
		smallestSample = min(smallestSample, cmp.Or(c.numbers.smallestSample, math.MaxInt))
		if c.unread > 0 {
			t.note(true, "column %.60q has %s, such as %s; its means and medians pass over them",
				c.name, plural.Count(c.unread, "cell that gives no number", "cells that give no number"), c.firstUnread)
		}
	}
	if smallestSample < math.MaxInt {
		t.note(false, "past %d rows, the medians of the larger clusters are estimated, each from %d values or more", MostExactRows, smallestSample)
	}
	if i := slices.IndexFunc(t.Categories, func(c Category) bool { return c.Value == "NA" && !s.byColumn[c.Column].categorical }); i >= 0 {
		t.note(true, "NA is counted as a value among words, as in column %.60q; %s makes it a gap", t.Categories[i].Column, message.Set("Options.NoData", "NA"))
	}
	if s.byFile && s.byColumn[ByFile] != nil {
		t.note(true, "the groups are the input files, and not the values of the column %q; give that column by its number to group by it", ByFile)
	}
	names := map[string]int{}
	for i := 0; !s.byFile && i < len(s.groups); i++ {
		names[s.groups[i].name] = 1
	}
	if aliases := labelset.Alike(nil, names); len(aliases) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(aliases)))
		t.note(true, "%.40q and %.40q are two groups, though they differ only in case or markup", aliases[first], first)
	}
}

var leadingColumns = []string{"cluster", "rows", "share"}

// WriteCSV writes the group under its own name, cluster, rows and share, then mean:NAME and median:NAME, and then share:NAME=VALUE.
// NaN is an empty cell, and text that a spreadsheet would run as a formula is made harmless.
func (t Table) WriteCSV(w io.Writer) error {
	out := bufio.NewWriter(w)
	line := []byte(safetext.Row(t.Header()...))
	for _, row := range t.Rows {
		_, _ = out.Write(append(line, '\n')) // Flush returns the first error
		line = line[:0]
		if t.By != "" {
			line = append(append(line, safetext.Cell(row.Group)...), ',')
		}
		line = appendNumbers(append(line, safetext.Cell(row.Cluster)...), row.Numbers())
	}
	_, _ = out.Write(append(line, '\n'))
	return out.Flush()
}

// Numbers gives the row's values for the columns of [Table.Header] that follow its cluster.
func (r Row) Numbers() []float64 {
	numbers := append(make([]float64, 0, 2+2*len(r.Means)+len(r.Shares)), float64(r.Rows), r.Share)
	for k, mean := range r.Means {
		numbers = append(numbers, mean, r.Medians[k])
	}
	return append(numbers, r.Shares...)
}

// Header names the columns of [Table.WriteCSV]. It puts "input_" before the groups' name if a result has it, as the results of classifying do with an identifier's.
func (t Table) Header() []string {
	header := slices.Clone(leadingColumns)
	for _, name := range t.Numeric {
		header = append(header, "mean:"+name, "median:"+name)
	}
	for _, c := range t.Categories {
		header = append(header, "share:"+c.Column+"="+c.Value)
	}
	if t.By == "" {
		return header
	}
	by := t.By
	for slices.Contains(header, by) {
		by = "input_" + by
	}
	return slices.Insert(header, 0, by)
}

// appendNumbers writes each after a comma, with the fewest digits that give it back, and an exponent only if it is tiny or huge.
func appendNumbers(line []byte, numbers []float64) []byte {
	for _, v := range numbers {
		line = append(line, ',')
		switch size := math.Abs(v); {
		case size == 0 || size >= 1e-5 && size < 1e21:
			line = strconv.AppendFloat(line, v, 'f', -1, 64)
		case !math.IsNaN(v):
			line = strconv.AppendFloat(line, v, 'g', -1, 64)
		}
	}
	return line
}
