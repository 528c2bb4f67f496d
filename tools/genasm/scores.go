package main

const (
	scoreQueries, scoreLanes, mostScoreRows = 6, 16, 1024
	scoresSignature                         = "func(out []float32, pitch int, queries []int32, terms *struct{ Starts [6]int32; Scales, HalfNorms, Limits [6]float32 }, panels []int32, rowScales, halfNorms []float32, hits *[6][16]uint64)"
)

// wordProduct says how the words of a query and of some rows are read and multiplied.
type wordProduct struct {
	load, broadcast func(memory) vector
	addProducts     func(sum, query, rows vector)
}

// scoreTiles scores 6 queries against the rows, a panel at a time. AVX-512 has the registers for four.
func scoreTiles(product wordProduct) {
	const panelBytes = 4 * scoreLanes
	out, panel, rowScales, halfNorms, terms := t.base("out"), t.base("panels"), t.base("rowScales"), t.base("halfNorms"), t.whole("terms")
	hits, left, panelSize := t.whole("hits"), t.length("out"), t.length("queries")
	t.change(divideBy, panelSize, scoreQueries)
	t.change(shiftUp, panelSize, 6)
	tile := func(panels int) {
		sources := []memory{at(panel, 0), at(panel, vectorBytes)}
		if isWide() {
			sources = fourPlaces(panel, panelSize)[:panels]
		}
		sums := make([][]vector, scoreQueries)
		for q := range sums {
			for range sources {
				sums[q] = append(sums[q], t.fill(at(terms, 4*q)))
			}
		}
		query, words := t.base("queries"), clone(panelSize)
		t.change(shiftDown, words, 6)
		repeat(words, func() {
			var w []vector
			for _, source := range sources {
				w = append(w, product.load(source))
			}
			for q := range sums {
				x := product.broadcast(at(query, 4*q))
				for column, sum := range sums[q] {
					product.addProducts(sum, x, w[column])
				}
			}
			advance(query, 4*scoreQueries)
			for i := 0; i < len(sources); i += 2 {
				advance(sources[i].base, panelBytes)
			}
		})
		t.locate(panel, sources[panels-1]) // the last panel's end
		to, pitch := clone(out), step("pitch")
		for q := range sums {
			scale, halfNorm := t.broadcast(at(terms, 4*(scoreQueries+q))), t.broadcast(at(terms, 4*(2*scoreQueries+q)))
			limit := t.broadcast(at(terms, 4*(3*scoreQueries+q)))
			for column, sum := range sums[q] {
				update(multiply, floated(sum), at(rowScales, column*vectorBytes))
				score := apply(add, halfNorm, at(halfNorms, column*vectorBytes))
				t.compute(subtractProduct, score, sum, scale)
				t.store(score, at(to, column*vectorBytes))
				t.storeBits(t.laneBits(below(score, limit)), at(hits, (q*mostScoreRows+column*lanes)/8))
			}
			advance(to, pitch)
		}
		for _, pointer := range []integer{out, rowScales, halfNorms} {
			advance(pointer, panels*panelBytes)
		}
		advance(hits, panels*scoreLanes/8)
	}
	for _, panels := range []int{4, 2, 1} {
		if isWide() || panels == 1 {
			while(left, panels*scoreLanes, func() { tile(panels) })
		}
	}
}

func scores() {
	routine("scores", scoresSignature, func() { scoreTiles(wordProduct{t.loadPairs, t.broadcastPair, t.addPairProducts}) })
	if bytes, has := t.(byteTarget); has {
		routine("byteScores", scoresSignature, func() {
			scoreTiles(wordProduct{func(m memory) vector { return t.load(m) }, func(m memory) vector { return t.broadcast(m) }, bytes.addQuadProducts})
		})
	}

	narrowRoutine("prefetch", "func(x []float32)", func() {
		const lineValues = 16
		x, left := t.base("x"), t.length("x")
		advance(left, 2*lineValues-2) // x may start anywhere in a line
		while(left, lineValues, func() {
			t.prefetch(at(x, 0))
			advance(x, 4*lineValues)
		})
	})

	routine("farthest", "func(x, centre []float32) float32", func() {
		most := t.zero()
		each(func(c cursor) { update(maximum, most, magnitude(apply(subtract, c.get("x"), c.get("centre")))) }, "x", "centre")
		t.giveFloat(0, t.across(maximum, most))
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
}
