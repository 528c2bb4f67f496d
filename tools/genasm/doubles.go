package main

// doubles are the sums in float64.
func doubles() {
	narrowRoutine("wideSquaredDistance", "func(x, w []float32) float64", func() {
		x, w, left, sums := t.base("x"), t.base("w"), t.length("x"), zeros(4)
		for _, count := range []int{4, 1} {
			while(left, 4*count, func() {
				for i, sum := range sums[:count] {
					d := apply(subtractDoubles, t.loadAsDoubles(at(x, 16*i)), t.loadAsDoubles(at(w, 16*i)))
					t.compute(addProductDoubles, sum, d, d)
				}
				advance(x, 16*count)
				advance(w, 16*count)
			})
		}
		t.giveFloat(0, t.across(addDoubles, combine(addDoubles, sums)))
	})

	routine("addRows", "func(groups []int32, rows []float32, stride int, sums []float64, cell int)", func() {
		groups, x, sums, cellBytes := t.base("groups"), t.base("rows"), t.base("sums"), t.whole("cell")
		t.change(shiftUp, cellBytes, 3)
		while(t.length("groups"), 1, func() {
			sum, left := t.loadInt(at(groups, 0)), t.whole("stride")
			t.change(multiplyBy, sum, cellBytes)
			advance(sum, sums)
			eachWidth(func() {
				while(left, lanes/2, func() {
					t.store(apply(addDoubles, t.loadAsDoubles(at(x, 0)), at(sum, 0)), at(sum, 0))
					advance(sum, vectorBytes)
					advance(x, vectorBytes/2)
				})
			})
			advance(groups, 4)
		})
	})

	routine("addMoments", "func(x []float32, origins, sums, squares []float64)", func() {
		x, left, origins, sums, squares := t.base("x"), t.length("x"), t.base("origins"), t.base("sums"), t.base("squares")
		eachWidth(func() {
			while(left, lanes/2, func() {
				d := apply(subtractDoubles, t.loadAsDoubles(at(x, 0)), at(origins, 0))
				t.store(apply(addDoubles, d, at(sums, 0)), at(sums, 0))
				t.store(apply(addDoubles, apply(multiplyDoubles, d, d), at(squares, 0)), at(squares, 0))
				advance(x, vectorBytes/2)
				for _, pointer := range []integer{origins, sums, squares} {
					advance(pointer, vectorBytes)
				}
			})
		})
	})

	routine("weightedSum", "func(total, factors, rows []float64)", func() {
		total, rows, left, rowBytes := t.base("total"), t.base("rows"), t.length("total"), t.length("total")
		t.change(shiftUp, rowBytes, 3)
		eachWidth(func() {
			for _, count := range []int{8, 5, 2, 1} {
				while(left, count*lanes/2, func() {
					sums, factor, row := zeros(count), t.base("factors"), clone(rows)
					repeat(t.length("factors"), func() {
						f := t.broadcastDouble(at(factor, 0))
						for i, sum := range sums {
							t.compute(addProductDoubles, sum, f, at(row, i*vectorBytes))
						}
						advance(factor, 8)
						advance(row, rowBytes)
					})
					storeAll(sums, at(total, 0))
					advance(total, count*vectorBytes)
					advance(rows, count*vectorBytes)
				})
			}
		})
	})
}
