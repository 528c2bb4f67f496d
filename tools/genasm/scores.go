package main

import "slices"

const (
	scoreQueries, scoreLanes, mostScoreRows = 6, 16, 1024
	panelBytes                              = 4 * scoreLanes
	scoresSignature                         = "func(out []float32, pitch int, queries []int32, terms *struct{ Starts [6]int32; Scales, HalfNorms, Limits [6]float32 }, panels []int32, rowScales, halfNorms []float32, hits *[6][16]uint64)"
)

// wordProduct says how the words of a query and of some rows are read and multiplied.
type wordProduct struct {
	load, broadcast func(memory) vector
	addProducts     func(sums []vector, query vector, rows []vector)
}

// scoring has the arguments that move from one tile of scores to the next.
type scoring struct {
	out, panel, rowScales, halfNorms, terms, hits, left integer
	setsHits                                            bool
}

func newScoring(setsHits bool) scoring {
	return scoring{t.base("out"), t.base("panels"), t.base("rowScales"), t.base("halfNorms"), t.whole("terms"), t.whole("hits"), t.length("out"), setsHits}
}

// newSums gives each query a vector for each column, which starts as a word of the query's.
func newSums(starts integer, columns int) [][]vector {
	sums := make([][]vector, scoreQueries)
	for q := range sums {
		for range columns {
			sums[q] = append(sums[q], t.fill(at(starts, 4*q)))
		}
	}
	return sums
}

// add multiplies some words of the queries and the sources, and moves both past them.
func (product wordProduct) add(sums [][]vector, query integer, sources []memory, words amount) {
	repeat(words, func() {
		var w []vector
		for _, source := range sources {
			w = append(w, product.load(source))
		}
		for q := range sums {
			product.addProducts(sums[q], product.broadcast(at(query, 4*q)), w)
		}
		advance(query, 4*scoreQueries)
		for i := 0; i < len(sources); i += 2 {
			advance(sources[i].base, panelBytes)
		}
	})
}

// eachQuery visits each query's sums with the place of its scores.
func (s scoring) eachQuery(sums [][]vector, visit func(q int, to integer)) {
	to, pitch := clone(s.out), step("pitch")
	for q := range sums {
		visit(q, to)
		advance(to, pitch)
	}
}

// finish turns a tile's sums into scores and hits, and moves on to the next tile.
func (s scoring) finish(sums [][]vector) {
	s.eachQuery(sums, func(q int, to integer) {
		scale, halfNorm := t.broadcast(at(s.terms, 4*(scoreQueries+q))), t.broadcast(at(s.terms, 4*(2*scoreQueries+q)))
		var limit vector
		if s.setsHits {
			limit = t.broadcast(at(s.terms, 4*(3*scoreQueries+q)))
		}
		for column, sum := range sums[q] {
			update(multiply, floated(sum), at(s.rowScales, column*vectorBytes))
			score := apply(add, halfNorm, at(s.halfNorms, column*vectorBytes))
			t.compute(subtractProduct, score, sum, scale)
			t.store(score, at(to, column*vectorBytes))
			if s.setsHits {
				t.storeBits(t.laneBits(below(score, limit)), at(s.hits, (q*mostScoreRows+column*lanes)/8))
			}
		}
	})
	for _, pointer := range []integer{s.out, s.rowScales, s.halfNorms} {
		advance(pointer, len(sums[0])*vectorBytes)
	}
	advance(s.hits, len(sums[0])*lanes/8)
}

// scoreTiles scores 6 queries against the rows, a panel at a time. AVX-512 has the registers for four.
func scoreTiles(product wordProduct, setsHits bool) {
	s, panelSize := newScoring(setsHits), t.length("queries")
	t.change(divideBy, panelSize, scoreQueries)
	t.change(shiftUp, panelSize, 6)
	tile := func(panels int) {
		sources := []memory{at(s.panel, 0), at(s.panel, vectorBytes)}
		if isWide() {
			sources = fourPlaces(s.panel, panelSize)[:panels]
		}
		sums := newSums(s.terms, len(sources))
		query, words := t.base("queries"), clone(panelSize)
		t.change(shiftDown, words, 6)
		product.add(sums, query, sources, words)
		t.locate(s.panel, sources[panels-1]) // the last panel's end
		s.finish(sums)
	}
	for _, panels := range []int{4, 2, 1} {
		if isWide() || panels == 1 {
			while(s.left, panels*scoreLanes, func() { tile(panels) })
		}
	}
}

// smallByteTiles is for AVX2, whose products of bytes are 16 bits wide. It sums a run of words in 16 bits, and then widens the sums.
// Those of the runs before wait where the scores will go.
func smallByteTiles(x *avx2) {
	const runWords = 32
	s, product := newScoring(true), wordProduct{t.loadPairs, t.broadcastPair, x.addSmallByteProducts}
	sources, steps := []memory{at(s.panel, 0), at(s.panel, vectorBytes)}, t.length("queries")
	t.change(divideBy, steps, scoreQueries)
	t.change(decrease, steps, 1) // the last run's starts
	run := func(query integer, words amount) [][]vector {
		sums := newSums(query, len(sources))
		advance(query, 4*scoreQueries)
		product.add(sums, query, sources, words)
		for _, sum := range slices.Concat(sums...) {
			x.widenPairs(sum)
		}
		return sums
	}
	addWaiting := func(sums [][]vector, store bool) {
		s.eachQuery(sums, func(q int, to integer) {
			for column, sum := range sums[q] {
				update(addInts, sum, at(to, column*vectorBytes))
			}
			if store {
				storeAll(sums[q], at(to, 0))
			}
		})
	}
	long, end := newLabel(), newLabel()
	t.jumpIf(steps, atLeast, runWords+1, long)
	while(s.left, scoreLanes, func() {
		sums := run(t.base("queries"), steps)
		for q := range sums {
			start := t.broadcast(at(s.terms, 4*q))
			for _, sum := range sums[q] {
				update(addInts, sum, start)
			}
		}
		s.finish(sums)
	})
	t.jump(end)
	t.place(long)
	while(s.left, scoreLanes, func() {
		starts, query, left := newSums(s.terms, len(sources)), t.base("queries"), clone(steps)
		s.eachQuery(starts, func(q int, to integer) { storeAll(starts[q], at(to, 0)) })
		while(left, runWords+1, func() { addWaiting(run(query, runWords), true) })
		sums := run(query, left)
		addWaiting(sums, false)
		s.finish(sums)
	})
	t.place(end)
}

func scores() {
	pairs := wordProduct{t.loadPairs, t.broadcastPair, t.addPairProducts}
	routine("scores", scoresSignature, func() { scoreTiles(pairs, true) })
	narrowRoutine("scoresAlone", scoresSignature, func() { scoreTiles(pairs, false) })
	if bytes, has := t.(byteTarget); has {
		routine("byteScores", scoresSignature, func() {
			scoreTiles(wordProduct{func(m memory) vector { return t.load(m) }, func(m memory) vector { return t.broadcast(m) }, bytes.addQuadProducts}, true)
		})
	}
	if x, is := t.(*avx2); is {
		routine("smallByteScores", scoresSignature, func() { smallByteTiles(x) })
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
