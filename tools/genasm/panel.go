package main

// panel is the matrix product's inner kernel: tiles of 6 rows by 16 columns, in 12 registers.
func panel() {
	const tall = 6
	routine("panel", "func(c []float32, cRow int, start []float32, startRow int, a []float32, aRow, aCol int, b []float32, bRow, rows, depth int)", func() {
		c, start, a, left := t.base("c"), t.base("start"), t.base("a"), t.whole("rows")
		aRow, aCol, bRow := step("aRow"), step("aCol"), step("bRow")
		tile := func(rows int) {
			sums, startRow := make([][2]vector, rows), step("startRow")
			for i := range sums {
				sums[i] = [2]vector{t.load(at(start, 0)), t.load(at(start, vectorBytes))}
				advance(start, startRow)
			}
			// Two pointers reach three rows each.
			b, thirds := t.base("b"), []integer{clone(a), t.newInteger()}
			t.locate(thirds[1], indexed(a, aRow, 2))
			advance(thirds[1], aRow)
			t.locate(a, indexed(thirds[1], aRow, 2))
			advance(a, aRow)
			turn := func() {
				low, high := t.load(at(b, 0)), t.load(at(b, vectorBytes))
				for i, sum := range sums {
					from := at(thirds[i/3], 0)
					if i%3 > 0 {
						from = indexed(thirds[i/3], aRow, i%3)
					}
					value := t.broadcast(from)
					t.compute(addProduct, sum[0], value, low)
					t.compute(addProduct, sum[1], value, high)
				}
				advance(b, bRow)
				advance(thirds[0], aCol)
				advance(thirds[1], aCol)
			}
			depth := t.whole("depth")
			if rows == tall {
				while(depth, 4, func() { turn(); turn(); turn(); turn() })
			}
			while(depth, 1, turn)
			cRow := step("cRow")
			for _, sum := range sums {
				t.store(sum[0], at(c, 0))
				t.store(sum[1], at(c, vectorBytes))
				advance(c, cRow)
			}
		}
		while(left, tall, func() { tile(tall) })
		for rows := 1; rows < tall; rows++ {
			when(left, rows, func() { tile(rows) })
		}
	})
}
