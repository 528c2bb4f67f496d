package checks

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/message"
)

// fillCodes are the numbers that instruments and surveys write for no value.
var fillCodes = []float64{-99999, -32768, -9999.9, -9999, -999.9, -999, -99.9, 999, 999.9, 9999, 9999.9, 65535, 99999}

// codeOf returns the fill code that a value is, or 0.
func codeOf(v float32) float64 {
	if v > -99 && v < 99 {
		return 0
	}
	for _, code := range fillCodes {
		if v == float32(code) {
			return code
		}
	}
	return 0
}

// Extremes gathers each column's fill codes, and the range of its other values. Ranks add theirs together.
type Extremes struct {
	// Columns has the features, and then the targets.
	Columns []ColumnRange

	features  *columns.Features
	farCounts map[float64]int // of each code in all columns, once it has been asked for
}

// ColumnRange describes one column. Least is above Greatest while it has no values but codes.
type ColumnRange struct {
	Least, Greatest float64
	Others          int
	Codes           map[float64]Rows
}

// NewExtremes starts with the bounds of a model, if there is one.
func NewExtremes(f *columns.Features) *Extremes {
	e := &Extremes{features: f}
	for j := 0; f.Model != nil && j < len(f.Schema.Least); j++ {
		e.Columns = append(e.Columns, ColumnRange{Least: f.Schema.Least[j], Greatest: f.Schema.Greatest[j], Others: leastOthers})
	}
	return e
}

const leastOthers = 2

func (e *Extremes) grow(count int) {
	for len(e.Columns) < count {
		e.Columns = append(e.Columns, ColumnRange{Least: math.Inf(1), Greatest: math.Inf(-1)})
	}
}

// hasOwnUnits is false of colours and of what is computed from pixels, in which no value stands for a gap.
func hasOwnUnits(s nets.Schema) bool {
	return s.Pattern == nets.TableRow || s.Pattern == nets.Pixel && (s.Bands != nil || s.Columns == nil)
}

// Add takes a batch that still holds all of its rows. With a model, it returns the first row with a code that stops the work.
func (e *Extremes) Add(b *batch.Batch) (firstBad int) {
	firstBad, trained := b.Rows, e.features.Model != nil && e.features.Schema.Least != nil
	e.grow(b.Cols + len(b.Targets))
	for j := 0; j < b.Cols && hasOwnUnits(e.features.Schema); j++ {
		// A code that is neither of the batch's extremes lies among the column's other values.
		switch r, c := b.Ranges(), &e.Columns[j]; {
		case b.Events != nil: // a cytometer writes no codes, and 65535 is a bright cell
			c.Least, c.Greatest, c.Others = min(c.Least, float64(r.Least[j])), max(c.Greatest, float64(r.Greatest[j])), c.Others+r.Counts[j]
		case codeOf(r.Least[j]) != 0 || codeOf(r.Greatest[j]) != 0 || b.Absent != nil && !trained:
			firstBad = min(firstBad, c.scan(b, func(row int) float32 { return b.Values[row*b.Cols+j] }, trained && e.applies(j) && b.Cols < columnsPerChance))
		case b.Absent == nil:
			c.Least, c.Greatest, c.Others = min(c.Least, float64(r.Least[j])), max(c.Greatest, float64(r.Greatest[j])), c.Others+r.Counts[j]
		}
	}
	for t, targets := range b.Targets {
		e.Columns[b.Cols+t].scan(b, func(row int) float32 { return float32(targets[row]) }, false)
	}
	return firstBad
}

