package main

// boxes is Fuzzy ART's min-and-sum, on 16 boxes at once.
func boxes() {
	const boxLanes = 16
	narrowRoutine("topBytes", "func(out []byte, x []int32, shift int32)", func() {
		out, x, shift := t.base("out"), t.base("x"), spread("shift")
		while(t.length("out"), lanes, func() {
			top := apply(shiftInts, t.load(at(x, 0)), shift)
			t.evaluate(intsToFloats, top, top)
			t.storeAs(floatsToBytes, top, at(out, 0))
			advance(x, vectorBytes)
			advance(out, lanes)
		})
	})
	routine("nearGroups", "func(x, groups []byte, count int, bound int32) uint64", func() {
		groups, bound, bit, near := t.base("groups"), spread("bound"), clone(1), clone(0)
		repeat(t.whole("count"), func() {
			x, sums := t.base("x"), zeros(8*boxLanes/vectorBytes)
			while(t.length("x"), 8, func() {
				v := t.broadcastDouble(at(x, 0))
				for i, sum := range sums {
					t.addGaps(sum, apply(maximumBytes, v, at(groups, (len(sums)+i)*vectorBytes)), apply(minimumBytes, v, at(groups, i*vectorBytes)))
				}
				advance(x, 8)
				advance(groups, 2*8*boxLanes)
			})
			joined := clone(near)
			far := t.laneBits(apply(greaterInts, combine(minimumInts, sums), bound))
			t.change(setBits, joined, bit)
			t.setUnless(near, joined, far, (1<<lanes-1)/3) // a sum is in every second lane
			advance(bit, bit)
		})
		t.give(0, near)
	})
	routine("firstResonant", "func(spans *[16]int32, x, groups []int32, maxSpan int32) (skipped, lanes int)", func() {
		groups, end, maxSpan := t.base("groups"), t.length("groups"), spread("maxSpan")
		t.locate(end, indexed(groups, end, 4))
		skipped, next, none, done := clone(0), newLabel(), newLabel(), newLabel()
		t.place(next)
		t.jumpIf(groups, atLeast, end, none)
		x, sums := t.base("x"), zeros(boxLanes/lanes)
		while(t.length("x"), 4, func() {
			for feature := range 4 {
				v := t.broadcast(at(x, 4*feature))
				for i, sum := range sums {
					low := at(groups, 2*4*boxLanes*feature+i*vectorBytes)
					update(addInts, sum, apply(subtractInts, apply(maximumInts, v, low.plus(4*boxLanes)), apply(minimumInts, v, low)))
				}
			}
			advance(x, 16)
			advance(groups, 4*2*4*boxLanes)
		})
		passing := t.laneBits(applyToEach(greaterInts, sums, maxSpan)...)
		advance(skipped, 1)
		t.jumpIf(passing, is, 0xffff, next)
		t.change(flipBits, passing, 0xffff)
		t.change(decrease, skipped, 1)
		storeAll(sums, at(t.whole("spans"), 0))
		t.jump(done)
		t.place(none)
		t.change(set, passing, 0)
		t.place(done)
		t.give(0, skipped)
		t.give(1, passing)
	})
}
