package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (c *chunkParser) wrongWidth(filled int) error {
	found, hint := len(c.fields), ""
	if filled > len(c.targets) {
		found = filled
		if c.delimiter == ',' {
			hint = "; a number with a decimal comma, or text with a comma, needs quotes here"
		}
	}
	return fmt.Errorf("the table has %d fields a row, and this has %d%s (--delimiter and --skip-rows change how it is read)", len(c.targets), found, hint)
}

// MissingHint ends the message about a missing value, in any format.
const MissingHint = "--missing skip or --missing mean goes on"

var (
	summaryWord     = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|mean|average):?$`)
	accountingMinus = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-)$`)
)

// hint is for a cell of the current record that could not be used.
func (c *chunkParser) hint(f field) string {
	has := func(kind cellKind) bool {
		return slices.ContainsFunc(c.Features, func(column int) bool { return kindOf(c.fields[column]) == kind })
	}
	switch {
	case slices.ContainsFunc(c.fields, func(f field) bool { return summaryWord.Match(f.text()) }):
		return "if this is a row of totals or means, delete it"
	case accountingMinus.Match(f.text()):
		return "if it is negative, save it with a minus sign in front"
	case len(c.Features) > 1 && has(textCell) && !has(numberCell):
		return "the row has no numbers, so if it holds units, notes or a second header, delete it"
	}
	return ""
}

// cellError is a cell that cannot be used.
type cellError struct {
	index  int
	column Column
	cell   string
	cause  error
	hint   string // what the cell or its row probably is, and the cure
}

func (e *cellError) Error() string {
	place := strconv.Itoa(e.index + 1)
	if e.column.Name != "" {
		place = fmt.Sprintf("%.60q", e.column.Name)
	}
	message := fmt.Sprintf("column %s: %.40q %v", place, e.cell, e.cause)
	if e.cell == "" {
		message = fmt.Sprintf("column %s: the cell is empty", place)
	}
	if e.hint != "" && !e.column.Text {
		return message + "; " + e.hint
	}
	if _, missing := errors.AsType[missingError](e.cause); missing {
		return message + "; " + MissingHint
	}
	if e.column.Text {
		return fmt.Sprintf("%s; leave this text column out with --ignore %s, or make it the label with --label %[2]s", message, FlagValue(e.column.Name, e.index))
	}
	return message
}

// FlagValue names a column on a command line: by its number, from 1, if a shell would not pass its name as it is.
func FlagValue(name string, index int) string {
	if name == "" || strings.ContainsAny(name, " ()[]&;|<>$'\"#*?`\\") {
		return strconv.Itoa(index + 1)
	}
	return name
}
