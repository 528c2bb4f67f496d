// Package checks looks for data that is probably not what was meant, and keeps what it finds.
//
// To add a check, write a function from one type of evidence to a finding, and give it a row in [All] and in docs/checks.md.
// A new type of evidence also needs a call of [Log.Run] in the step that has it.
package checks

import (
	"slices"

	"github.com/vkann/vkann/nets/message"
)

// Finding is what a check gives. Its test leaves the check's name and outcome for the log to set, and the file out of the message.
type Finding = message.Finding

// Check is one thing to look for in the data.
type Check struct {
	Name    string
	Outcome message.Outcome
	// Firm means that there is no way to take the data as it is, so the check cannot be turned off.
	Firm bool
	// Test returns nil if the evidence is clean, or is of another type than it looks at. A check has no test
	// if only a reader can see its cause, in the middle of its work. That reader then names it to [Log.Add].
	Test func(evidence any) *Finding
}

const mend, stop, warn = message.Mend, message.Stop, message.Warn

// All has every check.
var All = []Check{
	// Rows
	{Name: "totals", Outcome: mend, Test: leftOut("totals", "%s of totals or averages")},
	{Name: "repeated-header", Outcome: mend, Test: leftOut("repeated-header", "%s with the header again")},
	{Name: "notes", Outcome: mend, Test: leftOut("notes", "%s with only a note")},
	{Name: "empty-records", Outcome: mend, Test: leftOut("empty-records", "%s without any value")},
	{Name: "second-header", Outcome: mend},
	{Name: "number-header", Outcome: mend},
	{Name: "header", Outcome: stop},

	// Columns
	{Name: "identifier", Outcome: mend, Test: on(findIdentifier)},
	{Name: "empty-columns", Outcome: mend, Firm: true},
	{Name: "units", Outcome: mend},
	{Name: "alike-categories", Outcome: mend, Test: on(findAlikeCategories)},
	{Name: "row-numbers", Outcome: stop, Test: on(findRowNumbers)},
	{Name: "dates", Outcome: stop, Test: on(findDates)},
	{Name: "mixed-units", Outcome: stop, Test: on(findMixedUnits)},
	{Name: "free-text", Outcome: stop, Test: on(findFreeText)},
	{Name: "too-many-values", Outcome: stop, Firm: true, Test: on(findTooManyValues)},
	{Name: "no-values", Outcome: stop, Firm: true, Test: on(findNoValues)},
	{Name: "column-names", Outcome: stop, Firm: true},
	{Name: "unreadable-column", Outcome: stop, Firm: true},

	// Cells. Most are found as they are read, and put into words by [BadCells].
	{Name: "missing-values", Outcome: stop, Firm: true},
	{Name: "not-numbers", Outcome: stop, Firm: true},
	{Name: "decimal-mark", Outcome: stop, Firm: true},
	{Name: "numbers-among-words", Outcome: stop},
	{Name: "encoding", Outcome: stop},
	{Name: "fill-codes", Outcome: stop, Test: on(findFillCodes)},
	{Name: "transform-domain", Outcome: stop, Firm: true, Test: on(findOutsideDomains)},
	{Name: "late-category", Outcome: stop, Firm: true, Test: on(findLateCategory)},

	// Labels
	{Name: "alike-labels", Outcome: mend, Test: on(findAlikeLabels)},
	{Name: "one-hot-labels", Outcome: mend},
	{Name: "na-label", Outcome: stop},
	{Name: "alike-numbers", Outcome: stop, Test: on(findAlikeNumbers)},
	{Name: "measurement-as-label", Outcome: stop, Test: on(findMeasurement)},

	// With a model
	{Name: "outside-training", Outcome: stop, Test: on(findOutside)},
	{Name: "other-categories", Outcome: stop},
	{Name: "far-values", Outcome: warn, Test: on(findFarValues)},
	{Name: "unseen-categories", Outcome: warn},

	// Workbooks and folders
	{Name: "merged-cells", Outcome: mend},
	{Name: "uncomputed-formulas", Outcome: stop},
	{Name: "other-sheets", Outcome: stop},
	{Name: "passed-over-tables", Outcome: stop},
	{Name: "table-log", Outcome: stop},

	// FCS files
	{Name: "beside-samples", Outcome: mend, Firm: true},
	{Name: "data-sets", Outcome: mend, Firm: true},
	{Name: "fcs-offsets", Outcome: mend, Firm: true},
	{Name: "no-events", Outcome: mend, Firm: true},
	{Name: "compensated", Outcome: mend, Firm: true},
	{Name: "no-spillover", Outcome: mend, Firm: true},
	{Name: "event-sample", Outcome: mend, Firm: true},
	{Name: "spillover", Outcome: stop, Firm: true},
	{Name: "lacking-channels", Outcome: stop, Firm: true, Test: on(findLackingChannels)},
	{Name: "other-panel", Outcome: stop, Test: on(findOtherMarkers)},
	{Name: "unreadable-file", Outcome: stop, Firm: true},
	{Name: "more-files", Outcome: stop, Firm: true},

	// Pictures, rasters and masks
	{Name: "other-depth", Outcome: mend, Firm: true},
	{Name: "bands-as-columns", Outcome: mend, Firm: true},
	{Name: "alpha-band", Outcome: mend},
	{Name: "band-units", Outcome: mend},
	{Name: "region-outside", Outcome: mend},
	{Name: "polygons-unplaced", Outcome: mend, Firm: true},
	{Name: "polygons-left-out", Outcome: mend, Firm: true},
	{Name: "polygons-outside", Outcome: mend, Firm: true},
	{Name: "polygons-overlap", Outcome: mend, Firm: true},
	{Name: "polygons-without-pixels", Outcome: mend, Firm: true},
	{Name: "bands-first", Outcome: stop, Test: on(findBandsFirst)},
	{Name: "band-files", Outcome: stop},
	{Name: "band-names", Outcome: stop},
	{Name: "undeclared-units", Outcome: stop},
	{Name: "other-pages", Outcome: stop},
	{Name: "unapplied-no-data", Outcome: stop},
	{Name: "mask-colours", Outcome: stop, Test: on(findManyColours)},
	{Name: "mask-mostly-zero", Outcome: stop, Test: on(findMostlyZero)},
	{Name: "nothing-left", Outcome: warn},
	{Name: "pixel-sample", Outcome: warn},
}

// Named finds a check in [All].
func Named(name string) (_ Check, found bool) {
	if i := slices.IndexFunc(All, func(c Check) bool { return c.Name == name }); i >= 0 {
		return All[i], true
	}
	return Check{}, false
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

func allow(check string) message.Option { return message.Set("Options.Allow", check) }
