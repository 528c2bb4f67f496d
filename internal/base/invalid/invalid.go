// Package invalid marks the errors that are a fault in what the caller passed.
package invalid

import (
	"errors"
	"fmt"
)

// Err is nets.ErrInvalid.
var Err = errors.New("invalid data or settings")

type marked struct{ error }

func (m marked) Unwrap() []error { return []error{m.error, Err} }

// Errorf is fmt.Errorf, for an error that also matches [Err].
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// These are the errors of a call that can only read rows in the host's memory.
var (
	ErrOnDevice = Errorf("the matrix is on a device, and is needed on the host: Download it")
	ErrStreamed = Errorf("the rows are needed in memory: a stream is only for classifying, and for the Train and Resume of maps, k-means, Fuzzy ART, ARTMAP and the MLP")
)
