package labels

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Cleaner says what each label means, wherever it came from: a class, or that the row has none.
type Cleaner struct {
	// Rules has what the caller said of missing values and of the encoding.
	Rules table.Selection
	// Painted means that the labels are a mask's, where a gap is no fault and has no word.
	Painted bool
	// Classes are a model's. With Learns, a new label is added to them in the spelling that comes first.
	Classes []string
	Learns  bool
	Log     *checks.Log

	spellings    *labelset.Spellings
	meanings     map[string]meaning
	missingWords []string // that have stood among numbers
	// These tell whether the labels that plainly are classes have been numbers.
	someNumber, someWord bool
}

type meaning struct {
	class string
	cause error
}

// Clean respells a batch's labels in place. Fault says where the label of a row stands, for those that cannot be used.
func (c *Cleaner) Clean(b *batch.Batch, fault func(row int) batch.Fault) {
	for _, word := range b.MissingWords {
		c.missingWords = table.WithMissingWord(c.missingWords, word)
	}
	if c.meanings == nil && b.Labels != nil {
		c.meanings, c.spellings = map[string]meaning{}, labelset.NewSpellings(c.Classes, nil)
		c.observe(c.Classes)
		c.observe(b.Labels)
	}
	last, m := "", c.missing(table.ErrMissing)
	for row, label := range b.Labels {
		if b.IsAbsent(row) {
			continue
		}
		if label != last {
			last, m = label, c.meaningOf(b, label)
		}
		b.Labels[row] = m.class
		if m.cause != nil {
			f := fault(row)
			f.Row, f.Feature, f.Cell, f.Cause = row, table.None, label, m.cause
			b.Faults = append(b.Faults, f)
		}
	}
}

func (c *Cleaner) missing(cause error) meaning {
	if c.Rules.AllowMissing || c.Painted {
		return meaning{}
	}
	return meaning{cause: cause}
}

func (c *Cleaner) observe(labels []string) {
	const enough = 1000
	for i := 0; i < len(labels) && !c.someWord && (i < enough || !c.someNumber); i++ {
		kind := table.KindOf([]byte(labels[i]))
		c.someNumber, c.someWord = c.someNumber || kind == table.NumberCell, kind == table.TextCell && !c.Rules.IsNoDataText(labels[i]) && table.SummaryOf(labels[i]) == table.NoSummary
	}
}

// mayBeMissingWord passes most labels by their first byte.
func mayBeMissingWord(label string) bool {
	return strings.IndexByte(`nN#<?\-`, label[0]) >= 0
}

func (c *Cleaner) meaningOf(b *batch.Batch, label string) meaning {
	const mostRemembered = 1 << 16
	switch {
	case label == "":
		return c.missing(table.ErrMissing)
	case c.Classes == nil && c.Rules.NoDataText == nil && !mayBeMissingWord(label) && !c.Rules.Undecoded(label):
		return meaning{class: label}
	}
	m, known := c.meanings[label]
	if !known {
		m = c.workOut(b, label)
	}
	if !known && len(c.meanings) < mostRemembered {
		c.meanings[label] = m
	}
	return m
}

func (c *Cleaner) workOut(b *batch.Batch, label string) meaning {
	class := table.Escape(label)
	switch {
	case c.Rules.IsNoDataText(label):
		return c.missing(table.ErrNoData)
	case c.Rules.Undecoded(label) && !c.Log.Allows("encoding"):
		return meaning{class, table.ErrUndecoded}
	case table.IsMissingWord(label) && !c.Painted && !c.Log.Allows("na-label") && !slices.Contains(c.Classes, label):
		c.observe(b.Labels)
		if c.someNumber && !c.someWord || columns.IsMissingCategory(label) && slices.Contains(c.missingWords, label) {
			return c.missing(table.ErrMissing)
		} else if columns.IsMissingCategory(label) {
			return meaning{cause: table.ErrMissingWord}
		}
	}
	if c.Classes == nil || c.Log.Allows("alike-labels") {
		return meaning{class: class}
	}
	usual := c.spellings.Find(class)
	if c.Learns {
		usual = c.spellings.Add(class)
	}
	if usual != class {
		c.Log.Run(b.Path, checks.AlikeLabels{class: usual})
	}
	return meaning{class: cmp.Or(usual, class)}
}
