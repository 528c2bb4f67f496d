// Package live is what a window, its Vulkan screen and the command that feeds them agree on.
package live

import (
	"image"
	"unsafe"
)

// Slide is a picture to show, with the window's title.
type Slide struct {
	Picture image.Image
	Title   string
}

// Surface is what Vulkan needs of a window.
type Surface struct {
	Extensions []string
	Create     func(instance unsafe.Pointer) (uintptr, error)
	Validate   bool
}

// Screen draws in a window.
type Screen interface {
	// Show has paint fill a canvas of about the window's size, and reports whether that could be shown.
	Show(size image.Point, paint func(*image.NRGBA)) (bool, error)
	Close() error
}
