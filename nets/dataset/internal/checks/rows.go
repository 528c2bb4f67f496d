package checks

import (
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/message"
)

// LastRows is how many rows at the foot of a table are tested for totals, which may have a row or two under them, such as one of means.
const LastRows = 3

// TableFoot is the evidence of one file's last rows.
type TableFoot struct {
	Features *columns.Features
	// Rows ends with the table's last row, and Above describes any rows that came before its first.
	Rows  nets.Matrix
	Above scaling.Totals
	// Places says where each of the last few rows stands.
	Places []string
}

// findTotals looks for a row that holds the sums of those above it, in a quarter of the numeric features or more.
func findTotals(t TableFoot) *Finding {
	const fewRows = 5 // among fewer, one column can add up by chance
	x := t.Rows
	for i, place := range t.Places {
		row, sums := x.Rows-len(t.Places)+i, 0
		rowsAbove := row
		for j := range x.Cols {
			var above scaling.Summary
			if t.Above.Features != nil {
				above = t.Above.Features[j]
			}
			rowsAbove = max(rowsAbove, row+above.Rows)
			if !t.Features.IsCategorical(j) && isSum(above, x, row, j) {
				sums++
			}
		}
		if sums > 0 && 4*sums >= x.Cols-len(t.Features.Coders) && (sums > 1 || rowsAbove >= fewRows) {
			return &Finding{Place: place, Message: message.New("%s holds the sums of the rows above it, so it looks like a row of totals, which distorts the scaling; delete it", place)}
		}
	}
	return nil
}

// isSum reports whether a value is the sum of those above it, and over twice the size of each.
func isSum(earlier scaling.Summary, x nets.Matrix, row, column int) bool {
	const standsOut, tolerance = 2, 2e-3 // a spreadsheet may show its numbers rounded
	total, sum := float64(x.Row(row)[column]), earlier.Mean*float64(earlier.Rows)
	if earlier.Rows > 0 && standsOut*max(earlier.Greatest, -earlier.Least) >= math.Abs(total) {
		return false
	}
	for i := range row {
		v := float64(x.Row(i)[column])
		if math.IsNaN(v) {
			continue
		}
		if standsOut*math.Abs(v) >= math.Abs(total) {
			return false
		}
		sum += v
	}
	return row+earlier.Rows > 0 && math.Abs(sum-total) <= tolerance*math.Abs(total)
}

// TrainingRows is the evidence of one training table: all of its rows or, in a stream, the first ones.
type TrainingRows struct {
	Features *columns.Features
	Rows     nets.Matrix
}

// findIdentifier looks for a feature that numbers or identifies the rows. A net would learn their order from it.
func findIdentifier(t TrainingRows) *Finding {
	f, x := t.Features, t.Rows
	for j := 0; j < x.Cols && x.Cols > 1; j++ {
		var what, name string
		if f.Schema.Columns != nil {
			name = f.Schema.Columns[j]
		}
		switch {
		case f.IsCategorical(j):
			continue
		case isRunningNumber(x, j):
			what = "is a running number, which says where a row stands and nothing about it"
		case name != "" && isIdentifier(x, j, name):
			what = "looks like an identifier, whose size says nothing about a row"
		default:
			continue
		}
		ignore := message.Set("Options.Ignore", table.OptionValue(name, f.Position(j)))
		text := message.New("%s %s; leave it out with %s, or copy it to the results with %s", f.Name(j), what, ignore, message.Set("Options.IDs", ignore.Value))
		return &Finding{Column: f.Column(j), Message: text, Options: []message.Option{ignore}}
	}
	return nil
}

// isRunningNumber is true of distinct whole numbers that fill half of their range or more: rows may have been
// shuffled, and some taken out. A measurement would have some value twice, unless the rows are few.
func isRunningNumber(x nets.Matrix, column int) bool {
	const leastCounting, leastOthers = 10, 50
	numbers, counting := []float64{x.At(0, column)}, true
	least, greatest := numbers[0], numbers[0]
	for i := 1; i < x.Rows; i++ {
		v := x.At(i, column)
		least, greatest = min(least, v), max(greatest, v)
		if v != math.Trunc(v) || greatest-least >= float64(2*x.Rows) || slices.Contains(numbers[:min(i, leastOthers)], v) {
			return false
		}
		numbers, counting = append(numbers, v), counting && v == numbers[i-1]+1
	}
	if counting {
		return x.Rows >= leastCounting
	}
	slices.Sort(numbers)
	return x.Rows >= leastOthers && len(slices.Compact(numbers)) == x.Rows
}

var (
	idName = columns.LazyRegexp(`(?i:(^|[_ .-])(id|uid|uuid|identifier)$|^id[_ .-])|[a-z]I[Dd]$`)
	// These may also name a measurement, such as a Mach number.
	codeName = columns.LazyRegexp(`(?i)(^|[_ .-])(no|nr|number|key|code|serial|account|barcode|phone|zip|postcode)\.?$`)
)

// isIdentifier goes by the name of a column of whole numbers and, where that is not enough, by their being long and all different.
func isIdentifier(x nets.Matrix, column int, name string) bool {
	const mostRows, leastRows, long = 1000, 10, 1000
	sure := idName().MatchString(name)
	if x.Rows < leastRows || !sure && !codeName().MatchString(name) {
		return false
	}
	seen := map[float64]bool{}
	for i := range min(x.Rows, mostRows) {
		v := x.At(i, column)
		if v != math.Trunc(v) || !sure && (seen[v] || v < long) {
			return false
		}
		seen[v] = true
	}
	return len(seen) > 2
}

// EmptyRecords is the evidence of the records without values that were passed over in one file. Unit is what to call one.
type EmptyRecords struct {
	table.EmptyRecords
	Unit string
}

func findEmptyRecords(e EmptyRecords) *Finding {
	if e.Count == 0 {
		return nil
	}
	what, place := "1 "+e.Unit+",", fmt.Sprint("line ", e.FirstLine)
	if e.Count > 1 {
		what = fmt.Sprintf("%d %ss, the first", e.Count, e.Unit)
	}
	text := message.New("passed over %s at %s; with %s, later results keep their rows", what, place, table.SkipMissing)
	return &Finding{Place: place, Message: text, Options: []message.Option{table.SkipMissing}}
}
