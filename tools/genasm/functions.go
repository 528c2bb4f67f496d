package main

import "math"

// lastExponent keeps exp inside float32's normal numbers.
const lastExponent = 87

// polynomial takes its coefficients from the highest power down.
func polynomial(x vector, coefficients ...float32) vector {
	sum := t.load(number(coefficients[0]))
	for _, c := range coefficients[1:] {
		sum = t.fuse(addProduct, number(c), sum, x)
	}
	return sum
}

// expInRange is 2ⁿ·exp(r), with x = n·ln 2 + r and a Taylor series for exp(r).
func expInRange(x vector) vector {
	const rounder = 3 << 22 // adding it leaves the nearest whole number in the low bits
	const ln2High = 355.0 / 512
	power := t.load(number(rounder))
	t.compute(addProduct, power, x, number(math.Log2E))
	n, r := apply(subtract, power, number(rounder)), t.load(x)
	t.compute(subtractProduct, r, n, number(ln2High))
	t.compute(subtractProduct, r, n, number(math.Ln2-ln2High))
	replace(intoExponent, power)
	return apply(addInts, polynomial(r, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1, 1), power)
}

// decay is exp(x) for x ≤ 0, and 0 below −lastExponent.
func decay(x vector) vector {
	return apply(unless, below(x, number(-lastExponent)), expInRange(x))
}

// logistic is 1/(1 + exp(−gain·x)).
func logistic(x vector, gain float32) vector {
	const limit = 60 // so that products of the result are not denormal
	x = apply(minimum, apply(maximum, apply(multiply, x, number(-gain)), number(-limit)), number(limit))
	return apply(divide, t.load(number(1)), apply(add, expInRange(x), number(1)))
}

func activations() {
	mapped := func(name string, f func(vector) vector) {
		routine(name, "func(x []float32)", func() { each(func(c cursor) { c.set("x", f(c.get("x"))) }, "x") })
	}
	mapped("decay", decay)
	mapped("relu", func(x vector) vector { return apply(maximum, t.zero(), x) })
	mapped("sigmoid", func(x vector) vector { return logistic(x, 1) })
	mapped("tanh", func(x vector) vector { return polynomial(logistic(x, 2), 2, -1) })

	paired := func(name string, f func(x, y vector) vector) {
		routine(name, "func(x, y []float32)", func() { each(func(c cursor) { c.set("x", f(c.get("x"), c.get("y"))) }, "x", "y") })
	}
	paired("add", func(x, y vector) vector { return apply(add, x, y) })
	paired("reluSlope", func(x, y vector) vector { return apply(and, x, below(t.zero(), y)) })
	paired("sigmoidSlope", func(x, y vector) vector { return apply(multiply, apply(multiply, x, y), polynomial(y, -1, 1)) })
	paired("tanhSlope", func(x, y vector) vector { return apply(multiply, x, polynomial(apply(multiply, y, y), -1, 1)) })

	routine("addProduct", "func(sum, x, y []float32)", func() {
		each(func(c cursor) {
			sum := c.get("sum")
			t.compute(addProduct, sum, c.get("y"), c.get("x"))
			c.set("sum", sum)
		}, "sum", "x", "y")
	})
}
