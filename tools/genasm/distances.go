package main

import (
	"math"
	"slices"
)

// A tile holds 64 rows, feature by feature, so that a lane is a row.
const tileRows, tileVectors = 64, 8

// eachFeature runs body with each value of x in every lane.
func eachFeature(body func(vector)) {
	x := t.base("x")
	repeat(t.length("x"), func() {
		body(t.broadcast(at(x, 0)))
		advance(x, 4)
	})
}

// giveFirstLeast returns the least of 64 lanes, and the first lane that has it.
func giveFirstLeast(sums []vector) {
	tree := slices.Clone(sums)
	for ; len(tree) > 1; tree = tree[2:] {
		tree = append(tree, apply(minimum, tree[0], tree[1]))
	}
	least := t.broadcast(t.across(minimum, tree[0]))
	for _, sum := range slices.Backward(sums) {
		update(equal, sum, least)
	}
	hits := t.laneBits(sums...)
	t.lowestBit(hits)
	t.giveFloat(0, least)
	t.give(1, hits)
}

func distances() {
	metric := func(name string, accumulate func(sum, difference vector)) {
		routine(name+"WithGaps", "func(out, x, tiles []float32)", func() {
			out, tiles := t.base("out"), t.base("tiles")
			while(t.length("out"), tileRows, func() {
				sums := zeros(tileVectors)
				eachFeature(func(x vector) {
					present := below(x, number(math.MaxFloat32))
					for i, sum := range sums {
						accumulate(sum, apply(and, apply(subtract, x, at(tiles, i*vectorBytes)), present))
					}
					advance(tiles, 4*tileRows)
				})
				storeAll(sums, at(out, 0))
				advance(out, 4*tileRows)
			})
		})
		oneTile := func(out, tiles integer) []vector {
			sums := zeros(tileVectors)
			eachFeature(func(x vector) {
				for i, sum := range sums {
					accumulate(sum, apply(subtract, x, at(tiles, i*vectorBytes)))
				}
				advance(tiles, 4*tileRows)
			})
			storeAll(sums, at(out, 0))
			return sums
		}
		routine(name, "func(out, x, tiles []float32)", func() {
			out, tiles := t.base("out"), t.base("tiles")
			while(t.length("out"), tileRows, func() {
				oneTile(out, tiles)
				advance(out, 4*tileRows)
			})
		})
		routine(name+"OfTile", "func(out, x, tile []float32) (float32, int)", func() { giveFirstLeast(oneTile(t.base("out"), t.base("tile"))) })
		routine(name+"OfBoxes", "func(out, x, boxes []float32)", func() {
			const boundVectors = 4
			out, boxes := t.base("out"), t.base("boxes")
			while(t.length("out"), boundVectors*lanes, func() {
				sums := zeros(boundVectors)
				eachFeature(func(x vector) {
					for i, sum := range sums {
						nearest := apply(minimum, apply(maximum, x, at(boxes, i*vectorBytes)), at(boxes, (boundVectors+i)*vectorBytes))
						accumulate(sum, apply(subtract, x, nearest))
					}
					advance(boxes, 2*boundVectors*vectorBytes)
				})
				storeAll(sums, at(out, 0))
				advance(out, boundVectors*vectorBytes)
			})
		})
		// Four queries share each load, so the tiles need only be in the second-level cache.
		routine(name+"OfFour", "func(out []float32, pitch int, x []float32, stride int, tiles []float32)", func() {
			tile, out, pitch, stride := t.base("tiles"), t.base("out"), step("pitch"), step("stride")
			fourRows := func(first integer, apart integer) [4]memory {
				third := addressOf(indexed(first, apart, 2))
				return [4]memory{at(first, 0), indexed(first, apart, 1), at(third, 0), indexed(third, apart, 1)}
			}
			while(t.length("out"), tileRows, func() {
				rows := t.newInteger()
				repeat(tileVectors/2, func() {
					t.change(set, rows, tile)
					sums, x := zeros(8), fourRows(t.base("x"), stride)
					repeat(t.length("x"), func() {
						low, high := t.load(at(rows, 0)), t.load(at(rows, vectorBytes))
						for q, value := range x {
							v := t.broadcast(value)
							accumulate(sums[2*q], apply(subtract, v, low))
							accumulate(sums[2*q+1], apply(subtract, v, high))
						}
						advance(x[0].base, 4)
						advance(x[2].base, 4)
						advance(rows, 4*tileRows)
					})
					for q, to := range fourRows(out, pitch) {
						storeAll(sums[2*q:][:2], to)
					}
					advance(tile, 2*vectorBytes)
					advance(out, 2*vectorBytes)
				})
				t.locate(tile, at(rows, -6*vectorBytes))
			})
		})
	}
	metric("squaredDistances", func(sum, difference vector) { t.compute(addProduct, sum, difference, difference) })
	metric("absoluteDistances", func(sum, difference vector) { update(add, sum, magnitude(difference)) })

	routine("pull", "func(tile, x, shares []float32)", func() {
		tile, shares := t.base("tile"), loadAll(t.base("shares"), tileVectors)
		eachFeature(func(x vector) {
			for i, share := range shares {
				w := t.load(at(tile, i*vectorBytes))
				t.compute(addProduct, w, apply(subtract, x, w), share)
				t.store(w, at(tile, i*vectorBytes))
			}
			advance(tile, 4*tileRows)
		})
	})
}

