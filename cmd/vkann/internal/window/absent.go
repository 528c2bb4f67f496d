//go:build !glfw

package window

import (
	"context"
	"errors"
)

// ErrAbsent is set in a build that has no window.
var ErrAbsent = errors.New("this build has no window, since that needs cgo: in a clone, run 'make view', or 'go install -tags glfw ./cmd/vkann'")

// Run returns ErrAbsent.
func Run(context.Context, <-chan Slide, bool) error { return ErrAbsent }
