package message

// Finding is what a check on the data found, such as a row of totals in a table.
type Finding struct {
	// Check is the check's name, such as "totals". docs/input.md lists them.
	Check   string
	Outcome Outcome
	// File, Column and Place say where it is, and each is empty if it is not known. Column is a name or, in a
	// table without names, a number from 1. Place is a phrase such as "line 7".
	File, Column, Place string
	// Message is the whole sentence for a person, starting with the file.
	Message *Message
	// Options, with their values, are the likeliest remedy. There are none if the only remedy is to change the data.
	Options []Option
}

// Outcome says what was done about a finding.
type Outcome string

// Warn means that the work went on, and that the user should hear of the finding.
const Warn Outcome = "warn"
