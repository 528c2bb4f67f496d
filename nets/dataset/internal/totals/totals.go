// Package totals finds the rows of a table that sum up other rows: totals, subtotals and averages.
//
// A name alone is not enough, since Average can be a class and Total a company. A row with such a name must add up
// or stand out, and one without must do both.
package totals

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Finder takes the batches of one table, in order.
type Finder struct {
	features []int // those that it adds up, after the targets
	state
	// ordinary has the names that have turned out to be values like any other.
	ordinary map[string]bool
}

// state is what the rows so far add up to, without those that were found.
type state struct {
	all sums
	// marks has all as it was at the start, and after each of the latest rows that were found or named. A subtotal covers the rows since one of them.
	marks []sums
	// foot has the names of the latest rows, for as long as they have all been found. A median or a maximum is told by standing there.
	foot []string
}

const mostColumns, mostMarks, mostNames = 64, 32, 4096

// NewFinder takes the features that hold numbers, the number of targets, and a model's classes and categories.
func NewFinder(numeric []int, targets int, ordinary []string) *Finder {
	f := &Finder{features: numeric[:min(len(numeric), mostColumns)], ordinary: map[string]bool{}}
	for _, name := range ordinary {
		if table.SummaryOf(name) != table.NoSummary {
			f.ordinary[name] = true
		}
	}
	f.all = newSums(targets + len(f.features))
	f.marks = []sums{f.all.clone()}
	return f
}

// Find lists a batch's rows that sum up others. It looks at absent rows too, since those may be another rank's.
func (f *Finder) Find(b *batch.Batch) (rows []int) {
	names := f.namesOf(b)
	if len(f.all) == 0 || len(names) == 0 && f.addIfUsual(b) {
		return nil
	}
	for before := f.state; ; {
		f.state = state{before.all.clone(), slices.Clone(before.marks), slices.Clone(before.foot)}
		found := f.scan(b, names)
		if !f.reviewNames(names, found) {
			return slices.Sorted(maps.Keys(found))
		}
	}
}

// namesOf has, by row, a cell that may say that the row sums up others.
func (f *Finder) namesOf(b *batch.Batch) map[int]string {
	names := map[int]string{}
	look := func(row int, cell string) {
		if table.SummaryOf(cell) > table.SummaryOf(names[row]) && !f.ordinary[cell] {
			names[row] = cell
		}
	}
	for _, cells := range append(slices.Clip(b.Texts), b.Labels) {
		for row, cell := range cells {
			if table.SummaryOf(cell) != table.NoSummary {
				look(row, cell)
			}
		}
	}
	for _, fault := range b.Faults {
		look(fault.Row, fault.Cell)
	}
	for row, cell := range b.Captions {
		look(row, cell)
	}
	return names
}

// addIfUsual takes a batch as a whole, if none of its values stands out from the earlier ones.
func (f *Finder) addIfUsual(b *batch.Batch) bool {
	part, ranges := newSums(len(f.all)), b.Ranges()
	for t, targets := range b.Targets {
		for _, v := range targets {
			part[t].add(v)
		}
	}
	for k, j := range f.features {
		part[len(b.Targets)+k] = column{ranges.Sums[j], ranges.Counts[j], float64(ranges.Least[j]), float64(ranges.Greatest[j])}
	}
	for k, c := range part {
		if c.largest() > standsOut*f.all[k].largest() {
			return false
		}
	}
	for k, c := range part {
		all := &f.all[k]
		*all = column{all.sum + c.sum, all.count + c.count, min(all.least, c.least), max(all.greatest, c.greatest)}
	}
	f.foot = nil
	return true
}

// read puts a row's targets and features in values.
func (f *Finder) read(b *batch.Batch, row int, values []float64) {
	for t, targets := range b.Targets {
		values[t] = targets[row]
	}
	for k, j := range f.features {
		values[len(b.Targets)+k] = float64(b.Values[row*b.Cols+j])
	}
}

