package dataset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/gaps"
	"github.com/vkann/vkann/nets/dataset/internal/labels"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/dataset/internal/totals"
)

// review is the step that mends or stops. After a stop the reading goes on, so that the refusal can list every finding.
type review struct {
	features *columns.Features
	log      *checks.Log
	cleaner  labels.Cleaner
	// mendsOnly is for a later pass over rows that have been checked.
	mendsOnly bool

	// These are of the current file.
	file   int
	path   string
	totals *totals.Finder

	leftOut  checks.LeftOut
	cells    checks.BadCells
	extremes *checks.Extremes
	domains  *checks.Domains
	bounds   *checks.Bounds // nil if it has no use

	stopped        bool // by evidence that is not in the log yet
	valuesPastStop int
}

// mostValuesPastStop bounds the search for more findings, so that a huge input is refused within seconds.
const mostValuesPastStop = 1 << 27

func newReview(o *Options, f *columns.Features, log *checks.Log, loading bool) *review {
	return &review{
		features: f, log: log, file: -1, leftOut: checks.LeftOut{}, extremes: checks.NewExtremes(f), bounds: checks.NewBounds(f),
		domains: checks.NewDomains(f, o.Transforms, o.targetNames(), o.Model == nil || o.Learns),
		cleaner: labels.Cleaner{Rules: o.cellRules(), Painted: len(o.Masks) > 0, Classes: f.Schema.Classes, Learns: !loading, Log: log},
	}
}

func (r *review) hasStopped() bool { return r.stopped || r.log.Stopped() }

func (r *review) hasSeenEnough() bool { return r.valuesPastStop > mostValuesPastStop }

// add takes a batch that still holds all of its rows, and returns how many of them come before the first that stops the work.
// Later is the step that follows, and labelAt says where a row's label stands.
func (r *review) add(b *batch.Batch, later *gaps.Resolver, labelAt func(row int) batch.Fault) (good int) {
	if b.File != r.file {
		r.endFile(false)
		r.file, r.path, r.totals = b.File, b.Path, nil
	}
	r.leaveOutRows(b)
	r.cleaner.Clean(b, labelAt)
	if r.mendsOnly {
		return b.Rows
	}
	stoppedBefore := r.hasStopped()
	good = min(r.cells.Add(b), r.domains.Add(b, later.LeavesOut, labelAt))
	if firstCode := r.extremes.Add(b); !r.log.Allows("fill-codes") {
		good = min(good, firstCode)
	}
	if r.bounds != nil && !stoppedBefore {
		r.bounds.Add(b)
		r.bounds.Judge(r.log, b.Path, b.Last)
	}
	if r.log.Stopped() || stoppedBefore || r.features.HasOverflowed() || r.cells.HasOtherCategories(r.features) && !r.log.Allows("other-categories") {
		good = 0
	}
	if good < b.Rows {
		const faultCost = 32 // in values
		r.stopped, r.valuesPastStop = true, r.valuesPastStop+len(b.Values)+faultCost*len(b.Faults)
	}
	return good
}

// leaveOutRows marks a table's rows that are no data as absent.
func (r *review) leaveOutRows(b *batch.Batch) {
	leaveOut := func(check string, rows []int) {
		for _, row := range rows {
			if !b.IsAbsent(row) { // which it is if it is another rank's
				r.leftOut.Add(check, checks.Rows{Count: 1, Path: b.Path, Place: b.Where(row)})
				b.MarkAbsent(row)
			}
		}
	}
	for check, lines := range map[string]table.Lines{"repeated-header": b.Headers, "notes": b.Notes} {
		if lines.Count > 0 && !b.IsAbsent(0) {
			r.leftOut.Add(check, checks.Rows{Count: lines.Count, Path: b.Path, Place: fmt.Sprint(b.Unit, " ", lines.First)})
		}
	}
	if !r.log.Allows("empty-records") {
		leaveOut("empty-records", b.Empty)
	} else if len(b.Empty) > 0 && !r.log.AllowMissing {
		b.Faults = append(b.Faults, batch.Fault{Row: b.Empty[0], Cause: table.ErrMissing})
	}
	if b.Unit == "" || b.Events != nil || r.log.Allows("totals") { // only tables that people edit have totals
		return
	}
	if r.totals == nil {
		var numeric []int
		ordinary := slices.Clone(r.features.Schema.Classes)
		for j := range b.Cols {
			if coder := r.features.Coders[j]; coder == nil {
				numeric = append(numeric, j)
			} else if r.features.Model != nil {
				ordinary = append(ordinary, coder.Values...)
			}
		}
		r.totals = totals.NewFinder(numeric, len(b.Targets), ordinary)
	}
	leaveOut("totals", r.totals.Find(b))
}

