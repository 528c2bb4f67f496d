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

// allowForProduct widens the bounds for a first pass that computes |x|² + |w|² − 2x·w on centred vectors, with an error of at most
// ε·(|x|² + |w|²). In float32, ε = 2·rounding: the norms account for one half, and since 2|x||w| ≤ |x|² + |w|² the product accounts
// for the other.
//
// It returns 1 − ε. The shader multiplies the norms by that, which makes each score s a lower bound on d. Then d ≤ s + 2ε·(|x|² +
// |w|²), and since |w|² ≤ 2|x|² + 2d, it follows that d·(1 − 4ε) ≤ s + 6ε·|x|². That bound does not involve |w|, so a far row loosens
// no other row's bound.
func (b *errorBounds) allowForProduct(epsilon float64) (normGain float64) {
	b.scoreGrowth, b.normShare = (1+b.rounding)/(1-4*epsilon), 6*epsilon
	return 1 - epsilon
}

// leastSquare is added to a vector's squared length in glsl/nearest_halves.comp, which gives the length ℓ.
const leastSquare = 0x1p-94

// allowForHalves widens the bounds for a product of vectors that were rounded to float16. Rounding to nearest moves a vector of length
// ℓ by at most 2⁻¹¹·ℓ, and underflow in up to 2¹⁴ features by at most 2⁻²¹·ℓ. If η is the sum of those two factors, x·w changes by at
// most (2η + η²)·ℓx·ℓw. Vulkan does not specify the precision of a cooperative matrix's float32 sums, so they are allowed four times a
// shader's error.
//
// The shader subtracts the error bound lengthShare·ℓx·ℓw from each score, which makes the score a lower bound on d. What it subtracts
// is at most lengthShare/2·(|x|² + |w|² + 2·leastSquare), which is added to ε and to the underflow.
func (b *errorBounds) allowForHalves() (normGain, lengthShare float64) {
	const eta = 0x1p-11 + 0x1p-21
	lengthShare = 2 * (2*eta + eta*eta + 4*b.rounding) * (1 + 2*b.rounding)
	b.underflow += leastSquare
	b.allowForProduct(2*b.rounding + lengthShare/2*(1+2*b.rounding))
	return 1 - 2*b.rounding, lengthShare
}
