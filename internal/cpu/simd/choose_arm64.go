//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// Go itself requires NEON on arm64. Only ByteScores needs more.
var instructionSets = []instructionSet{{name: "NEON", present: true, use: useNEON, bytes: cpu.ARM64.HasASIMDDP}}

// ByteOffset is added to the bytes of the panels that ByteScores reads. NEON takes them signed.
const ByteOffset = 0
