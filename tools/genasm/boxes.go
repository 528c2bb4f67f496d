package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// boxes is Fuzzy ART's min-and-sum, on 16 boxes at once.
func boxes() {
	routine("nearGroups", "func(x, groups []byte, count int, bound int32) uint64", func() {
		groups, bound, near, bit := base("groups"), spread("bound"), GP64(), clone(U32(1))
		XORQ(near, near)
		repeat(whole("count"), func() {
			x, sums := base("x"), zeros(4)
			while(length("x"), 8, func() {
				v := YMM()
				VPBROADCASTQ(at(x, 0), v)
				for i, sum := range sums {
					VPADDD(apply(VPSADBW, apply(VPMAXUB, v, at(groups, (4+i)*vectorBytes)), apply(VPMINUB, v, at(groups, i*vectorBytes))), sum, sum)
				}
				advance(x, 8)
				advance(groups, 8*vectorBytes)
			})
			far, joined := GP32(), clone(near)
			VMOVMSKPS(apply(VPCMPGTD, apply(VPMINSD, apply(VPMINSD, sums[0], sums[1]), apply(VPMINSD, sums[2], sums[3])), bound), far)
			ORQ(bit, joined)
			CMPL(far, U8(0b01010101)) // a sum is in every second lane
			CMOVQNE(joined, near)
			ADDQ(bit, bit)
		})
		Store(near, ReturnIndex(0))
	})
	routine("firstResonant", "func(spans *[16]int32, x, groups []int32, maxSpan int32) (skipped, lanes int)", func() {
		groups, end, maxSpan := base("groups"), length("groups"), spread("maxSpan")
		skipped, passing, next, done := GP64(), GP64(), newLabel(), newLabel()
		LEAQ(Mem{Base: groups, Index: end, Scale: 4}, end)
		XORQ(skipped, skipped)
		XORQ(passing, passing)
		place(next)
		CMPQ(groups, end)
		JAE(done)
		x, sums := base("x"), zeros(2)
		while(length("x"), 4, func() {
			for feature := range 4 {
				v := broadcast(at(x, 4*feature))
				for half, sum := range sums {
					low := at(groups, (4*feature+half)*vectorBytes)
					VPADDD(apply(VPSUBD, apply(VPMAXSD, v, low.Offset(2*vectorBytes)), apply(VPMINSD, v, low)), sum, sum)
				}
			}
			advance(x, 16)
			advance(groups, 16*vectorBytes)
		})
		upper := GP64()
		VMOVMSKPS(apply(VPCMPGTD, sums[0], maxSpan), passing.As32())
		VMOVMSKPS(apply(VPCMPGTD, sums[1], maxSpan), upper.As32())
		SHLQ(U8(lanes), upper)
		ORQ(upper, passing)
		INCQ(skipped)
		XORQ(U32(0xffff), passing)
		JZ(next)
		DECQ(skipped)
		spans := whole("spans")
		VMOVUPS(sums[0], at(spans, 0))
		VMOVUPS(sums[1], at(spans, vectorBytes))
		place(done)
		Store(skipped, Return("skipped"))
		Store(passing, Return("lanes"))
	})
}
