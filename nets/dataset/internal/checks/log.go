package checks

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Log holds findings, in the order in which they were made.
type Log struct {
	// Allow names the checks that the caller has turned off, and AllowMissing says that the caller has a rule for missing values.
	Allow        []string
	AllowMissing bool
	Findings     []Finding

	said    map[string]bool // each finding's message
	stopped bool
}

// Empty returns a log for the same caller, without the findings.
func (l *Log) Empty() *Log { return &Log{Allow: l.Allow, AllowMissing: l.AllowMissing} }

// Allows reports whether the data is to be taken as it is past a check. A step must ask before it mends.
func (l *Log) Allows(check string) bool { return slices.Contains(l.Allow, check) }

// Stopped reports whether any finding stops the work.
func (l *Log) Stopped() bool { return l.stopped }

// Run gives evidence from a file to every check that is not turned off, and reports whether any found something.
func (l *Log) Run(path string, evidence any) (found bool) {
	for _, check := range All {
		if check.Test == nil || l.Allows(check.Name) {
			continue
		}
		if f := check.Test(evidence); f != nil {
			f.Check, found = check.Name, true
			l.Add(path, *f)
		}
	}
	return found
}

// Add keeps findings, each with its check's outcome and name, unless the check is turned off. Path is the file of those that name none.
func (l *Log) Add(path string, findings ...Finding) {
	for _, f := range findings {
		check, _ := Named(f.Check)
		if l.Allows(f.Check) {
			continue
		}
		f.Outcome, f.File = check.Outcome, cmp.Or(f.File, path)
		if f.File != "" {
			f.Message = message.New("%s: %v", filename.Display(f.File), f.Message)
		}
		switch {
		case check.Firm:
			f.Message = message.New("%v (%s)", f.Message, f.Check)
		case f.Outcome != warn:
			f.Message = message.New("%v (%s takes the data as it is)", f.Message, allow(f.Check))
		}
		l.Merge([]Finding{f})
	}
}

// Note adds a finding that has only a sentence.
func (l *Log) Note(check, path, format string, args ...any) {
	l.Add(path, Finding{Check: check, Message: message.New(format, args...)})
}

// Merge adds finished findings, such as another rank's, but for those that it has.
func (l *Log) Merge(findings []Finding) {
	if l.said == nil {
		l.said = map[string]bool{}
	}
	for _, f := range findings {
		if text := f.Message.Error(); !l.said[text] {
			l.Findings, l.said[text], l.stopped = append(l.Findings, f), true, l.stopped || f.Outcome == stop
		}
	}
}

// Refusal returns a [message.Refusal] with the findings that stop the work, or nil.
func (l *Log) Refusal() error {
	if !l.stopped {
		return nil
	}
	var r message.Refusal
	taken := map[message.Option]bool{}
	for _, f := range l.Findings {
		if f.Outcome != stop {
			continue
		}
		r.Findings = append(r.Findings, f)
		for _, option := range f.Options {
			if !taken[option] && option.Name != table.SkipMissing.Name {
				r.Options = append(r.Options, option)
			}
			taken[option] = true
		}
	}
	switch { // there is one rule for all missing values, and the mean skips a row without a label too
	case l.AllowMissing:
	case taken[table.MeanMissing]:
		r.Options = append(r.Options, table.MeanMissing)
	case taken[table.SkipMissing]:
		r.Options = append(r.Options, table.SkipMissing)
	}
	return &r
}
