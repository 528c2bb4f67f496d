package main

import (
	"math"
)

// A tile holds 64 rows, feature by feature, so that a lane is a row.
const tileRows = 64

func tileVectors() int { return tileRows / lanes }

// bitsBelow has a bit for each lane of the vectors that is under the argument bound.
func bitsBelow(all []vector) integer { return t.laneBits(applyToEach(less, all, spread("bound"))...) }

// eachFeature runs body with each value of x in every lane.
func eachFeature(body func(vector)) {
	x := t.base("x")
	repeat(t.length("x"), func() {
		body(t.broadcast(at(x, 0)))
		advance(x, 4)
	})
}

func distances() {
	metric := func(name string, accumulate func(sum, difference vector)) {
		routine(name+"WithGaps", "func(out, x, tiles []float32)", func() {
			out, tiles := t.base("out"), t.base("tiles")
			while(t.length("out"), tileRows, func() {
				sums := zeros(tileVectors())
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
			sums := zeros(tileVectors())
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
		routine(name+"OfTile", "func(out, x, tile []float32, bound float32) uint64", func() {
			t.give(0, bitsBelow(oneTile(t.base("out"), t.base("tile"))))
		})
		routine(name+"OfBoxes", "func(out, x, boxes []float32, bound float32) uint64", func() {
			const boundLanes = 32
			boxes, sums := t.base("boxes"), zeros(boundLanes/lanes)
			eachFeature(func(x vector) {
				for i, sum := range sums {
					low := at(boxes, i*vectorBytes)
					accumulate(sum, apply(subtract, x, apply(minimum, apply(maximum, x, low), low.plus(4*boundLanes))))
				}
				advance(boxes, 2*4*boundLanes)
			})
			storeAll(sums, at(t.base("out"), 0))
			t.give(0, bitsBelow(sums))
		})
		// Four queries share each load, so the tiles need only be in the second-level cache. Their sums take half of the registers.
		routine(name+"OfFour", "func(out []float32, pitch int, x []float32, stride int, tiles []float32)", func() {
			columns := lanes / 4
			tile, out, pitch, stride := t.base("tiles"), t.base("out"), step("pitch"), step("stride")
			while(t.length("out"), tileRows, func() {
				rows := t.newInteger()
				repeat(tileVectors()/columns, func() {
					t.change(set, rows, tile)
					sums, x := zeros(4*columns), fourPlaces(t.base("x"), stride)
					repeat(t.length("x"), func() {
						values := loadAll(rows, columns)
						for q, value := range x {
							v := t.broadcast(value)
							for i, w := range values {
								accumulate(sums[q*columns+i], apply(subtract, v, w))
							}
						}
						advance(x[0].base, 4)
						advance(x[2].base, 4)
						advance(rows, 4*tileRows)
					})
					for q, to := range fourPlaces(out, pitch) {
						storeAll(sums[q*columns:][:columns], to)
					}
					advance(tile, columns*vectorBytes)
					advance(out, columns*vectorBytes)
				})
				t.locate(tile, at(rows, columns*vectorBytes-4*tileRows))
			})
		})
	}
	metric("squaredDistances", func(sum, difference vector) { t.compute(addProduct, sum, difference, difference) })
	metric("absoluteDistances", func(sum, difference vector) { update(add, sum, magnitude(difference)) })

	routine("pull", "func(tile, x, shares []float32)", func() {
		tile, shares := t.base("tile"), loadAll(t.base("shares"), tileVectors())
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
