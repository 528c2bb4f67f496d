//go:build purego || !(amd64 || arm64)

package simd

var instructionSets []instructionSet

// ByteOffset is added to the bytes of the panels that ByteScores reads.
const ByteOffset = 0
