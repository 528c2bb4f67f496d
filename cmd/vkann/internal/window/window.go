// Package window shows pictures as they come, in a build with -tags glfw.
package window

import "image"

// Slide is a picture to show, with the window's title.
type Slide struct {
	Picture image.Image
	Title   string
}
