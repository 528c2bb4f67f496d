// Package spirv embeds the shaders that `make shaders` compiles from glsl/.
package spirv

import "embed"

// Files holds NAME.spv for each glsl/NAME.comp, and their SHA256SUMS. Which shaders there are, and how
// they are called, is private to vkann and changes between releases.
//
//go:embed *.spv SHA256SUMS
var Files embed.FS
