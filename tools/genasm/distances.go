package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// A tile holds 64 rows, feature by feature, so that a lane is a row.
const tileRows, tileVectors = 64, 8

func zeros(count int) []vector {
	all := make([]vector, count)
	for i := range all {
		all[i] = zero()
	}
	return all
}

// eachFeature runs body with each value of x in every lane.
func eachFeature(body func(vector)) {
	x := base("x")
	repeat(length("x"), func() {
		body(broadcast(at(x, 0)))
		advance(x, 4)
	})
}

// giveFirstLeast returns the least of 64 lanes, and the first lane that has it.
func giveFirstLeast(sums []vector) {
	const equal = U8(0)
	tree := slices.Clone(sums)
	for ; len(tree) > 1; tree = tree[2:] {
		tree = append(tree, apply(VMINPS, tree[0], tree[1]))
	}
	least, hits := broadcast(across(VMINPS, tree[0])), GP64()
	XORQ(hits, hits)
	for _, sum := range slices.Backward(sums) {
		bits := GP64()
		VCMPPS(equal, least, sum, sum)
		VMOVMSKPS(sum, bits.As32())
		SHLQ(U8(lanes), hits)
		ORQ(bits, hits)
	}
	BSFQ(hits, hits)
	giveFloat(least.AsX())
	Store(hits, ReturnIndex(1))
}

func distances() {
	metric := func(name string, add func(sum, difference vector)) {
		oneTile := func(out, tiles integer) []vector {
			sums := zeros(tileVectors)
			eachFeature(func(x vector) {
				for i, sum := range sums {
					add(sum, apply(VSUBPS, x, at(tiles, i*vectorBytes)))
				}
				advance(tiles, 4*tileRows)
			})
			for i, sum := range sums {
				VMOVUPS(sum, at(out, i*vectorBytes))
			}
			return sums
		}
		routine(name, "func(out, x, tiles []float32)", func() {
			out, tiles := base("out"), base("tiles")
			while(length("out"), tileRows, func() {
				oneTile(out, tiles)
				advance(out, 4*tileRows)
			})
		})
		routine(name+"OfTile", "func(out, x, tile []float32) (float32, int)", func() { giveFirstLeast(oneTile(base("out"), base("tile"))) })
		routine(name+"OfBoxes", "func(out, x, boxes []float32)", func() {
			const boundVectors = 4
			out, boxes := base("out"), base("boxes")
			while(length("out"), boundVectors*lanes, func() {
				sums := zeros(boundVectors)
				eachFeature(func(x vector) {
					for i, sum := range sums {
						nearest := apply(VMINPS, apply(VMAXPS, x, at(boxes, i*vectorBytes)), at(boxes, (boundVectors+i)*vectorBytes))
						add(sum, apply(VSUBPS, x, nearest))
					}
					advance(boxes, 2*boundVectors*vectorBytes)
				})
				for i, sum := range sums {
					VMOVUPS(sum, at(out, i*vectorBytes))
				}
				advance(out, boundVectors*vectorBytes)
			})
		})
		// Four queries share each load, so the tiles need only be in the second-level cache.
		routine(name+"OfFour", "func(out []float32, pitch int, x []float32, stride int, tiles []float32)", func() {
			tile, out, pitch, stride := base("tiles"), base("out"), step("pitch"), step("stride")
			fourRows := func(first integer, apart integer) [4]Mem {
				third := GP64()
				LEAQ(Mem{Base: first, Index: apart, Scale: 2}, third)
				return [4]Mem{at(first, 0), at(first, 0).Idx(apart, 1), at(third, 0), at(third, 0).Idx(apart, 1)}
			}
			while(length("out"), tileRows, func() {
				rows := GP64()
				repeat(U32(tileVectors/2), func() {
					MOVQ(tile, rows)
					sums, x := zeros(8), fourRows(base("x"), stride)
					repeat(length("x"), func() {
						low, high := load(at(rows, 0)), load(at(rows, vectorBytes))
						for q, value := range x {
							v := broadcast(value)
							add(sums[2*q], apply(VSUBPS, v, low))
							add(sums[2*q+1], apply(VSUBPS, v, high))
						}
						advance(x[0].Base, 4)
						advance(x[2].Base, 4)
						advance(rows, 4*tileRows)
					})
					for q, to := range fourRows(out, pitch) {
						VMOVUPS(sums[2*q], to)
						VMOVUPS(sums[2*q+1], to.Offset(vectorBytes))
					}
					advance(tile, 2*vectorBytes)
					advance(out, 2*vectorBytes)
				})
				LEAQ(at(rows, -6*vectorBytes), tile)
			})
		})
	}
	metric("squaredDistances", func(sum, difference vector) { VFMADD231PS(difference, difference, sum) })
	metric("absoluteDistances", func(sum, difference vector) { VADDPS(absolute(difference), sum, sum) })

	routine("pull", "func(tile, x, shares []float32)", func() {
		tile, from, shares := base("tile"), base("shares"), make([]vector, tileVectors)
		for i := range shares {
			shares[i] = load(at(from, i*vectorBytes))
		}
		eachFeature(func(x vector) {
			for i, share := range shares {
				w := load(at(tile, i*vectorBytes))
				VFMADD231PS(share, apply(VSUBPS, x, w), w)
				VMOVUPS(w, at(tile, i*vectorBytes))
			}
			advance(tile, 4*tileRows)
		})
	})
}

