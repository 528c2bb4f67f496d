package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// logarithm is for x ≥ 1. With x = 2ⁿ·m and s = (m − 1)/(m + 1), ln m = 2(s + s³/3 + …).
func logarithm(x vector) vector {
	n := apply(VPSUBD, x, number(math.Sqrt2/2))
	m := apply(VPSUBD, x, apply(VANDPS, n, word(0xff800000)))
	VPSRAD(U8(23), n, n)
	VCVTDQ2PS(n, n)
	s := apply(VDIVPS, apply(VSUBPS, m, number(1)), apply(VADDPS, m, number(1)))
	result := apply(VMULPS, s, polynomial(apply(VMULPS, s, s), 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2))
	VFMADD231PS(number(math.Ln2), n, result)
	return result
}

// cells loads a distance in cells, which each hold a value for every row of a tile, as bytes.
func cells(name string) integer {
	r := whole(name)
	SHLQ(U8(8), r)
	return r
}

// laneRoutines work on 64 nets or pixels at once.
func laneRoutines() {
	const cellBytes = 4 * tileRows
	routine("spread", "func(cells, x []float32)", func() {
		to := base("cells")
		eachFeature(func(x vector) {
			for i := range tileVectors {
				VMOVUPS(x, at(to, i*vectorBytes))
			}
			advance(to, cellBytes)
		})
	})
	routine("laneDots", "func(out, x, w []float32, outStep, inStep int)", func() {
		out, column, outStep, inStep := base("out"), base("w"), cells("outStep"), cells("inStep")
		while(length("out"), tileRows, func() {
			sums, x, w := zeros(tileVectors), base("x"), clone(column)
			while(length("x"), tileRows, func() {
				for i, sum := range sums {
					VFMADD231PS(at(w, i*vectorBytes), load(at(x, i*vectorBytes)), sum)
				}
				advance(x, cellBytes)
				ADDQ(inStep, w)
			})
			for i, sum := range sums {
				VMOVUPS(sum, at(out, i*vectorBytes))
			}
			advance(out, cellBytes)
			ADDQ(outStep, column)
		})
	})
	routine("laneOuter", "func(sums, x, y []float32)", func() {
		sums, x := base("sums"), base("x")
		while(length("x"), tileRows, func() {
			y, held := base("y"), make([]vector, tileVectors)
			for i := range held {
				held[i] = load(at(x, i*vectorBytes))
			}
			while(length("y"), tileRows, func() {
				for i, v := range held {
					sum := load(at(sums, i*vectorBytes))
					VFMADD231PS(at(y, i*vectorBytes), v, sum)
					VMOVUPS(sum, at(sums, i*vectorBytes))
				}
				advance(y, cellBytes)
				advance(sums, cellBytes)
			})
			advance(x, cellBytes)
		})
	})
	routine("laneSoftmax", "func(z, losses []float32, target int, weight float32)", func() {
		column, losses, target, weight := base("z"), base("losses"), cells("target"), spread("weight")
		repeat(U32(tileVectors), func() {
			eachOutput := func(body func(Mem)) {
				z := clone(column)
				while(length("z"), tileRows, func() {
					body(at(z, 0))
					advance(z, cellBytes)
				})
			}
			most, total := load(at(column, 0)), zero()
			eachOutput(func(z Mem) { VMAXPS(z, most, most) })
			short := apply(VSUBPS, most, Mem{Base: column, Index: target, Scale: 1})
			eachOutput(func(z Mem) {
				// The floor keeps products of the result from being denormal, and slow.
				term := expInRange(apply(VMAXPS, load(number(-50)), apply(VSUBPS, load(z), most)))
				VMOVUPS(term, z)
				VADDPS(term, total, total)
			})
			gain, loss := apply(VDIVPS, load(number(1)), total), load(at(losses, 0))
			eachOutput(func(z Mem) { VMOVUPS(apply(VMULPS, gain, z), z) })
			VFMADD231PS(weight, apply(VADDPS, short, logarithm(total)), loss)
			VMOVUPS(loss, at(losses, 0))
			advance(column, vectorBytes)
			advance(losses, vectorBytes)
		})
	})
	routine("squaredError", "func(z, losses []float32, target, weight, gain float32)", func() {
		target, half, gain := spread("target"), apply(VMULPS, spread("weight"), number(0.5)), spread("gain")
		each(func(c cursor) {
			z, loss := c.get("z"), c.get("losses")
			miss := apply(VSUBPS, z, target)
			VFMADD231PS(half, apply(VMULPS, miss, miss), loss)
			c.set("losses", loss)
			c.set("z", apply(VMULPS, apply(VMULPS, miss, gain), apply(VMULPS, z, polynomial(z, -1, 1))))
		}, "z", "losses")
	})
	routine("affine", "func(x []float32, gain, shift float32)", func() {
		gain, shift := spread("gain"), spread("shift")
		each(func(c cursor) {
			x := c.get("x")
			VFMADD213PS(shift, gain, x)
			c.set("x", x)
		}, "x")
	})
}
