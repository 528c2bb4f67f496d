// Package usage marks the mistakes in a command line, and parses the flag values that several commands share.
package usage

import (
	"errors"
	"fmt"

	"github.com/vkann/vkann/internal/base/picture"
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
func ParseSize(flag, value string) (width, height int, _ error) {
	size, err := picture.ParseSize(value)
	if err != nil {
		return 0, 0, Errorf("%s %q: want WxH, such as 32x24", flag, value)
	}
	return size.X, size.Y, nil
}
