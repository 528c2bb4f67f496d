package checks

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/message"
)

// Log holds findings, in the order in which they were made.
type Log struct {
	// Allow names the checks that the caller has turned off.
	Allow    []string
	Findings []Finding
}

// Allows reports whether the data is to be taken as it is past a check. A step must ask before it mends.
func (l *Log) Allows(check string) bool { return slices.Contains(l.Allow, check) }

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

// Add keeps findings, each with its check's outcome, unless the check is allowed. Path is the file of those that name none.
func (l *Log) Add(path string, findings ...Finding) {
	for _, f := range findings {
		if l.Allows(f.Check) {
			continue
		}
		f.Outcome = All[slices.IndexFunc(All, func(c Check) bool { return c.Name == f.Check })].Outcome
		f.File = cmp.Or(f.File, path)
		if f.File != "" {
			f.Message = message.New("%s: %v", filename.Display(f.File), f.Message)
		}
		if f.Outcome != message.Warn {
			f.Message = message.New("%v (%s takes it as it is)", f.Message, message.Set("Options.Allow", f.Check))
		}
		l.Findings = append(l.Findings, f)
	}
}

// Note adds a finding that has only a sentence.
func (l *Log) Note(check, path, format string, args ...any) {
	l.Add(path, Finding{Check: check, Message: message.New(format, args...)})
}

// Merge adds the findings of another reader of the same inputs, but for those that both made.
func (l *Log) Merge(others []Finding) {
	known := map[string]bool{}
	for _, f := range l.Findings {
		known[f.Message.Error()] = true
	}
	for _, f := range others {
		if !known[f.Message.Error()] {
			l.Findings = append(l.Findings, f)
		}
	}
}

// Refusal returns a [message.Refusal] with the findings that stop the work, or nil.
func (l *Log) Refusal() error {
	var r message.Refusal
	for _, f := range l.Findings {
		if f.Outcome == message.Stop {
			r.Findings, r.Options = append(r.Findings, f), append(r.Options, f.Options...)
		}
	}
	if r.Findings == nil {
		return nil
	}
	return &r
}
