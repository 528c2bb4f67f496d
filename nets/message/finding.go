package message

import (
	"slices"
	"strings"
)

// Finding is what a check on the data found, such as a row of totals in a table.
type Finding struct {
	// Check is the check's name, such as "totals". docs/checks.md lists them.
	Check   string
	Outcome Outcome
	// File, Column and Place say where it is, and each is empty if it is not known. Column is a name or, in a
	// table without names, a number from 1. Place is a phrase such as "line 7".
	File, Column, Place string
	// Message is the whole sentence for a person. It starts with the file, and ends with the check's name.
	Message *Message
	// Options, with their values, are the likeliest remedy for a stop. There are none if the only remedy is to change the data.
	Options []Option
}

// Outcome says what was done about a finding.
type Outcome string

// The outcomes.
const (
	Mend Outcome = "mend" // only one reading made sense, and the data was read so
	Stop Outcome = "stop" // two readings make sense, or none, so the caller must choose
	Warn Outcome = "warn" // the data was taken as it is and the result is right, but the caller may not expect it
)

// Refusal is the error for input with findings whose outcome is [Stop]. It has all of them, so that one more attempt is enough.
type Refusal struct {
	Findings []Finding
	// Options settle together every finding that has a remedy, in the likeliest way. They add to the options that were given.
	Options []Option
}

// Error gives a line for each finding, and a last one with the options.
func (r *Refusal) Error() string { return r.Unwrap().Error() }

// Unwrap gives the text as a message, so that its options can be spelled.
func (r *Refusal) Unwrap() error {
	var arguments []any
	for _, f := range r.Findings {
		arguments = append(arguments, f.Message)
	}
	format := strings.Join(slices.Repeat([]string{"%w"}, len(arguments)), "\n")
	if len(r.Options) > 0 {
		format += "\ntry:" + strings.Repeat(" %s", len(r.Options))
	}
	for _, option := range r.Options {
		arguments = append(arguments, option)
	}
	return New(format, arguments...)
}