func (f *Finder) scan(b *batch.Batch, names map[int]string) map[int]bool {
	const footRows = 3 // a row of totals may have a row or two under it, such as one of means
	found, values := map[int]bool{}, make([]float64, len(f.all))
	for row := range b.Rows {
		f.read(b, row, values)
		var kind table.Summary
		if len(names) > 0 {
			kind = table.SummaryOf(names[row])
		}
		atTop := f.all.rows() == 0 && !b.Live
		var summary bool
		switch {
		case kind != table.NoSummary:
			summary = f.fitsName(names[row], values) || kind == table.Total && f.below(b, row, names, false).totalsTo(values) || atTop && f.fitsRest(kind, values, f.below(b, row, names, true))
		case atTop && row < footRows:
			summary = f.below(b, row, names, true).plainlyTotalsTo(values, nil, false)
		case len(f.foot) > 0 && f.all.averagesTo(values):
			summary = true
		case f.all.standOut(values) > 0:
			summary = slices.ContainsFunc(f.marks, func(mark sums) bool { return f.all.plainlyTotalsTo(values, mark, row >= b.Rows-footRows && !b.Live) })
		}
		if summary {
			found[row] = true
		} else {
			f.all.add(values)
		}
		if summary || kind == table.Total {
			f.marks = append(f.marks, f.all.clone())
		}
		if len(f.marks) > mostMarks {
			f.marks = slices.Delete(f.marks, 1, 2)
		}
		if summary && len(f.foot) < mostMarks {
			f.foot = append(f.foot, names[row])
		} else if slices.ContainsFunc(values, isNumber) {
			f.foot = nil
		}
	}
	return found
}

func isNumber(v float64) bool { return !math.IsNaN(v) }

// fitsName reports whether a row is what its name says of the rows above it.
func (f *Finder) fitsName(name string, values []float64) bool {
	kind := table.SummaryOf(name)
	const beforeQuartiles = 3 // pandas has the count, the mean, the deviation and the least first
	switch {
	case kind == table.Total && f.all.isDwarfedBy(values), kind == table.Statistic && f.all.countsTo(values):
		return true
	case strings.HasSuffix(name, "%") && kind == table.Statistic:
		return len(f.foot) >= beforeQuartiles && !slices.Contains(f.foot, name)
	case len(f.foot) > 0 && kind != table.Total && !slices.Contains(f.foot, name):
		return true
	}
	for _, mark := range slices.Backward(f.marks) {
		if since := f.all.since(mark); kind == table.Total && since.totalsTo(values) || kind >= table.Average && since.averagesTo(values) {
			return true
		}
	}
	return false
}

// fitsRest is fitsName for a row at the top of the table.
func (f *Finder) fitsRest(kind table.Summary, values []float64, rest sums) bool {
	return kind == table.Total && (rest.totalsTo(values) || rest.isDwarfedBy(values)) || kind >= table.Average && rest.averagesTo(values)
}

// below adds up the batch's rows under one, without those that are named as totals: all of them, or those before the next such row.
func (f *Finder) below(b *batch.Batch, row int, names map[int]string, all bool) sums {
	rest, values := newSums(len(f.all)), make([]float64, len(f.all))
	for row++; row < b.Rows; row++ {
		if len(names) > 0 && table.SummaryOf(names[row]) == table.Total {
			if all {
				continue
			}
			break
		}
		f.read(b, row, values)
		rest.add(values)
	}
	return rest
}

// reviewNames judges each name by all of its rows, since a few rows of a class named Average are near the mean by chance.
// It reports whether that has undone any of the rows that were found, so that the batch must be scanned again.
func (f *Finder) reviewNames(names map[int]string, found map[int]bool) (again bool) {
	rows, fitting := map[string]int{}, map[string]int{}
	for row, name := range names {
		rows[name]++
		if found[row] {
			fitting[name]++
		}
	}
	for row, name := range names {
		switch {
		case 5*fitting[name] >= 4*rows[name]:
			found[row] = true
		case rows[name] > 1 || table.SummaryOf(name) != table.Total:
			if len(f.ordinary) < mostNames {
				f.ordinary[name] = true
			}
			again = again || fitting[name] > 0 || table.SummaryOf(name) == table.Total
			delete(names, row)
		}
	}
	return again
}
