package table

import (
	"errors"
	"fmt"
	"strconv"
)

// Why a cell gave no value. Those that are a missingError can be skipped or filled.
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
	errAmbiguous = errors.New("could have a decimal mark or a thousands separator; say which with --decimal . or --decimal ,")
	errOtherMark = errors.New("does not have the decimal mark of the other numbers; correct it, or set the mark with --decimal")
)

// IsMissing reports whether a cell's error is one that can be skipped or filled.
func IsMissing(err error) bool {
	_, is := errors.AsType[missingError](err)
	return is
}

// MissingHint ends the message about a missing value, in any format.
const MissingHint = "--missing skip or --missing mean goes on"

// CellError is a cell that cannot be used.
type CellError struct {
	Index  int
	Column Column
	Cell   string
	Cause  error
	Hint   string // what the cell or its row probably is, and the cure
}

func (e *CellError) Error() string {
	message := fmt.Sprintf("%s: %.40q %v", ColumnName(e.Column.Name, e.Index), e.Cell, e.Cause)
	if e.Cell == "" {
		message = ColumnName(e.Column.Name, e.Index) + ": the cell is empty"
	}
	switch {
	case e.Hint != "":
		return message + "; " + e.Hint
	case IsMissing(e.Cause):
		return message + "; " + MissingHint
	}
	return message
}

// ColumnName is for a message.
func ColumnName(name string, index int) string {
	if name == "" {
		return "column " + strconv.Itoa(index+1)
	}
	return fmt.Sprintf("column %.60q", name)
}
