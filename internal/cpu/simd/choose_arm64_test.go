//go:build !purego

package simd

import "testing"

// Otherwise the other tests would compare the plain Go with itself.
func TestNEONIsInUse(t *testing.T) {
	if !Vector || Instructions != "NEON" {
		t.Errorf("Vector is %v, and the routines are in %s", Vector, Instructions)
	}
}
