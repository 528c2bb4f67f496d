package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/message"
)

// missingError says why a cell gave no value, where its row can be skipped or the value filled in.
type missingError string

func (e missingError) Error() string { return string(e) }

const (
	// ErrMissing is for a cell that is empty, or says that it has no value.
	ErrMissing missingError = "is a missing value"
	// ErrNoData is for a value that the caller named as missing.
	ErrNoData   missingError = "is a no-data value"
	errInfinite missingError = "is infinite, or too large for float32"
	errFill     missingError = "is a fill value, which stands for a missing one"
)

// The other causes of a [Fault].
var (
	ErrNotNumber   = errors.New("is not a number")
	ErrOtherMark   = errors.New("does not have the decimal mark of the other numbers")
	ErrUndecoded   = errors.New("is not UTF-8")
	ErrOtherUnit   = errors.New("does not have the unit of the other numbers")
	ErrAmongWords  = errors.New("is a number in a column of words")
	ErrUnseen      = errors.New("is a value that training did not see")
	ErrMissingWord = errors.New("could be a class or a missing label")
)

// AmbiguousMarkError is for a number such as 1,234. Its value is the likelier decimal mark.
type AmbiguousMarkError byte

func (AmbiguousMarkError) Error() string { return "could have a decimal mark or a thousands separator" }

// IsMissing reports whether a cell's error is one that can be skipped or filled.
func IsMissing(err error) bool {
	_, is := errors.AsType[missingError](err)
	return is
}

// The options that go on past a missing value.
var (
	SkipMissing = message.Set("Options.Missing", "skip")
	MeanMissing = message.Set("Options.Missing", "mean")
)

// Ref names a column. Index counts from 0, without the table's padding, and Name is empty in a table without a header.
type Ref struct {
	Name  string
	Index int
	Band  bool // it is a band of a picture
}

// String is what a message calls the column.
func (r Ref) String() string {
	if r.Band {
		return "band " + strconv.Itoa(r.Index+1)
	} else if r.Name == "" {
		return "column " + strconv.Itoa(r.Index+1)
	}
	return fmt.Sprintf("column %.60q", r.Name)
}

// Value names the column as an option takes it: by its number, from 1, if its name could not be typed.
func (r Ref) Value() string {
	const longest = 60
	if r.Name == "" || len(r.Name) > longest || safetext.Line(r.Name) != r.Name || strings.Contains(r.Name, `\x`) {
		return strconv.Itoa(r.Index + 1)
	}
	return r.Name
}

// Option gives the column to a field of dataset.Options, such as Ignore.
func (r Ref) Option(field string) message.Option { return message.Set("Options."+field, r.Value()) }

// Undecoded reports whether a cell is not text in the file's encoding. A decoder for a named one leaves U+FFFD for bytes that it does not know.
func (s *Selection) Undecoded(cell string) bool {
	return !utf8.ValidString(cell) || s.NamedEncoding && strings.ContainsRune(cell, utf8.RuneError)
}

// Escape spells out the bytes of a cell that are not UTF-8, as in caf\xe9, so that different cells stay different.
func Escape(cell string) string {
	if utf8.ValidString(cell) {
		return cell
	}
	return safetext.Line(cell)
}
