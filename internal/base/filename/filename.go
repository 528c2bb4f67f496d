// Package filename names files in messages.
package filename

import (
	"fmt"
	"io/fs"
)

// Stdin is the path that means standard input.
const Stdin = "-"

// Display is what to call a path in a message.
func Display(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// Wrap puts a path before an error, once. It returns nil for no error.
func Wrap(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one is about another file
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", Display(path), err)
}
