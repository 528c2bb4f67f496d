//go:build !purego

package simd

import "testing"

// On a processor with AVX-512, nothing else runs this twin.
func TestScoresInAVX2EqualTheirTwin(t *testing.T) {
	if !Vector {
		t.Skip("the processor has no AVX2")
	}
	checkScores(t, scoresAVX2)
}
