// Package checks looks for data that can be read, but is probably not what was meant, and keeps what it finds.
//
// To add a check, write a function from one type of evidence to a finding, and give it a row in [All] and in docs/input.md.
// A new type of evidence also needs a call of [Log.Run] in the step that has it.
package checks

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/message"
)

// Finding is what a check gives. Its test leaves the check's name and outcome for the log to set, and the file out of the message.
type Finding = message.Finding

// Check is one thing to look for in the data.
type Check struct {
	Name    string
	Outcome message.Outcome
	// Test returns nil if the evidence is clean, or is of another type than it looks at. A check has no test
	// if only a reader can see its cause, in the middle of its work. That reader then names it to [Log.Add].
	Test func(evidence any) *Finding
}

// All has every check. Those that look at one type of evidence run in this order.
var All = []Check{
	{"totals", message.Warn, on(findTotals)},
	{"identifier", message.Warn, on(findIdentifier)},
	{"alike-categories", message.Warn, on(findAlikeCategories)},
	{"alike-labels", message.Warn, on(findAlikeLabels)},
	{"measurement-as-label", message.Warn, on(findMeasurement)},
	{"unseen-categories", message.Warn, on(findUnseen)},
	{"outside-training", message.Warn, on(findOutside)},
	{"empty-records", message.Warn, on(findEmptyRecords)},
	{"bands-first", message.Warn, on(findBandsFirst)},
	{"mask-colours", message.Warn, on(findManyColours)},
	{"mask-mostly-zero", message.Warn, on(findMostlyZero)},

	{"row-names", message.Warn, nil},
	{"empty-columns", message.Warn, nil},
	{"other-sheets", message.Warn, nil},
	{"one-hot-labels", message.Warn, nil},
	{"other-pages", message.Warn, nil},
	{"other-depth", message.Warn, nil},
	{"unapplied-no-data", message.Warn, nil},
	{"bands-as-columns", message.Warn, nil},
	{"pixel-sample", message.Warn, nil},
	{"polygons-unplaced", message.Warn, nil},
	{"polygons-left-out", message.Warn, nil},
	{"polygons-outside", message.Warn, nil},
	{"polygons-overlap", message.Warn, nil},
	{"polygons-without-pixels", message.Warn, nil},
}

// on makes a test for one type of evidence.
func on[E any](test func(E) *Finding) func(any) *Finding {
	return func(evidence any) *Finding {
		if own, is := evidence.(E); is {
			return test(own)
		}
		return nil
	}
}

// Log holds findings, in the order in which they were made.
type Log []Finding

// Run gives evidence from a file to every check, and reports whether any found something.
func (l *Log) Run(path string, evidence any) (found bool) {
	for _, check := range All {
		if check.Test == nil {
			continue
		}
		if f := check.Test(evidence); f != nil {
			f.Check, found = check.Name, true
			l.Add(path, *f)
		}
	}
	return found
}

// Add keeps findings, each with its check's outcome. Path is the file of those that name none.
func (l *Log) Add(path string, findings ...Finding) {
	for _, f := range findings {
		f.Outcome = All[slices.IndexFunc(All, func(c Check) bool { return c.Name == f.Check })].Outcome
		f.File = cmp.Or(f.File, path)
		if f.File != "" {
			f.Message = message.New("%s: %v", filename.Display(f.File), f.Message)
		}
		*l = append(*l, f)
	}
}

// Note adds a finding that has only a sentence.
func (l *Log) Note(check, path, format string, args ...any) {
	l.Add(path, Finding{Check: check, Message: message.New(format, args...)})
}

// Merge adds the findings of another reader of the same inputs, but for those that both made.
func (l *Log) Merge(other Log) {
	known := map[string]bool{}
	for _, f := range *l {
		known[f.Message.Error()] = true
	}
	for _, f := range other {
		if !known[f.Message.Error()] {
			*l = append(*l, f)
		}
	}
}
