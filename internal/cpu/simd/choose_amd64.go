//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func scoresAVX512(out []float32, pitch int, queries []int32, queryScales *[ScoreQueries]float32, panels []int32, rowScales, halfNorms []float32, start int32)

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	useAssembly("AVX2")
	if cpu.X86.HasAVX512 && cpu.X86.HasAVX512VNNI {
		Scores, WideScores, Instructions = scoresAVX512, true, "AVX2 and AVX-512"
	}
}