func scans() {
	routine("least", "func(x []float32) float32", func() {
		far := number(math.MaxFloat32)
		x, left, least := base("x"), length("x"), []vector{load(far), load(far), load(far), load(far)}
		for _, chains := range [][]vector{least, least[:1]} {
			while(left, lanes*len(chains), func() {
				for i, v := range chains {
					VMINPS(at(x, i*vectorBytes), v, v)
				}
				advance(x, vectorBytes*len(chains))
			})
		}
		while(left, 1, func() {
			VMINPS(broadcast(at(x, 0)), least[1], least[1])
			advance(x, 4)
		})
		giveFloat(across(VMINPS, apply(VMINPS, apply(VMINPS, least[0], least[1]), apply(VMINPS, least[2], least[3]))))
	})
	routine("firstBelow", "func(x []float32, bound float32) int", func() {
		bound, index, found := spread("bound"), length("x"), newLabel()
		eachAfter(func(c cursor, left integer) { // four vectors at a time, up to those with a hit
			near := newLabel()
			while(left, 4*lanes, func() {
				hits := GP32()
				least := apply(VMINPS, apply(VMINPS, c.get("x"), c.ahead(lanes).get("x")), apply(VMINPS, c.ahead(2*lanes).get("x"), c.ahead(3*lanes).get("x")))
				VMOVMSKPS(below(least, bound), hits)
				TESTL(hits, hits)
				JNZ(near)
				advance(c.offset, 4*vectorBytes)
			})
			place(near)
		}, func(c cursor) {
			hits, next := GP64(), newLabel()
			VMOVMSKPS(below(c.or(c.get("x"), bound), bound), hits.As32())
			BSFQ(hits, hits)
			JZ(next)
			SHRQ(U8(2), c.offset)
			LEAQ(Mem{Base: c.offset, Index: hits, Scale: 1}, index)
			JMP(found)
			place(next)
		}, "x")
		place(found)
		Store(index, ReturnIndex(0))
	})
	routine("sumDecays", "func(x []float32, from, rate float32) float32", func() {
		from, rate, sum := spread("from"), spread("rate"), zero()
		each(func(c cursor) {
			VADDPS(c.or(decay(apply(VMULPS, apply(VSUBPS, from, c.get("x")), rate)), number(0)), sum, sum)
		}, "x")
		giveFloat(across(VADDPS, sum))
	})
}
