package simd

import "testing"

// onEachSet runs a test with each set of twins in turn. The last that this processor has is then in use again.
func onEachSet(t *testing.T, test func(t *testing.T)) {
	for _, set := range instructionSets {
		t.Run(set.name, func(t *testing.T) {
			if !set.present {
				t.Skipf("this processor has no %s, so those routines are not tested", set.name)
			}
			set.choose()
			test(t)
		})
	}
}
