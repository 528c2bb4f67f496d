// Package spirv embeds the shaders that `make shaders` compiles from glsl/.
package spirv

import "embed"

// Files holds NAME.spv for each glsl/NAME.comp. Which shaders there are, and how
// they are called, is private to vkann and changes between releases.
//
//go:embed *.spv
var Files embed.FS
