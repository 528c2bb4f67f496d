package vulkan

import "math"

// errorBounds relate what a shader computes to d, the true sum over n features. They allow each operation a relative
// error u = 2⁻²³, as in rounding toward zero, allow sums in any order, and allow any denormal to be flushed.
type errorBounds struct {
	// A direct sum s has s ≤ d·(1 + rounding) + underflow, and d ≤ s·(1 + rounding) + underflow. A term passes through
	// at most n + 3 roundings, and the rest of n + 16 covers the arithmetic of the bounds themselves.
	rounding, underflow float64
	// A first pass's score s has s ≤ d·(1 + rounding) + underflow, and d ≤ scoreGrowth·(s + underflow + normShare·|x|²).
	scoreGrowth, normShare float64
}

func directBounds(features int) errorBounds {
	n := float64(features + 16)
	rounding := math.Expm1(n * 0x1p-23 / (1 - 0x1p-23))
	return errorBounds{rounding: rounding, underflow: n * 0x1p-122, scoreGrowth: 1 + rounding}
}

// allowForProduct is for a first pass in which |x|² + |w|² − 2x·w, about the centre, is within ε·(|x|² + |w|²) of d. In
// float32 that holds for ε = 2·rounding: the norms take half, and 2|x||w| ≤ |x|² + |w|² gives the other half.
//
// It returns the gain on the norms, 1 − ε, that keeps a score s below d. Then d ≤ s + 2ε·(|x|² + |w|²), and since
// |w|² ≤ 2|x|² + 2d, it follows that d·(1 − 4ε) ≤ s + 6ε·|x|². So a far row loosens no other row's bound.
func (b *errorBounds) allowForProduct(epsilon float64) (normGain float64) {
	b.scoreGrowth, b.normShare = (1+b.rounding)/(1-4*epsilon), 6*epsilon
	return 1 - epsilon
}

// leastSquare is added to a vector's squared length in glsl/nearest_halves.comp, which gives the length ℓ.
const leastSquare = 0x1p-94

// allowForHalves is for a product of vectors that were rounded to float16. Rounding to nearest moves one by 2⁻¹¹·ℓ at most,
// and underflow in up to 2¹⁴ features by 2⁻²¹·ℓ. With η for their sum, x·w moves by (2η + η²)·ℓx·ℓw. Vulkan leaves the
// precision of a cooperative matrix's float32 sums open, so they are allowed four times a shader's error.
//
// A score gives up lengthShare·ℓx·ℓw, and so stays below d. That is at most lengthShare/2·(|x|² + |w|² + 2·leastSquare),
// which adds to ε and to the underflow.
func (b *errorBounds) allowForHalves() (normGain, lengthShare float64) {
	const eta = 0x1p-11 + 0x1p-21
	lengthShare = 2 * (2*eta + eta*eta + 4*b.rounding) * (1 + 2*b.rounding)
	b.underflow += leastSquare
	b.allowForProduct(2*b.rounding + lengthShare/2*(1+2*b.rounding))
	return 1 - 2*b.rounding, lengthShare
}
