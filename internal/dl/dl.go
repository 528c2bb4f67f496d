// Package dl loads the system's shared libraries and calls them, through purego. No other package does.
//
// It is left out with -tags nodl, and on any target that is not 64-bit or that purego does not serve. [Open] then
// fails with [ErrLeftOut], so there is no address to call, and nothing links the C library.
package dl

import "errors"

// ErrLeftOut completes a sentence such as "Vulkan was ...".
var ErrLeftOut = errors.New("left out of this build, which loads no shared libraries")

// Library stays mapped for the life of the process: drivers do not all survive unloading.
type Library uintptr
