//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// AVX-512 is taken only with VNNI, which the scores need. The first processors without it also slow down when they run AVX-512.
var instructionSets = []instructionSet{
	{name: "AVX2", present: cpu.X86.HasAVX2 && cpu.X86.HasFMA, use: useAVX2, smallBytes: true},
	{name: "AVX-512", present: cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI, use: useAVX512, wide: true, bytes: true},
}

// ByteOffset is added to the bytes of the panels that ByteScores reads. VNNI multiplies signed bytes by unsigned ones.
const ByteOffset = 128
