package main

// flushed is 0 for a value that is decaying towards the slow denormal numbers.
func flushed(v vector) vector { return apply(unless, below(magnitude(v), number(1e-30)), v) }

func optimizers() {
	descend := func(c cursor, size, direction vector) {
		w := c.get("w")
		t.compute(subtractProduct, w, direction, size)
		c.set("w", w)
	}
	routine("descend", "func(w, g []float32, rate float32)", func() {
		rate := spread("rate")
		each(func(c cursor) { descend(c, rate, c.get("g")) }, "w", "g")
	})
	routine("momentum", "func(w, g, velocity []float32, rate, kept float32)", func() {
		rate, kept := spread("rate"), spread("kept")
		each(func(c cursor) {
			v := c.get("g")
			t.compute(addProduct, v, kept, c.get("velocity"))
			c.set("velocity", flushed(v))
			descend(c, rate, v)
		}, "w", "g", "velocity")
	})
	routine("adam", "func(w, g, mean, square []float32, rate float32)", func() {
		rate := spread("rate")
		each(func(c cursor) {
			average := func(slice string, v vector, share float32) vector {
				old := c.get(slice)
				t.compute(addProduct, old, apply(subtract, v, old), number(share))
				c.set(slice, flushed(old))
				return old
			}
			g := c.get("g")
			mean, root := average("mean", g, 0.1), average("square", apply(multiply, g, g), 0.001)
			replace(squareRoot, root)
			descend(c, rate, apply(divide, mean, apply(add, root, number(1e-8))))
		}, "w", "g", "mean", "square")
	})
	routine("rprop", "func(w, g, sign, size []float32)", func() {
		each(func(c cursor) {
			g, none, one := c.get("g"), t.zero(), t.load(number(1))
			sign := apply(subtract, apply(and, below(none, g), one), apply(and, below(g, none), one))
			turn := apply(multiply, sign, c.get("sign"))
			reversed := below(turn, none)
			factor := t.choose(reversed, number(0.5), t.choose(below(none, turn), number(1.2), one))
			size := apply(minimum, apply(maximum, apply(multiply, c.get("size"), factor), number(1e-6)), number(50))
			sign = apply(unless, reversed, sign)
			c.set("sign", sign)
			c.set("size", size)
			descend(c, size, sign)
		}, "w", "g", "sign", "size")
	})
}
