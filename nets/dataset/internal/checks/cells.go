package checks

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/message"
)

// BadCells counts the cells that cannot be used, by column and cause, so that one refusal can name them all. Ranks add theirs together.
type BadCells struct {
	Tallies []*CellTally
	Rows    int // that have been looked at

	byKey map[cellKey]*CellTally
}

// CellTally describes one column's cells that fail one check.
type CellTally struct {
	Check   string
	Column  table.Ref // with an index of −1 in a file of labels or targets
	Feature int       // or table.None
	First   columns.Cell
	Cause   string // of the first
	Count   int
	// Texts has the first few distinct cells.
	Texts []string
	// FewNumbers means that the column's other cells have few values, as codes do. Mark is the likelier decimal mark.
	FewNumbers bool
	Mark       byte
}

type cellKey struct {
	check  string
	column table.Ref
}

// mostTexts is the most words that a column of numbers is taken to have for its gaps.
const mostTexts = 5

var checkOfCause = map[error]string{
	table.ErrNotNumber: "not-numbers", table.ErrOtherMark: "decimal-mark", table.ErrUndecoded: "encoding", table.ErrOtherUnit: "mixed-units",
	table.ErrAmongWords: "numbers-among-words", table.ErrMissingWord: "na-label", table.ErrUnseen: unseen,
}

const unseen = "unseen-categories"

// Add takes a batch that still holds all of its rows. It returns the first row that stops the work, or the number of rows.
func (c *BadCells) Add(b *batch.Batch) (firstBad int) {
	c.Rows += b.Rows
	for _, absent := range b.Absent {
		if absent {
			c.Rows--
		}
	}
	firstBad = b.Rows
	slices.SortStableFunc(b.Faults, func(a, b batch.Fault) int { return a.Row - b.Row })
	for _, f := range b.Faults {
		if b.IsAbsent(f.Row) {
			continue
		}
		check, mark := cmp.Or(checkOfCause[f.Cause], "missing-values"), table.AmbiguousMarkError(0)
		if errors.As(f.Cause, &mark) {
			check = "decimal-mark"
		}
		if f.Path != "" {
			f.Column.Index = table.None
		}
		tally := c.byKey[cellKey{check, f.Column}]
		if tally == nil {
			tally = c.byKey[keyOf(check, f.Column)]
		}
		if tally == nil {
			tally = &CellTally{Check: check, Column: f.Column, Feature: f.Feature, Cause: f.Cause.Error(), Mark: byte(mark), FewNumbers: hasFewNumbers(b, f.Feature)}
			tally.First = columns.Cell{Path: cmp.Or(f.Path, b.Path), Place: cmp.Or(f.Place, b.Where(f.Row)), Text: f.Cell}
			c.keep(tally)
		}
		c.byKey[cellKey{check, f.Column}] = tally
		tally.add(1, strings.TrimSpace(f.Cell))
		if check != unseen {
			firstBad = min(firstBad, f.Row)
		}
	}
	return firstBad
}

// keyOf goes by a column's name if it has one, since files may have their columns in different orders.
func keyOf(check string, column table.Ref) cellKey {
	if column.Name != "" {
		column = table.Ref{Name: category.Fold(column.Name), Index: table.None}
	}
	return cellKey{check, column}
}

func (c *BadCells) keep(t *CellTally) {
	if c.byKey == nil {
		c.byKey = map[cellKey]*CellTally{}
	}
	c.Tallies, c.byKey[keyOf(t.Check, t.Column)] = append(c.Tallies, t), t
}

func (t *CellTally) add(count int, texts ...string) {
	t.Count += count
	for _, text := range texts {
		if len(t.Texts) <= 2*fewValues && !slices.Contains(t.Texts, text) {
			t.Texts = append(t.Texts, text)
		}
	}
}

func hasFewNumbers(b *batch.Batch, feature int) bool {
	seen := map[float32]bool{}
	for row := 0; feature != table.None && row < b.Rows && len(seen) <= fewValues; row++ {
		if v := b.Row(row)[feature]; scaler.Finite(v) {
			seen[v] = true
		}
	}
	return len(seen) <= fewValues && b.Rows > 2*len(seen)
}

