package table

import (
	"math"
	"strconv"
	"testing"
)

func FuzzPlainNumber(f *testing.F) {
	for _, text := range []string{"0", "-12.5e+03", "1.", ".5", "9999999999999999999e+19", "0.1234567890123456789", "1e-22 "} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		wide, end, ok := PlainNumber([]byte(text), 0, '.')
		got := float32(wide)
		if !ok {
			return
		}
		// Rounding twice may move the last bit.
		if want, err := strconv.ParseFloat(text[:end], 32); err != nil || got != float32(want) && math.Nextafter32(got, float32(want)) != float32(want) {
			t.Errorf("%q is %v, want %v, %v", text[:end], got, want, err)
		}
	})
}
