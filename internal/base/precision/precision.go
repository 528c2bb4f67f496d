// Package precision says when float32 is too coarse for a feature, and finds what it rounds away.
package precision

// WholeLimit is the size from which float32 lacks some whole numbers.
const WholeLimit = 1 << 24

// LargeOffset reports whether values within these bounds lie so far from 0, for their spread, that scaling
// would magnify their rounding. What holds for some values holds for any part of them.
func LargeOffset(least, greatest float32) bool {
	const mostSpreads = 512 // up to which 15 of float32's 24 bits are left for the spread
	offset, spread := float64(max(least, -greatest)), float64(greatest)-float64(least)
	return offset > mostSpreads*spread || offset >= WholeLimit && offset > spread
}

// Remainder is v less its float32, and 0 if that is not finite.
func Remainder(v float64) float64 {
	if remainder := v - float64(float32(v)); remainder-remainder == 0 {
		return remainder
	}
	return 0
}

// WholeRemainder is v less rounded, which is near it. It is exact where float64(v) is not.
func WholeRemainder[T int64 | uint64](v T, rounded float32) float64 {
	low := v % 2048
	return float64(v-low) - float64(rounded) + float64(low)
}
