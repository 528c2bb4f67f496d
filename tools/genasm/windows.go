package main

// bandOf takes one byte of each pixel.
func bandOf(pixels, shift vector) vector {
	return apply(and, apply(shiftInts, pixels, shift), word(255))
}

func floated(v vector) vector { return replace(intsToFloats, v) }

func windows() {
	routine("band", "func(out []float32, pixels []byte, shift int32)", func() {
		shift := spread("shift")
		each(func(c cursor) { c.set("out", floated(bandOf(c.get("pixels"), shift))) }, "out", "pixels")
	})
	narrowRoutine("levels", "func(out []byte, p []float32)", func() {
		out, p := t.base("out"), t.base("p")
		while(t.length("out"), lanes, func() {
			t.storeAs(floatsToBytes, polynomial(t.load(at(p, 0)), 255, 0.5), at(out, 0))
			advance(p, vectorBytes)
			advance(out, lanes)
		})
	})
	routine("slide", "func(sums, squares []int32, entering, leaving []byte, shift int32)", func() {
		shift := spread("shift")
		each(func(c cursor) {
			in, out := bandOf(c.get("entering"), shift), bandOf(c.get("leaving"), shift)
			change := apply(subtractInts, in, out)
			c.set("sums", apply(addInts, change, c.get("sums")))
			c.set("squares", apply(addInts, apply(multiplyInts, change, apply(addInts, in, out)), c.get("squares")))
		}, "sums", "squares", "entering", "leaving")
	})
	routine("moments", "func(means, deviations []float32, sums, squares []int32)", func() {
		each(func(c cursor) {
			seven := func(slice string) vector {
				total := c.get(slice)
				for i := 1; i < 7; i++ {
					update(addInts, total, c.ahead(i).get(slice))
				}
				return total
			}
			sum := seven("sums")
			spread := floated(apply(subtractInts, apply(multiplyInts, seven("squares"), word(49)), apply(multiplyInts, sum, sum)))
			t.evaluate(squareRoot, spread, apply(multiply, spread, number(1.0/(49*48))))
			c.set("deviations", spread)
			c.set("means", apply(divide, floated(sum), number(49)))
		}, "means", "deviations", "sums", "squares")
	})
}