// Merge adds another rank's counts.
func (c *BadCells) Merge(more BadCells) {
	c.Rows += more.Rows
	for _, t := range more.Tallies {
		if known := c.byKey[keyOf(t.Check, t.Column)]; known != nil {
			known.add(t.Count, t.Texts...)
		} else {
			c.keep(t)
		}
	}
}

// Undecoded reports whether a feature has text in another encoding, which then says nothing about what the column holds.
func (c *BadCells) Undecoded(column table.Ref) bool { return c.byKey[keyOf("encoding", column)] != nil }

// HasText reports whether a column has cells that are neither numbers nor gaps.
func (c *BadCells) HasText(column table.Ref) bool {
	return slices.ContainsFunc([]string{"encoding", "not-numbers", "decimal-mark", "mixed-units"}, func(check string) bool { return c.byKey[keyOf(check, column)] != nil })
}

// Report gives the log the findings, but for the features that other findings leave out.
func (c *BadCells) Report(log *Log, f *columns.Features, leftOut map[int]bool) {
	var gaps, unknown []*CellTally
	encoding := slices.ContainsFunc(log.Findings, func(f Finding) bool { return f.Check == "encoding" })
	for _, t := range c.Tallies {
		switch {
		case leftOut[t.Feature]:
		case t.Check == "missing-values":
			gaps = append(gaps, t)
		case t.Check == unseen:
			unknown = append(unknown, t)
		case t.Check == "encoding" && !encoding:
			encoding = true
			log.Add(t.First.Path, t.finding(columns.UndecodedFinding(t.where(), t.First.Text)))
		case t.Check != "encoding":
			log.Add(t.First.Path, t.finding(t.advise(f)))
		}
	}
	if gaps != nil {
		log.Add(gaps[0].First.Path, describeGaps(gaps, f))
	}
	if unknown != nil {
		c.reportUnseen(log, unknown, f)
	}
}

func (t *CellTally) where() string {
	if t.Column.Index == table.None {
		return t.First.Place
	}
	return strings.TrimPrefix(t.First.Place+", "+t.Column.String(), ", ")
}

// sentence describes the first cell.
func (t *CellTally) sentence() string {
	if t.First.Text == "" {
		return t.where() + ": the cell is empty"
	}
	return fmt.Sprintf("%s: %.40q %s", t.where(), t.First.Text, t.Cause)
}

// finding adds the check and the place to a finding.
func (t *CellTally) finding(f Finding) Finding {
	f.Check, f.Place = cmp.Or(f.Check, t.Check), t.First.Place
	if t.Column.Index != table.None {
		f.Column = t.Column.Value()
	}
	return f
}

// GapRule is the likeliest rule for missing values in a feature, or in a label or a target.
func GapRule(f *columns.Features, feature int) message.Option {
	if feature == table.None || !f.Training && f.Model == nil { // a stream has no means
		return table.SkipMissing
	}
	return table.MeanMissing
}

// gapWord is what people type for no value.
var gapWord = regexp.MustCompile(`(?i)^([^\pL\d]+|n\.?[ad]\.?|n/d|nil|x+|missing|unknown|unk|tb[adc]|no data|not \pL+|error|err)$`)

