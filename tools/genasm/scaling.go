package main

// eachDouble gives body (x − offset) ∘ factor · gain, four float64s at a time. It returns what to store, and which are in range.
func eachDouble(factors string, combine operation, how narrowing, body func(v vector) (result, inRange vector)) {
	out, x, offsets, by, gain, all := t.base("out"), t.base("x"), t.base("offsets"), t.base(factors), spreadDouble("gain"), t.load(allBits)
	while(t.length("out"), 4, func() {
		shifted := apply(subtractDoubles, t.loadAsDoubles(at(x, 0)), at(offsets, 0))
		result, inRange := body(apply(multiplyDoubles, apply(combine, shifted, at(by, 0)), gain))
		t.storeAs(how, result, at(out, 0))
		update(andDoubles, all, inRange)
		advance(out, 16)
		advance(x, 16)
		advance(offsets, vectorBytes)
		advance(by, vectorBytes)
	})
	t.giveAll(all)
}

func scaling() {
	routine("accumulate", "func(x, least, greatest, sums []float32)", func() {
		each(func(c cursor) {
			v := c.get("x")
			c.set("least", apply(minimum, c.get("least"), v))
			c.set("greatest", apply(maximum, c.get("greatest"), v))
			c.set("sums", apply(add, c.get("sums"), v))
		}, "x", "least", "greatest", "sums")
	})
	routine("toGrid", "func(out []int32, x []float32, offsets, steps []float64, gain, grid float64) bool", func() {
		past := apply(addDoubles, spreadDouble("grid"), double(1))
		eachDouble("steps", multiplyDoubles, doublesToInts, func(v vector) (vector, vector) {
			v = apply(addDoubles, v, double(0.5))
			return v, apply(andDoubles, apply(atMostDoubles, t.zero(), v), apply(lessDoubles, v, past))
		})
	})
	routine("scale", "func(out, x []float32, offsets, spans []float64, gain, bound float64) bool", func() {
		bound := spreadDouble("bound")
		eachDouble("spans", divideDoubles, doublesToFloats, func(v vector) (vector, vector) {
			return v, apply(atMostDoubles, apply(andDoubles, v, constant(1<<63-1)), bound)
		})
	})
}
