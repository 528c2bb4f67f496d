package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// bandOf takes one byte of each pixel.
func bandOf(pixels, shift vector) vector {
	return apply(VANDPS, apply(VPSRLVD, pixels, shift), word(255))
}

func floated(v vector) vector {
	VCVTDQ2PS(v, v)
	return v
}

func windows() {
	routine("band", "func(out []float32, pixels []byte, shift int32)", func() {
		shift := spread("shift")
		each(func(c cursor) { c.set("out", floated(bandOf(c.get("pixels"), shift))) }, "out", "pixels")
	})
	routine("levels", "func(out []byte, p []float32)", func() {
		out, p := base("out"), base("p")
		while(length("out"), lanes, func() {
			v, upper := polynomial(load(at(p, 0)), 255, 0.5), XMM()
			VCVTTPS2DQ(v, v)
			VEXTRACTI128(U8(1), v, upper)
			VPACKSSDW(upper, v.AsX(), upper)
			VPACKUSWB(upper, upper, upper)
			VMOVQ(upper, at(out, 0))
			advance(p, vectorBytes)
			advance(out, lanes)
		})
	})
	routine("slide", "func(sums, squares []int32, entering, leaving []byte, shift int32)", func() {
		shift := spread("shift")
		each(func(c cursor) {
			in, out := bandOf(c.get("entering"), shift), bandOf(c.get("leaving"), shift)
			change := apply(VPSUBD, in, out)
			c.set("sums", apply(VPADDD, change, c.get("sums")))
			c.set("squares", apply(VPADDD, apply(VPMULLD, change, apply(VPADDD, in, out)), c.get("squares")))
		}, "sums", "squares", "entering", "leaving")
	})
	routine("moments", "func(means, deviations []float32, sums, squares []int32)", func() {
		each(func(c cursor) {
			seven := func(slice string) vector {
				total := c.get(slice)
				for i := 1; i < 7; i++ {
					VPADDD(c.ahead(i).get(slice), total, total)
				}
				return total
			}
			sum := seven("sums")
			spread := floated(apply(VPSUBD, apply(VPMULLD, seven("squares"), word(49)), apply(VPMULLD, sum, sum)))
			VSQRTPS(apply(VMULPS, spread, number(1.0/(49*48))), spread)
			c.set("deviations", spread)
			c.set("means", apply(VDIVPS, floated(sum), number(49)))
		}, "means", "deviations", "sums", "squares")
	})
}
