package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const scoresSignature = "func(out []float32, pitch int, queries []int32, queryScales *[6]float32, panels []int32, rowScales, halfNorms []float32, start int32)"

// scoreTile takes 6 queries through the rows, with so many vectors of rows at a time.
func scoreTile(newVector func() reg.VecVirtual, bytes, columns int, addPairs func(sum, x, w vector)) {
	const tall, panelBytes = 6, 64
	out, panel, rowScales, halfNorms, queryScales := base("out"), base("panels"), base("rowScales"), base("halfNorms"), whole("queryScales")
	pitch, words := step("pitch"), length("queries")
	// A panel has 64 bytes for every 6 words of the queries.
	MOVQ(words, reg.RAX)
	XORQ(reg.RDX, reg.RDX)
	DIVQ(clone(U32(tall)))
	pairs, panelSize := clone(reg.RAX), clone(reg.RAX)
	SHLQ(U8(6), panelSize)
	while(length("out"), columns*bytes/4, func() {
		sums := make([][]vector, tall)
		for q := range sums {
			for range columns {
				sum := newVector()
				VBROADCASTSS(address(Param("start")), sum)
				sums[q] = append(sums[q], sum)
			}
		}
		query, third := base("queries"), GP64()
		sources := []Mem{at(panel, 0), at(panel, bytes)}
		if bytes == panelBytes {
			LEAQ(Mem{Base: panel, Index: panelSize, Scale: 2}, third)
			sources = []Mem{at(panel, 0), at(panel, 0).Idx(panelSize, 1), at(third, 0), at(third, 0).Idx(panelSize, 1)}
		}
		repeat(pairs, func() {
			var w []vector
			for _, source := range sources {
				v := newVector()
				VMOVUPS(source, v)
				w = append(w, v)
			}
			for q := range sums {
				x := newVector()
				VPBROADCASTD(at(query, 4*q), x)
				for column, sum := range sums[q] {
					addPairs(sum, x, w[column])
				}
			}
			advance(query, 4*tall)
			advance(panel, panelBytes)
			if bytes == panelBytes {
				advance(third, panelBytes)
			}
		})
		if bytes == panelBytes {
			LEAQ(Mem{Base: third, Index: panelSize, Scale: 1}, panel)
		}
		to := clone(out)
		for q := range sums {
			scale := newVector()
			VBROADCASTSS(at(queryScales, 4*q), scale)
			for column, sum := range sums[q] {
				VCVTDQ2PS(sum, sum)
				VMULPS(at(rowScales, column*bytes), sum, sum)
				VFNMADD213PS(at(halfNorms, column*bytes), scale, sum)
				VMOVUPS(sum, at(to, column*bytes))
			}
			ADDQ(pitch, to)
		}
		for _, pointer := range []integer{out, rowScales, halfNorms} {
			advance(pointer, columns*bytes)
		}
	})
}

func scores() {
	routine("scores", scoresSignature, func() {
		scoreTile(YMM, 32, 2, func(sum, x, w vector) { VPADDD(apply(VPMADDWD, x, w), sum, sum) })
	})
	TEXT("scoresAVX512", NOSPLIT, scoresSignature)
	Pragma("noescape")
	scoreTile(ZMM, 64, 4, func(sum, x, w vector) { VPDPWSSD(w, x, sum) })
	VZEROUPPER()
	RET()

	routine("wideSquaredDistance", "func(x, w []float32) float64", func() {
		x, w, left, sums := base("x"), base("w"), length("x"), []vector{zero(), zero(), zero(), zero()}
		for _, count := range []int{4, 1} {
			while(left, 4*count, func() {
				for i, sum := range sums[:count] {
					a, b := YMM(), YMM()
					VCVTPS2PD(at(x, 16*i), a)
					VCVTPS2PD(at(w, 16*i), b)
					d := apply(VSUBPD, a, b)
					VFMADD231PD(d, d, sum)
				}
				advance(x, 16*count)
				advance(w, 16*count)
			})
		}
		sum, high := apply(VADDPD, apply(VADDPD, sums[0], sums[1]), apply(VADDPD, sums[2], sums[3])), XMM()
		VEXTRACTF128(U8(1), sum, high)
		VADDPD(sum.AsX(), high, high)
		VHADDPD(high, high, high)
		VMOVSD(high, address(ReturnIndex(0)))
	})

	routine("weightedSum", "func(total, factors, rows []float64)", func() {
		total, rows, left, rowBytes := base("total"), base("rows"), length("total"), length("total")
		SHLQ(U8(3), rowBytes)
		for _, count := range []int{8, 5, 2, 1} {
			while(left, 4*count, func() {
				var sums []vector
				for range count {
					sums = append(sums, zero())
				}
				factor, row := base("factors"), clone(rows)
				repeat(length("factors"), func() {
					f := YMM()
					VBROADCASTSD(at(factor, 0), f)
					for i, sum := range sums {
						VFMADD231PD(at(row, i*vectorBytes), f, sum)
					}
					advance(factor, 8)
					ADDQ(rowBytes, row)
				})
				for i, sum := range sums {
					VMOVUPS(sum, at(total, i*vectorBytes))
				}
				advance(total, count*vectorBytes)
				advance(rows, count*vectorBytes)
			})
		}
	})
}
