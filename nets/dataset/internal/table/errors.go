package table

import (
	"errors"
	"fmt"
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

// cellError is a cell that cannot be used.
type cellError struct {
	index  int
	column Column
	cell   string
	cause  error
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
