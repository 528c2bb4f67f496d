package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func wideWord(w uint64) Mem {
	low, high := uint32(w), uint32(w>>32)
	return table(fmt.Sprintf("x%016x", w), low, high, low, high, low, high, low, high)
}

func spreadWide(name string) vector {
	v := YMM()
	VBROADCASTSD(address(Param(name)), v)
	return v
}

func compareWide(a vector, predicate U8, b Op) vector {
	v := YMM()
	VCMPPD(predicate, b, a, v)
	return v
}

// eachWide gives body (x − offset) ∘ factor · gain, four float64s at a time. It returns what to store, and which are in range.
func eachWide(factors string, combine any, body func(t vector) (narrow Op, inRange vector)) {
	out, x, offsets, by, gain, all := base("out"), base("x"), base("offsets"), base(factors), spreadWide("gain"), load(word(1<<32-1))
	while(length("out"), 4, func() {
		t := YMM()
		VCVTPS2PD(at(x, 0), t)
		narrow, inRange := body(apply(VMULPD, apply(combine, apply(VSUBPD, t, at(offsets, 0)), at(by, 0)), gain))
		VMOVUPS(narrow, at(out, 0))
		VANDPD(inRange, all, all)
		advance(out, 16)
		advance(x, 16)
		advance(offsets, vectorBytes)
		advance(by, vectorBytes)
	})
	mask := GP32()
	VMOVMSKPD(all, mask)
	CMPL(mask, U8(15))
	SETEQ(address(ReturnIndex(0)))
}

func scaling() {
	const lessOrEqual = U8(2)
	routine("toGrid", "func(out []int32, x []float32, offsets, steps []float64, gain, grid float64) bool", func() {
		past := apply(VADDPD, spreadWide("grid"), wideWord(math.Float64bits(1)))
		eachWide("steps", VMULPD, func(t vector) (Op, vector) {
			t, rounded := apply(VADDPD, t, wideWord(math.Float64bits(0.5))), XMM()
			VCVTTPD2DQY(t, rounded)
			return rounded, apply(VANDPD, compareWide(zero(), lessOrEqual, t), compareWide(t, less, past))
		})
	})
	routine("scale", "func(out, x []float32, offsets, spans []float64, gain, bound float64) bool", func() {
		bound := spreadWide("bound")
		eachWide("spans", VDIVPD, func(t vector) (Op, vector) {
			narrow := XMM()
			VCVTPD2PSY(t, narrow)
			return narrow, compareWide(apply(VANDPD, t, wideWord(1<<63-1)), lessOrEqual, bound)
		})
	})
}