func (r *review) endFile(last bool) {
	if r.bounds != nil && !r.mendsOnly && r.path != "" && !r.stopped {
		r.bounds.EndFile(r.log, r.path, last)
	}
}

// checkTexts looks at what each categorical feature of a new model holds. Counts has its values, by feature.
// It returns the features that a finding leaves out.
func (r *review) checkTexts(path string, counts map[int]map[string]int) map[int]bool {
	f, refused := r.features, map[int]bool{}
	for _, j := range slices.Sorted(maps.Keys(f.Coders)) {
		coder := f.Coders[j]
		texts := checks.Texts{Column: f.Ref(j), Example: coder.Example, Values: coder.Values, Cells: coder.Present, UnitsAllowed: r.log.Allows("units")}
		if !coder.Overflowed { // without the rows that were left out
			texts.Values, texts.Cells = slices.Collect(maps.Keys(counts[j])), 0
			for _, count := range counts[j] {
				texts.Cells += count
			}
		}
		if !coder.Categorical || r.cells.Undecoded(texts.Column) {
			continue
		}
		refused[j] = !coder.Declared && r.log.Run(path, texts) || coder.Overflowed && r.log.Run(path, checks.TooManyTexts(texts))
		if coder.EarlyNA.Path != "" && !refused[j] {
			r.log.Run(path, checks.EarlyNA{Column: texts.Column, Example: coder.EarlyNA})
		}
	}
	return refused
}

// report gives the log what the rows so far have shown. Whole means that they are all the rows, and refused has the features that are left out.
func (r *review) report(path string, whole bool, refused map[int]bool) {
	f := r.features
	seekEmpty := whole && f.Training && f.Schema.Pattern == nets.TableRow && r.cells.Rows > 1
	r.log.Run(path, r.leftOut)
	for j := range r.extremes.Columns {
		switch column := r.extremes.Columns[j]; {
		case refused[j]:
		case len(column.Codes) > 0:
			r.log.Run(path, checks.OneColumn{Extremes: r.extremes, Index: j})
		case seekEmpty && column.Others == 0 && j < f.Count && !r.cells.HasText(f.Ref(j)):
			refused[j] = r.log.Run(path, checks.EmptyColumn(f.Ref(j)))
		}
	}
	r.cells.Report(r.log, f, refused)
	r.log.Run(path, r.domains)
}

// reviewed is what one rank sends the others of its review.
type reviewed struct {
	LeftOut  checks.LeftOut
	Cells    checks.BadCells
	Extremes []checks.ColumnRange
	Refused  map[int]*checks.RefusedValues
	Partial  bool
}

func (r *review) summary() reviewed {
	return reviewed{r.leftOut, r.cells, r.extremes.Columns, r.domains.Refused, r.hasSeenEnough()}
}

func (r *review) merge(more reviewed) {
	for check, rows := range more.LeftOut {
		r.leftOut.Add(check, rows)
	}
	r.cells.Merge(more.Cells)
	r.extremes.Merge(more.Extremes)
	r.domains.Merge(more.Refused)
	if more.Partial {
		r.valuesPastStop = mostValuesPastStop + 1
	}
}
