package main

import "math"

// logarithm is for x ≥ 1. With x = 2ⁿ·m and s = (m − 1)/(m + 1), ln m = 2(s + s³/3 + …).
func logarithm(x vector) vector {
	n := apply(subtractInts, x, number(math.Sqrt2/2))
	m := apply(subtractInts, x, apply(and, n, word(0xff800000)))
	replace(fromExponent, n)
	replace(intsToFloats, n)
	s := apply(divide, apply(subtract, m, number(1)), apply(add, m, number(1)))
	result := apply(multiply, s, polynomial(apply(multiply, s, s), 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2))
	t.compute(addProduct, result, n, number(math.Ln2))
	return result
}

// cells loads a distance in cells, which each hold a value for every row of a tile, as bytes.
func cells(name string) integer {
	r := t.whole(name)
	t.change(shiftUp, r, 8)
	return r
}

// laneRoutines work on 64 nets or pixels at once.
func laneRoutines() {
	const cellBytes = 4 * tileRows
	routine("spread", "func(cells, x []float32)", func() {
		to := t.base("cells")
		eachFeature(func(x vector) {
			for i := range tileVectors() {
				t.store(x, at(to, i*vectorBytes))
			}
			advance(to, cellBytes)
		})
	})
	routine("laneDots", "func(out, x, w []float32, outStep, inStep int)", func() {
		out, column, outStep, inStep := t.base("out"), t.base("w"), cells("outStep"), cells("inStep")
		while(t.length("out"), tileRows, func() {
			sums, x, w := zeros(tileVectors()), t.base("x"), clone(column)
			while(t.length("x"), tileRows, func() {
				for i, sum := range sums {
					t.compute(addProduct, sum, t.load(at(x, i*vectorBytes)), at(w, i*vectorBytes))
				}
				advance(x, cellBytes)
				advance(w, inStep)
			})
			storeAll(sums, at(out, 0))
			advance(out, cellBytes)
			advance(column, outStep)
		})
	})
	routine("laneOuter", "func(sums, x, y []float32)", func() {
		sums, x := t.base("sums"), t.base("x")
		while(t.length("x"), tileRows, func() {
			y, held := t.base("y"), loadAll(x, tileVectors())
			while(t.length("y"), tileRows, func() {
				for i, v := range held {
					sum := t.load(at(sums, i*vectorBytes))
					t.compute(addProduct, sum, v, at(y, i*vectorBytes))
					t.store(sum, at(sums, i*vectorBytes))
				}
				advance(y, cellBytes)
				advance(sums, cellBytes)
			})
			advance(x, cellBytes)
		})
	})
	routine("laneSoftmax", "func(z, losses []float32, target int, weight float32)", func() {
		column, losses, target, weight := t.base("z"), t.base("losses"), cells("target"), spread("weight")
		repeat(tileVectors(), func() {
			eachOutput := func(body func(memory)) {
				z := clone(column)
				while(t.length("z"), tileRows, func() {
					body(at(z, 0))
					advance(z, cellBytes)
				})
			}
			most, total := t.load(at(column, 0)), t.zero()
			eachOutput(func(z memory) { update(maximum, most, z) })
			short := apply(subtract, most, indexed(column, target, 1))
			eachOutput(func(z memory) {
				// The floor keeps products of the result from being denormal, and slow.
				term := expInRange(apply(maximum, t.load(number(-50)), apply(subtract, t.load(z), most)))
				t.store(term, z)
				update(add, total, term)
			})
			gain, loss := apply(divide, t.load(number(1)), total), t.load(at(losses, 0))
			eachOutput(func(z memory) { t.store(apply(multiply, gain, z), z) })
			t.compute(addProduct, loss, apply(add, short, logarithm(total)), weight)
			t.store(loss, at(losses, 0))
			advance(column, vectorBytes)
			advance(losses, vectorBytes)
		})
	})
	routine("squaredError", "func(z, losses []float32, target, weight, gain float32)", func() {
		target, half, gain := spread("target"), apply(multiply, spread("weight"), number(0.5)), spread("gain")
		each(func(c cursor) {
			z, loss := c.get("z"), c.get("losses")
			miss := apply(subtract, z, target)
			t.compute(addProduct, loss, apply(multiply, miss, miss), half)
			c.set("losses", loss)
			c.set("z", apply(multiply, apply(multiply, miss, gain), apply(multiply, z, polynomial(z, -1, 1))))
		}, "z", "losses")
	})
	routine("affine", "func(x []float32, gain, shift float32)", func() {
		gain, shift := spread("gain"), spread("shift")
		each(func(c cursor) { c.set("x", t.fuse(addProduct, shift, c.get("x"), gain)) }, "x")
	})
}
