// Package usage marks the mistakes in a command line, and parses the flag values that several commands share.
package usage

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Errorf is fmt.Errorf, for such a mistake.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Mark makes an error, if there is one, such a mistake.
func Mark(err error) error {
	if err != nil {
		return marked{err}
	}
	return nil
}

// Is reports whether an error is such a mistake.
func Is(err error) bool {
	_, is := errors.AsType[marked](err)
	return is
}

// ParseSize reads WxH.
func ParseSize(flag, value string) (width, height int, err error) {
	first, second, _ := strings.Cut(strings.ToLower(value), "x")
	width, _ = strconv.Atoi(first)
	height, _ = strconv.Atoi(second)
	if width < 1 || height < 1 {
		return 0, 0, Errorf("%s %q: want WxH, such as 32x24", flag, value)
	}
	return width, height, nil
}

// ParsePair reads A:B.
func ParsePair(flag, value string) (first, second float64, err error) {
	left, right, _ := strings.Cut(value, ":")
	first, leftErr := strconv.ParseFloat(left, 64)
	second, rightErr := strconv.ParseFloat(right, 64)
	if errors.Join(leftErr, rightErr) != nil {
		return 0, 0, Errorf("%s %q: want two numbers, as in 0:255", flag, value)
	}
	return first, second, nil
}
