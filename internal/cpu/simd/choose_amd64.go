//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	useAVX2()
	NarrowScores = Scores
	if cpu.X86.HasAVX512 && cpu.X86.HasAVX512VNNI {
		Scores, WideScores, Instructions = scoresAVX512, true, "AVX2 and AVX-512"
	}
}