// advise puts a tally into words, with its likeliest remedy.
func (t *CellTally) advise(f *columns.Features) Finding {
	sentence := t.sentence()
	if t.Count > 1 && t.Check != "numbers-among-words" {
		sentence += fmt.Sprintf(" (%d such cells)", t.Count)
	}
	say := func(remedy []message.Option, format string, args ...any) Finding {
		return Finding{Message: message.New("%s; %v", sentence, message.New(format, args...)), Options: remedy}
	}
	var asGaps, leaveOut []message.Option
	for _, text := range t.Texts {
		asGaps = append(asGaps, message.Set("Options.NoData", text))
	}
	asGaps = append(asGaps, GapRule(f, t.Feature))
	categorical, ignore := t.Column.Option("Categorical"), t.Column.Option("Ignore")
	if f.Training && t.Feature != table.None {
		leaveOut = []message.Option{ignore}
	}
	switch decimal, many := message.Name("Options.Decimal"), len(t.Texts) > mostTexts; {
	case t.Check == "decimal-mark" && t.Mark != 0:
		return say([]message.Option{message.Set(decimal.Name, string(t.Mark))}, "say which with %s or %s", message.Set(decimal.Name, "."), message.Set(decimal.Name, ","))
	case t.Check == "decimal-mark":
		return say(nil, "correct it, or set the mark with %s", decimal)
	case t.Check == "mixed-units":
		return say(leaveOut, "save them all in one unit")
	case t.Check == "numbers-among-words":
		return say([]message.Option{categorical}, "if all are categories say %s, or else %s or %s", categorical, t.Column.Option("IDs"), ignore)
	case t.Check == "na-label":
		return say(asGaps, "%s makes it a missing one", asGaps[0])
	case t.Column.Index == table.None && many:
		return say(nil, "give %s once for each column of numbers, and not at all for classes", message.Name("Options.Targets"))
	case t.Feature == table.None && (many || !gapWord.MatchString(t.First.Text) && t.Count > mostTexts):
		return say(nil, "a target must be one, and classes go with %s", message.Name("Options.Label"))
	case leaveOut != nil && t.FewNumbers && t.Count > 1 && !slices.ContainsFunc(t.Texts, gapWord.MatchString) && len(t.Texts) <= 2*fewValues:
		return say([]message.Option{categorical}, "correct it or, if the column holds categories, say %s", categorical)
	case leaveOut != nil && many:
		return say(leaveOut, "correct them, leave the column out with %s or, if it holds categories, say %s", ignore, categorical)
	case many:
		return say(nil, "correct them")
	case leaveOut != nil:
		return say(asGaps, "correct it, say %s if it stands for a gap or, if the column holds categories, say %s", asGaps[0], categorical)
	}
	return say(asGaps, "correct it, or say %s if it stands for a gap", asGaps[0])
}

// countCells says how many cells some tallies have, and in which columns.
func countCells(tallies []*CellTally) string {
	count, names := 0, []string{}
	for _, t := range tallies {
		if count += t.Count; t.Column.Index != table.None {
			names = append(names, t.Column.Value())
		}
	}
	if len(names) < 2 {
		return plural.Count(count, "cell", "cells")
	}
	return fmt.Sprintf("%d cells, in the columns %s", count, columns.List(names))
}

// describeGaps makes one finding of all the missing values, since one rule settles them.
func describeGaps(gaps []*CellTally, f *columns.Features) Finding {
	first, sentence := gaps[0], gaps[0].sentence()
	if len(gaps) > 1 || first.Count > 1 {
		sentence += fmt.Sprintf(" (values are missing in %s)", countCells(gaps))
	}
	if !slices.ContainsFunc(gaps, func(t *CellTally) bool { return t.Feature != table.None }) {
		return first.finding(Finding{Message: message.New("%s; %s leaves out the rows without a label or a target", sentence, table.SkipMissing), Options: []message.Option{table.SkipMissing}})
	}
	return first.finding(Finding{Message: message.New("%s; %s or %s goes on", sentence, table.SkipMissing, table.MeanMissing), Options: []message.Option{GapRule(f, 0)}})
}

// HasOtherCategories reports whether a column has as many values as in training and none of the same, as M and F for male and female.
// New sites or subjects are seldom just as many.
func (c *BadCells) HasOtherCategories(f *columns.Features) bool {
	return slices.ContainsFunc(c.Tallies, func(t *CellTally) bool { return c.isOtherCoding(t, f) })
}

func (c *BadCells) isOtherCoding(t *CellTally, f *columns.Features) bool {
	if t.Check != unseen || f.Model.FindsAnomalies {
		return false
	}
	known := len(f.Coders[t.Feature].Values)
	return c.Rows >= leastRowsToStop && t.Count == c.Rows && len(t.Texts) == known && known > 1 && known <= fewValues
}

func (c *BadCells) reportUnseen(log *Log, unknown []*CellTally, f *columns.Features) {
	for _, t := range unknown {
		if c.isOtherCoding(t, f) {
			text := message.New("%s, nor did it see any other of the column's; it had %s, so spell them as those", t.sentence(), columns.List(f.Coders[t.Feature].Values))
			log.Add(t.First.Path, t.finding(Finding{Check: "other-categories", Message: text}))
		}
	}
	first := unknown[0]
	text := message.New("%s (%s); an unseen value counts as none of the column's categories", first.sentence(), countCells(unknown))
	log.Add(first.First.Path, first.finding(Finding{Message: text}))
}