func scans() {
	routine("least", "func(x []float32) float32", func() {
		far := number(math.MaxFloat32)
		x, left, least := t.base("x"), t.length("x"), []vector{t.load(far), t.load(far), t.load(far), t.load(far)}
		for _, chains := range [][]vector{least, least[:1]} {
			while(left, lanes*len(chains), func() {
				for i, v := range chains {
					update(minimum, v, at(x, i*vectorBytes))
				}
				advance(x, vectorBytes*len(chains))
			})
		}
		while(left, 1, func() {
			update(minimum, least[1], t.broadcast(at(x, 0)))
			advance(x, 4)
		})
		t.giveFloat(0, t.across(minimum, apply(minimum, apply(minimum, least[0], least[1]), apply(minimum, least[2], least[3]))))
	})
	routine("leastTwo", "func(x []float32, laneNumbers *[8]float32) (float32, float32, float32)", func() {
		far := t.load(number(math.MaxFloat32))
		least, next, start, starts := t.load(number(math.MaxFloat32)), t.load(number(math.MaxFloat32)), t.zero(), t.zero()
		each(func(c cursor) {
			v := c.or(c.get("x"), far)
			update(minimum, next, apply(maximum, least, v))
			update(maximum, starts, apply(and, below(v, least), start))
			update(minimum, least, v)
			update(add, start, number(lanes))
		}, "x")
		places := apply(add, starts, at(t.whole("laneNumbers"), 0))
		first := t.broadcast(t.across(minimum, apply(minimum, least, least)))
		place := t.broadcast(t.across(minimum, t.choose(apply(equal, least, first), places, far)))
		t.giveFloat(0, first)
		t.giveFloat(1, t.across(minimum, t.choose(apply(equal, places, place), next, least)))
		t.giveFloat(2, place)
	})
	routine("firstBelow", "func(x []float32, bound float32) int", func() {
		bound, index, found := spread("bound"), t.length("x"), newLabel()
		eachAfter(func(c cursor, left integer) { // four vectors at a time, up to those with a hit
			near := newLabel()
			while(left, 4*lanes, func() {
				least := apply(minimum, apply(minimum, c.get("x"), c.ahead(lanes).get("x")), apply(minimum, c.ahead(2*lanes).get("x"), c.ahead(3*lanes).get("x")))
				t.jumpIfAny(below(least, bound), near)
				advance(c.offset, 4*vectorBytes)
			})
			t.place(near)
		}, func(c cursor) {
			hits, next := t.laneBits(below(c.or(c.get("x"), bound), bound)), newLabel()
			t.jumpIf(hits, is, 0, next)
			t.lowestBit(hits)
			t.change(shiftDown, c.offset, 2)
			t.locate(index, indexed(c.offset, hits, 1))
			t.jump(found)
			t.place(next)
		}, "x")
		t.place(found)
		t.give(0, index)
	})
	routine("sumDecays", "func(x []float32, from, rate float32) float32", func() {
		from, rate, sum := spread("from"), spread("rate"), t.zero()
		each(func(c cursor) {
			update(add, sum, c.or(decay(apply(multiply, apply(subtract, from, c.get("x")), rate)), number(0)))
		}, "x")
		t.giveFloat(0, t.across(add, sum))
	})
}
