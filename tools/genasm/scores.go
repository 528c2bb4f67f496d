package main

const scoresSignature = "func(out []float32, pitch int, queries []int32, queryScales *[6]float32, panels []int32, rowScales, halfNorms []float32, start int32)"

// scoreTile scores 6 queries against the rows, columns vectors at a time: the two halves of one panel, or four whole panels.
func scoreTile(bytes, columns int) {
	const tall, panelBytes = 6, 64
	out, panel, rowScales, halfNorms, queryScales := t.base("out"), t.base("panels"), t.base("rowScales"), t.base("halfNorms"), t.whole("queryScales")
	pitch, pairs := step("pitch"), t.length("queries")
	// A panel has 64 bytes for every 6 words of the queries.
	t.change(divideBy, pairs, tall)
	panelSize := clone(pairs)
	t.change(shiftUp, panelSize, 6)
	while(t.length("out"), columns*bytes/4, func() {
		sums := make([][]vector, tall)
		for q := range sums {
			for range columns {
				sums[q] = append(sums[q], t.fill("start"))
			}
		}
		query, third := t.base("queries"), t.newInteger()
		sources := []memory{at(panel, 0), at(panel, bytes)}
		if bytes == panelBytes {
			t.locate(third, indexed(panel, panelSize, 2))
			sources = []memory{at(panel, 0), indexed(panel, panelSize, 1), at(third, 0), indexed(third, panelSize, 1)}
		}
		repeat(pairs, func() {
			var w []vector
			for _, source := range sources {
				w = append(w, t.loadPairs(source))
			}
			for q := range sums {
				x := t.broadcastPair(at(query, 4*q))
				for column, sum := range sums[q] {
					t.addPairProducts(sum, x, w[column])
				}
			}
			advance(query, 4*tall)
			advance(panel, panelBytes)
			if bytes == panelBytes {
				advance(third, panelBytes)
			}
		})
		if bytes == panelBytes {
			t.locate(panel, indexed(third, panelSize, 1))
		}
		to := clone(out)
		for q := range sums {
			scale := t.broadcast(at(queryScales, 4*q))
			for column, sum := range sums[q] {
				update(multiply, floated(sum), at(rowScales, column*bytes))
				t.store(t.fuse(subtractProduct, at(halfNorms, column*bytes), sum, scale), at(to, column*bytes))
			}
			advance(to, pitch)
		}
		for _, pointer := range []integer{out, rowScales, halfNorms} {
			advance(pointer, columns*bytes)
		}
	})
}

// wideScores is the one routine in AVX-512, whose VNNI multiplies and adds pairs in one instruction.
func wideScores() {
	t.(*avx2).wide, suffix = true, "AVX512"
	routine("scores", scoresSignature, func() { scoreTile(2*vectorBytes, 4) })
}

func scores() {
	routine("scores", scoresSignature, func() { scoreTile(vectorBytes, 2) })

	routine("wideSquaredDistance", "func(x, w []float32) float64", func() {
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
		t.giveFloat(0, t.across(addDoubles, apply(addDoubles, apply(addDoubles, sums[0], sums[1]), apply(addDoubles, sums[2], sums[3]))))
	})

	routine("roundScaled", "func(out []int32, x, centre []float32, gain float32) float32", func() {
		gain, shift, sum := spread("gain"), t.load(number(0x1.8p23)), t.zero()
		each(func(c cursor) {
			scaled := apply(multiply, apply(subtract, c.get("x"), c.get("centre")), gain)
			shifted := apply(add, scaled, shift)
			c.set("out", shifted)
			missed := apply(subtract, scaled, apply(subtract, shifted, shift))
			t.compute(addProduct, sum, missed, missed)
		}, "out", "x", "centre")
		t.giveFloat(0, t.across(add, sum))
	})

	routine("addWide", "func(sum []float64, x []float32)", func() {
		sum, x := t.base("sum"), t.base("x")
		while(t.length("sum"), 4, func() {
			t.store(apply(addDoubles, t.loadAsDoubles(at(x, 0)), at(sum, 0)), at(sum, 0))
			advance(sum, vectorBytes)
			advance(x, 16)
		})
	})

	routine("weightedSum", "func(total, factors, rows []float64)", func() {
		total, rows, left, rowBytes := t.base("total"), t.base("rows"), t.length("total"), t.length("total")
		t.change(shiftUp, rowBytes, 3)
		for _, count := range []int{8, 5, 2, 1} {
			while(left, 4*count, func() {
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
}
