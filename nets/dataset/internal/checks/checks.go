// Package checks looks for data that can be read, but is probably not what was meant, and keeps what it finds.
//
// To add a check, write a function from one type of evidence to a finding, and give it a row in [All] and in docs/input.md.
// A new type of evidence also needs a call of [Log.Run] in the step that has it.
package checks

import (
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

	{"merged-cells", message.Mend, nil},
	{"uncomputed-formulas", message.Stop, nil},
	{"passed-over-tables", message.Stop, nil},
	{"table-log", message.Stop, nil},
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
