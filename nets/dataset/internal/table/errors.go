package table

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/vkann/vkann/nets/message"
)

// missingError says why a cell gave no value, where its row can be skipped or the value filled in.
type missingError string

func (e missingError) Error() string { return string(e) }

const (
	// ErrMissing is for a cell that is empty, or says that it has no value.
	ErrMissing  missingError = "is a missing value"
	errInfinite missingError = "is infinite, or too large for float32"
	errFill     missingError = "is a fill value, which stands for a missing one"
	errNoData   missingError = "is a no-data value"
)

var (
	// ErrNotNumber is for words.
	ErrNotNumber = errors.New("is not a number")
	errAmbiguous = message.New("could have a decimal mark or a thousands separator; say which with %s or %s", message.Set("Options.Decimal", "'.'"), message.Set("Options.Decimal", "','"))
	errOtherMark = message.New("does not have the decimal mark of the other numbers; correct it, or set the mark with %s", message.Name("Options.Decimal"))
)

// IsMissing reports whether a cell's error is one that can be skipped or filled.
func IsMissing(err error) bool {
	_, is := errors.AsType[missingError](err)
	return is
}

// MissingHint ends the message about a missing value, in any format.
var MissingHint = message.New("%s or %s goes on", SkipMissing, message.Set("Options.Missing", "mean"))

// SkipMissing is the option that leaves out a row with a missing value.
var SkipMissing = message.Set("Options.Missing", "skip")

// TargetHint ends the message about a target's cell, if its cause has a cure.
func TargetHint(cause error) error {
	switch {
	case IsMissing(cause):
		return message.New("%s leaves out the rows without a target", SkipMissing)
	case errors.Is(cause, ErrNotNumber):
		return message.New("a target must be one, and classes go with %s", message.Name("Options.Label"))
	}
	return nil
}

// CellError is a cell that cannot be used.
type CellError struct {
	Index  int
	Column Column
	Cell   string
	Cause  error
	Hint   error // what the cell or its row probably is, and the cure; or nil
}

func (e *CellError) Error() string { return e.Unwrap().Error() }

// Unwrap gives the sentence as a message, so that its options can be spelled.
func (e *CellError) Unwrap() error {
	text := message.New("%s: %.40q %v", ColumnName(e.Column.Name, e.Index), e.Cell, e.Cause)
	if e.Cell == "" {
		text = message.New("%s: the cell is empty", ColumnName(e.Column.Name, e.Index))
	}
	switch {
	case e.Hint != nil:
		return message.New("%v; %v", text, e.Hint)
	case IsMissing(e.Cause):
		return message.New("%v; %v", text, MissingHint)
	}
	return text
}

// ColumnName is what a message calls a column.
func ColumnName(name string, index int) string {
	if name == "" {
		return "column " + strconv.Itoa(index+1)
	}
	return fmt.Sprintf("column %.60q", name)
}
