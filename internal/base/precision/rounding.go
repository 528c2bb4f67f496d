package precision

import (
	"math"
	"strconv"
)

// OnlyRounding reports whether values within these bounds are one number but for rounding, as sums of shares are.
// A small spread alone does not show that: timestamps and coordinates also differ only in their last digits.
func OnlyRounding(least, greatest float64) bool {
	const (
		float64Noise = 0x1p-44 // of the size. It allows for long sums, and for text with 15 digits
		float32Noise = 0x1p-20
		// A count or a clock steps by 1, and money or a coordinate by a hundredth, however large the number is.
		wholeStep, largestWhole, decimalStep = 1, 0x1p64, 0.01
	)
	spread, size := greatest-least, max(-least, greatest)
	switch {
	case spread <= size*float64Noise:
		return spread < wholeStep || size > largestWhole
	case isResidue(least) && isResidue(greatest):
		return true
	case spread > size*float32Noise || spread >= decimalStep/2:
		return false
	case Remainder(least) == 0 && Remainder(greatest) == 0:
		return true
	}
	// Text may have been printed from float32. Most short decimals look so, but few lie about a rounder number.
	round := withDigits((least+greatest)/2, 5)
	return spellsFloat32(least) && spellsFloat32(greatest) && least <= round && round <= greatest
}

// isResidue is true of 0, and of what is left of it when near numbers are subtracted: a few steps of a tiny power of 2, such as 1.1e-16.
// A tiny measurement is a decimal, and has all of its bits.
func isResidue(v float64) bool {
	const smallest, largest, bits = 0x1p-70, 0x1p-20, 6
	narrow := math.Abs(float64(float32(v)))
	fraction, _ := math.Frexp(narrow)
	return v == 0 || narrow >= smallest && narrow <= largest && math.Mod(fraction*(1<<bits), 1) == 0
}

// spellsFloat32 reports whether v is what its float32 is printed as, with some number of digits.
func spellsFloat32(v float64) bool {
	const mostDigits, tolerance = 17, 0x1p-50
	for digits := 1; digits <= mostDigits; digits++ {
		if math.Abs(v-withDigits(float64(float32(v)), digits)) <= tolerance*math.Abs(v) {
			return true
		}
	}
	return false
}

func withDigits(v float64, significant int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', significant, 64), 64)
	return rounded
}