// scan looks at every row. With judge, it returns the first one that has a far code.
func (c *ColumnRange) scan(b *batch.Batch, value func(row int) float32, judge bool) (firstBad int) {
	firstRows := map[float64]int{}
	for row := range b.Rows {
		v := value(row)
		switch code := codeOf(v); {
		case b.IsAbsent(row) || !scaler.Finite(v):
		case code == 0:
			c.Least, c.Greatest, c.Others = min(c.Least, float64(v)), max(c.Greatest, float64(v)), c.Others+1
		case c.Codes[code].Count == 0:
			c.addCode(code, Rows{1, b.Path, b.Where(row)})
			firstRows[code] = row
		default:
			c.addCode(code, Rows{Count: 1})
		}
	}
	firstBad = b.Rows
	for code, row := range firstRows {
		if judge && c.isFar(code) {
			firstBad = min(firstBad, row)
		}
	}
	return firstBad
}

func (c *ColumnRange) addCode(code float64, more Rows) {
	if c.Codes == nil {
		c.Codes = map[float64]Rows{}
	}
	c.Codes[code] = c.Codes[code].plus(more)
}

// isFar is true of a code that lies further from the other values than they spread, or is negative where none of them is.
func (c *ColumnRange) isFar(code float64) bool {
	const spreads, shareOfCode = 1.5, 0.25
	gap := max(c.Least-code, code-c.Greatest)
	return c.Others >= leastOthers && (gap > spreads*(c.Greatest-c.Least) && gap > shareOfCode*math.Abs(code) || code < 0 && c.Least >= 0)
}

// columnsPerChance is how many columns of counts may give one far value that is a positive code by chance, as a gene's do.
const columnsPerChance = 1000

// mayBeChance is asked after the last row.
func (e *Extremes) mayBeChance(code float64) bool {
	if e.farCounts == nil {
		e.farCounts = map[float64]int{}
		for _, c := range e.Columns {
			for code, rows := range c.Codes {
				if c.isFar(code) {
					e.farCounts[code] += rows.Count
				}
			}
		}
	}
	return code > 0 && e.farCounts[code] <= len(e.Columns)/columnsPerChance
}

// applies is false for a feature whose codes do no harm: one of categories, or one that a model is to find anomalies in or pays no heed to.
func (e *Extremes) applies(column int) bool {
	f := e.features
	return column >= f.Count || !f.IsCategorical(column) && (f.Model == nil || !f.Model.FindsAnomalies && !f.IsConstant(column))
}

// Merge adds another rank's columns.
func (e *Extremes) Merge(more []ColumnRange) {
	e.grow(len(more))
	for j, other := range more {
		c := &e.Columns[j]
		c.Least, c.Greatest, c.Others = min(c.Least, other.Least), max(c.Greatest, other.Greatest), c.Others+other.Others
		for code, rows := range other.Codes {
			c.addCode(code, rows)
		}
	}
}

// OneColumn is the evidence of one of the columns of [Extremes].
type OneColumn struct {
	*Extremes
	Index int
}

func findFillCodes(e OneColumn) *Finding {
	c, f := &e.Columns[e.Index], e.features
	codes := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Codes)), func(code float64) bool { return !c.isFar(code) || e.mayBeChance(code) })
	if len(codes) == 0 || !e.applies(e.Index) {
		return nil
	}
	found, feature := &Finding{File: c.Codes[codes[0]].Path, Place: c.Codes[codes[0]].Place}, table.None
	name := "the target"
	if t := e.Index - f.Count; t < 0 {
		name, found.Column, feature = f.Name(e.Index), f.Column(e.Index), e.Index
	} else if t < len(f.Schema.Targets) {
		name, found.Column = fmt.Sprintf("column %.60q", f.Schema.Targets[t]), f.Schema.Targets[t]
	}
	for _, code := range codes {
		found.Options = append(found.Options, message.Set("Options.NoData", spell(code)))
	}
	found.Message = message.New("%s, %s is %s (%s), and its other values are %s, so that may stand for no value; if it does, say %s",
		found.Place, name, spell(codes[0]), plural.Count(c.Codes[codes[0]].Count, "time", "times"), spellRange(c.Least, c.Greatest), found.Options[0])
	if f.Schema.Pattern == nets.TableRow { // a pixel without data is left out whatever the rule
		found.Options = append(found.Options, GapRule(f, feature))
	}
	return found
}
