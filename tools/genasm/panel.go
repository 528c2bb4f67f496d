package main

const panelWidth = 16

// panels is the matrix product's inner kernel. Its tiles have 6 rows, and take three quarters of the registers: that is one panel's
// columns, or in AVX-512 four panels'.
func panels() {
	routine("panel", "func(c []float32, cRow int, start []float32, startRow int, a []float32, aRow, aCol int, b []float32, bRow, rows, depth int)", func() {
		multiplyTiles(func(first, _ integer) (places []memory) {
			for i := range panelWidth / lanes {
				places = append(places, at(first, i*vectorBytes))
			}
			return places
		}, func(string) integer { return 0 })
	})
	if isWide() {
		routine("fourPanels", "func(c []float32, cRow, cPanel int, start []float32, startRow, startPanel int, a []float32, aRow, aCol int, b []float32, bRow, bPanel, rows, depth int)", func() {
			multiplyTiles(fourPlaces, step)
		})
	}
}

// multiplyTiles takes a function that lists the vectors of a row, given the distance between panels, and one that loads such a distance.
func multiplyTiles(vectorsAt func(first, apart integer) []memory, panelStep func(name string) integer) {
	const tall = 6
	c, start, a, left := t.base("c"), t.base("start"), t.base("a"), t.whole("rows")
	tile := func(rows int) {
		sums, startRow, startPanel := make([][]vector, rows), step("startRow"), panelStep("startPanel")
		for i := range sums {
			for _, from := range vectorsAt(start, startPanel) {
				sums[i] = append(sums[i], t.load(from))
			}
			advance(start, startRow)
		}
		// Two pointers reach three rows each.
		aRow, aCol, bRow, bPanel := step("aRow"), step("aCol"), step("bRow"), panelStep("bPanel")
		b, thirds := t.base("b"), []integer{clone(a), t.newInteger()}
		t.locate(thirds[1], indexed(a, aRow, 2))
		advance(thirds[1], aRow)
		t.locate(a, indexed(thirds[1], aRow, 2))
		advance(a, aRow)
		turn := func() {
			var weights []vector
			for _, from := range vectorsAt(b, bPanel) {
				weights = append(weights, t.load(from))
			}
			for i, row := range sums {
				from := at(thirds[i/3], 0)
				if i%3 > 0 {
					from = indexed(thirds[i/3], aRow, i%3)
				}
				value := t.broadcast(from)
				for j, sum := range row {
					t.compute(addProduct, sum, value, weights[j])
				}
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
		cRow, cPanel := step("cRow"), panelStep("cPanel")
		for _, row := range sums {
			for j, to := range vectorsAt(c, cPanel) {
				t.store(row[j], to)
			}
			advance(c, cRow)
		}
	}
	while(left, tall, func() { tile(tall) })
	for rows := 1; rows < tall; rows++ {
		when(left, rows, func() { tile(rows) })
	}
}
