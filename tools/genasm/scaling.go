package main

// eachDouble gives body (x − offset) ∘ factor · gain, in float64. It returns what to store, and which are in range.
// prepare makes the body, with the vectors that it needs.
func eachDouble(factors string, combine operation, how narrowing, prepare func() (body func(v vector) (result, inRange vector))) {
	out, x, offsets, by, left, good := t.base("out"), t.base("x"), t.base("offsets"), t.base(factors), t.length("out"), clone(1)
	eachWidth(func() {
		body, gain, all := prepare(), spreadDouble("gain"), t.load(allBits)
		while(left, lanes/2, func() {
			shifted := apply(subtractDoubles, t.loadAsDoubles(at(x, 0)), at(offsets, 0))
			result, inRange := body(apply(multiplyDoubles, apply(combine, shifted, at(by, 0)), gain))
			t.storeAs(how, result, at(out, 0))
			update(andDoubles, all, inRange)
			advance(out, vectorBytes/2)
			advance(x, vectorBytes/2)
			advance(offsets, vectorBytes)
			advance(by, vectorBytes)
		})
		t.setUnless(good, clone(0), t.laneBits(all), 1<<lanes-1)
	})
	t.giveBool(good)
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
		eachDouble("steps", multiplyDoubles, doublesToInts, func() func(vector) (vector, vector) {
			past := apply(addDoubles, spreadDouble("grid"), double(1))
			return func(v vector) (vector, vector) {
				v = apply(addDoubles, v, double(0.5))
				return v, apply(andDoubles, apply(atMostDoubles, t.zero(), v), apply(lessDoubles, v, past))
			}
		})
	})
	routine("scale", "func(out, x []float32, offsets, spans []float64, gain, bound float64) bool", func() {
		eachDouble("spans", divideDoubles, doublesToFloats, func() func(vector) (vector, vector) {
			bound := spreadDouble("bound")
			return func(v vector) (vector, vector) {
				return v, apply(atMostDoubles, apply(andDoubles, v, constant(1<<63-1)), bound)
			}
		})
	})
}
