package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// product is a first pass at the speed of an int16 matrix product. It scores a row by |w|²/2 − x·w, with both vectors
// taken from the rows' centre. Each vector is a scale times whole numbers of length wholeLength, plus a rounding error
// whose length is known, and the Cauchy–Schwarz inequality bounds what those errors do to x·w. The integer sum itself is exact.
type product struct {
	order             rowOrder
	centre            []float32
	count, pairs      int
	panels            []int32
	scales, halfNorms []float32
	worstError        float64 // of any row, in units of its scale
}

const (
	// wholeLength keeps every value within an int16, and every sum within an int32.
	wholeLength = 32000
	leastScale  = 0x1p-100
)

func newProduct(rows kernel.Rows, order rowOrder) *product {
	p := &product{order: order, centre: centreOf(rows), count: order.count(rows), pairs: ceilDiv(rows.Features, 2)}
	padded := ceilDiv(p.count, tileRows) * tileRows
	p.panels, p.scales, p.halfNorms = make([]int32, padded*p.pairs), make([]float32, padded), make([]float32, padded)
	worst := make([]float64, padded/simd.ScoreLanes)
	_ = parallel.For(context.Background(), len(worst), 4*simd.ScoreLanes*rows.Features, func(from, to int) { // only cancellation fails it
		for i := from * simd.ScoreLanes; i < min(p.count, to*simd.ScoreLanes); i++ {
			panel, lane := i/simd.ScoreLanes, i%simd.ScoreLanes
			scale, squares, missed := p.quantize(p.panels[panel*simd.ScoreLanes*p.pairs+lane:], simd.ScoreLanes, rows.Row(int(order.row(i))))
			p.scales[i], p.halfNorms[i] = scale, float32(squares/2*(1-0x1p-21)) // rounding must not raise a score
			worst[panel] = max(worst[panel], missed)
		}
	})
	p.worstError = slices.Max(worst)
	return p
}

// centreOf is each feature's median over a few rows. An outlier would pull a mean away from all the others.
func centreOf(rows kernel.Rows) []float32 {
	var sample [31]float32
	centre := make([]float32, rows.Features)
	for j := range centre {
		for i := range sample {
			sample[i] = rows.Row(parallel.Cut(rows.Len(), 2*i+1, 2*len(sample)))[j]
		}
		slices.Sort(sample[:])
		centre[j] = sample[len(sample)/2]
	}
	return centre
}

// quantize writes pairs of whole numbers, step apart. It returns their scale, |x − centre|², and the length of what
// rounding missed, in units of the scale.
func (p *product) quantize(to []int32, step int, x []float32) (scale float32, squares, missed float64) {
	const shift = 0x1.8p52 // adding it rounds to a whole number, and leaves that in the low bits
	centre := p.centre[:len(x)]
	squares = wideSquaredDistance(x, centre)
	scale = float32(max(leastScale, math.Sqrt(squares)/wholeLength))
	gain := 1 / float64(scale)
	for j := 0; j < len(x); j += 2 {
		a, b := float64((float64(x[j])-float64(centre[j]))*gain), 0.0
		if j+1 < len(x) {
			b = float64((float64(x[j+1]) - float64(centre[j+1])) * gain)
		}
		low, high := a+shift, b+shift
		to[j/2*step] = int32(math.Float64bits(low)&0xffff | math.Float64bits(high)<<16)
		a, b = a-(low-shift), b-(high-shift)
		missed += a*a + b*b
	}
	return scale, squares, math.Sqrt(missed)
}

// queryPanel is the queries that simd.Scores takes at once.
type queryPanel struct {
	pairs  []int32
	scales [simd.ScoreQueries]float32
	// slack is more than the error of any sum, and than what float32 loses in turning it into a score.
	// Sums start from it, so that no score is above the true one.
	slack int32
}

func (p *product) fill(panel *queryPanel, queries []float32) {
	missed := 0.0
	for q := range len(queries) / kernel.Stride(len(p.centre)) {
		scale, _, own := p.quantize(panel.pairs[q:], simd.ScoreQueries, queries[q*kernel.Stride(len(p.centre)):][:len(p.centre)])
		panel.scales[q], missed = scale, max(missed, own)
	}
	missed += p.worstError
	panel.slack = int32(missed*(wholeLength+missed) + wholeLength*wholeLength*0x1p-20)
}

// productBounds is for one query. The true score is at most twice the slack above the one computed.
type productBounds struct {
	*product
	width float32 // 2·slack times the query's scale
}

func (b *productBounds) of(place int, score float32) (int32, float32) {
	return b.order.row(place), score + (b.width*b.scales[place] + b.halfNorms[place]*0x1p-19 + 0x1p-120)
}

func (p *product) newPass() firstPass {
	const runPairs, mostTiles = 1 << 15, 16
	run, stride := tileRows*max(1, min(mostTiles, runPairs/(tileRows*p.pairs))), kernel.Stride(len(p.centre))
	scores, bounds := make([]float32, simd.ScoreQueries*run), productBounds{product: p}
	var panels []queryPanel
	return func(ctx context.Context, queries []float32, lists []shortlist) {
		count := ceilDiv(len(lists), simd.ScoreQueries)
		for i := range count {
			if i == len(panels) {
				panels = append(panels, queryPanel{pairs: make([]int32, simd.ScoreQueries*p.pairs)})
			}
			p.fill(&panels[i], queries[i*simd.ScoreQueries*stride:min(len(queries), (i+1)*simd.ScoreQueries*stride)])
		}
		for first := 0; first < p.count && ctx.Err() == nil; first += run {
			rows := min(run, p.count-first)
			for i := range count {
				panel, own := &panels[i], lists[i*simd.ScoreQueries:min(len(lists), (i+1)*simd.ScoreQueries)]
				simd.Scores(scores[:ceilDiv(rows, tileRows)*tileRows], run, panel.pairs, &panel.scales,
					p.panels[first*p.pairs:], p.scales[first:], p.halfNorms[first:], panel.slack)
				for q := range own {
					bounds.width = 2 * float32(panel.slack) * panel.scales[q]
					own[q].addRun(scores[q*run:][:rows], first, &bounds)
				}
			}
		}
	}
}
