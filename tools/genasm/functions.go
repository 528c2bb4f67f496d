package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// farthest keeps exp inside float32's normal numbers.
const farthest = 87

// polynomial takes its coefficients from the highest power down.
func polynomial(x vector, coefficients ...float32) vector {
	sum := load(number(coefficients[0]))
	for _, c := range coefficients[1:] {
		VFMADD213PS(number(c), x, sum)
	}
	return sum
}

// expInRange is 2ⁿ·exp(r), with x = n·ln 2 + r and a Taylor series for exp(r).
func expInRange(x vector) vector {
	const rounder = 3 << 22 // adding it leaves the nearest whole number in the low bits
	const ln2High = 355.0 / 512
	power := load(number(rounder))
	VFMADD231PS(number(math.Log2E), x, power)
	n, r := apply(VSUBPS, power, number(rounder)), load(x)
	VFNMADD231PS(number(ln2High), n, r)
	VFNMADD231PS(number(math.Ln2-ln2High), n, r)
	VPSLLD(U8(23), power, power)
	return apply(VPADDD, polynomial(r, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1, 1), power)
}

// decay is exp(x) for x ≤ 0, and 0 below −farthest.
func decay(x vector) vector {
	return apply(VANDNPS, below(x, number(-farthest)), expInRange(x))
}

// logistic is 1/(1 + exp(−gain·x)).
func logistic(x vector, gain float32) vector {
	const limit = 60 // so that products of the result are not denormal
	x = apply(VMINPS, apply(VMAXPS, apply(VMULPS, x, number(-gain)), number(-limit)), number(limit))
	return apply(VDIVPS, load(number(1)), apply(VADDPS, expInRange(x), number(1)))
}

func activations() {
	mapped := func(name string, f func(vector) vector) {
		routine(name, "func(x []float32)", func() { each(func(c cursor) { c.set("x", f(c.get("x"))) }, "x") })
	}
	mapped("decay", decay)
	mapped("relu", func(x vector) vector { return apply(VMAXPS, zero(), x) })
	mapped("sigmoid", func(x vector) vector { return logistic(x, 1) })
	mapped("tanh", func(x vector) vector { return polynomial(logistic(x, 2), 2, -1) })

	paired := func(name string, f func(x, y vector) vector) {
		routine(name, "func(x, y []float32)", func() { each(func(c cursor) { c.set("x", f(c.get("x"), c.get("y"))) }, "x", "y") })
	}
	paired("add", func(x, y vector) vector { return apply(VADDPS, x, y) })
	paired("reluSlope", func(x, y vector) vector { return apply(VANDPS, x, below(zero(), y)) })
	paired("sigmoidSlope", func(x, y vector) vector { return apply(VMULPS, apply(VMULPS, x, y), polynomial(y, -1, 1)) })
	paired("tanhSlope", func(x, y vector) vector { return apply(VMULPS, x, polynomial(apply(VMULPS, y, y), -1, 1)) })

	routine("addProduct", "func(sum, x, y []float32)", func() {
		each(func(c cursor) {
			sum := c.get("sum")
			VFMADD231PS(c.get("x"), c.get("y"), sum)
			c.set("sum", sum)
		}, "sum", "x", "y")
	})
}
