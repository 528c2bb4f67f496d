package main

import "math"

// scans go along a run of distances or scores.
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
		end := newLabel()
		t.jumpIf(left, is, 0, end)
		rest := part{left, t.firstLanes(left)}
		update(minimum, least[1], t.choose(rest.mask, t.loadPart(at(x, 0), rest), least[1]))
		t.place(end)
		t.giveFloat(0, t.across(minimum, combine(minimum, least)))
	})
	routine("leastTwo", "func(x []float32, laneNumbers *[16]float32) (float32, float32, float32)", func() {
		far := t.load(number(math.MaxFloat32))
		least, next, start, starts := t.load(number(math.MaxFloat32)), t.load(number(math.MaxFloat32)), t.zero(), t.zero()
		each(func(c cursor) {
			v := c.or(c.get("x"), far)
			update(minimum, next, apply(maximum, least, v))
			update(maximum, starts, apply(and, below(v, least), start))
			update(minimum, least, v)
			update(add, start, number(float32(lanes)))
		}, "x")
		places := apply(add, starts, at(t.whole("laneNumbers"), 0))
		first := t.broadcast(t.across(minimum, apply(minimum, least, least)))
		place := t.broadcast(t.across(minimum, t.choose(apply(equal, least, first), places, far)))
		t.giveFloat(0, first)
		t.giveFloat(1, t.across(minimum, t.choose(apply(equal, places, place), next, least)))
		t.giveFloat(2, place)
	})
	routine("leastTwoOfColumns", "func(least, next, places, scores []float32, pitch, rows int, first float32)", func() {
		const columns = 2
		column, pitch := t.base("scores"), step("pitch")
		state := []integer{t.base("least"), t.base("next"), t.base("places")}
		while(t.length("least"), columns*lanes, func() {
			least, next, places := loadAll(state[0], columns), loadAll(state[1], columns), loadAll(state[2], columns)
			place, row := t.load(spread("first")), clone(column)
			repeat(t.whole("rows"), func() {
				for i, v := range loadAll(row, columns) {
					update(minimum, next[i], apply(maximum, least[i], v))
					update(maximum, places[i], apply(and, below(v, least[i]), place))
					update(minimum, least[i], v)
				}
				update(add, place, number(1))
				advance(row, pitch)
			})
			for i, values := range [][]vector{least, next, places} {
				storeAll(values, at(state[i], 0))
				advance(state[i], columns*vectorBytes)
			}
			advance(column, columns*vectorBytes)
		})
	})
	narrowRoutine("rootGaps", "func(far, near []float32, floor, farGain, nearGain float32)", func() {
		floor, farGain, nearGain, zero := spread("floor"), spread("farGain"), spread("nearGain"), t.zero()
		each(func(c cursor) {
			far := replace(squareRoot, apply(maximum, apply(subtract, c.get("far"), floor), zero))
			near := replace(squareRoot, apply(add, c.get("near"), floor))
			c.set("far", apply(subtract, apply(multiply, far, farGain), apply(multiply, near, nearGain)))
		}, "far", "near")
	})
	routine("bitsBelow", "func(x []float32, bound float32) uint64", func() {
		x, found, end := t.base("x"), clone(0), newLabel()
		t.change(setBits, found, bitsBelow(loadAll(x, 32/lanes)))
		t.jumpIf(t.length("x"), is, 32, end)
		advance(x, 4*32)
		high := bitsBelow(loadAll(x, 32/lanes))
		t.change(shiftUp, high, 32)
		t.change(setBits, found, high)
		t.place(end)
		t.give(0, found)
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
			t.addInTurn(sum, c.or(decay(apply(multiply, apply(subtract, from, c.get("x")), rate)), number(0)))
		}, "x")
		t.giveFloat(0, t.across(add, sum))
	})
}
