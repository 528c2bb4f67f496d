package cpu

import (
	"context"
	"math"
	"slices"
	"unsafe"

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

func newProduct(rows kernel.Rows, order rowOrder, centre []float32) *product {
	p := &product{order: order, centre: centre, count: order.count(rows), pairs: ceilDiv(rows.Features, 2)}
	padded := ceilDiv(p.count, tileRows) * tileRows
	p.panels, p.scales, p.halfNorms = make([]int32, padded*p.pairs), make([]float32, padded), make([]float32, padded)
	worst := make([]float32, padded/simd.ScoreLanes)
	_ = parallel.For(context.Background(), len(worst), 4*simd.ScoreLanes*rows.Features, func(from, to int) { // only cancellation fails it
		scratch := p.newScratch()
		for i := from * simd.ScoreLanes; i < min(p.count, to*simd.ScoreLanes); i++ {
			panel, lane := i/simd.ScoreLanes, i%simd.ScoreLanes
			w := rows.Row(int(order.row(i)))
			squares := wideSquaredDistance(w, centre)
			p.scales[i], p.halfNorms[i] = scaleOf(squares), float32(squares/2*(1-0x1p-21)) // rounding must not raise a score
			worst[panel] = max(worst[panel], p.quantize(p.panels[panel*simd.ScoreLanes*p.pairs+lane:], simd.ScoreLanes, w, 1/p.scales[i], scratch))
		}
	})
	p.worstError = p.errorOf(slices.Max(worst))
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

// scaleOf takes |x − centre|².
func scaleOf(squares float64) float32 {
	if scale := float32(math.Sqrt(squares) * (1.0 / wholeLength)); scale > leastScale {
		return scale
	}
	return leastScale
}

// quantize writes pairs of whole numbers, step apart. It returns the squares of what rounding missed, for errorOf.
// The gain is 1/scale, and the scratch space is from newScratch.
func (p *product) quantize(to []int32, step int, x []float32, gain float32, scratch [][2]int32) (missed float32) {
	missed = simd.RoundScaled(unsafe.Slice(&scratch[0][0], len(x)), x, p.centre, gain)
	for i, pair := range scratch {
		to[i*step] = pair[0]&0xffff | pair[1]<<16
	}
	return missed
}

// errorOf bounds the length of a vector's error, in units of its scale. The squares were summed in float32,
// and the difference, the gain and their product are each within 2⁻²⁴.
func (p *product) errorOf(missed float32) float64 {
	return math.Sqrt(float64(missed)*(1+float64(len(p.centre))*0x1p-22)) + wholeLength*0x1p-22
}

func (p *product) newScratch() [][2]int32 { return parallel.Scratch[[2]int32](nil, p.pairs) }

// queryPanel is the queries that simd.Scores takes at once.
type queryPanel struct {
	pairs   []int32
	scales  [simd.ScoreQueries]float32
	squares [simd.ScoreQueries]float64 // |x|², from the centre
	// slack is more than the error of any sum, and than what float32 loses in turning it into a score.
	// Sums start from it, so that no score is above the true one.
	slack int32
}

// wideError is more than the relative error of any float64 sum or root in a search.
const wideError = 0x1p-30

// leastSquare is the least squared distance that a row with this score can have: |x|² + 2·score, less what rounding may have added.
func (p *queryPanel) leastSquare(q int, score float32) float64 {
	const underflow = 0x1p-118
	return p.squares[q]*(1-wideError) - underflow + 2*float64(score)
}

// mostSquare is the most that a row with this bound can have.
func (p *queryPanel) mostSquare(q int, bound float32) float64 {
	return p.squares[q]*(1+wideError) + 2*float64(bound)
}

// fill takes each stage for all queries in turn, so that their roots and divisions overlap.
func (p *product) fill(panel *queryPanel, queries []float32, scratch [][2]int32) {
	features, stride := len(p.centre), kernel.Stride(len(p.centre))
	count := len(queries) / stride
	for q := range count {
		panel.squares[q] = wideSquaredDistance(queries[q*stride:][:features], p.centre)
	}
	var gains [simd.ScoreQueries]float32
	for q := range count {
		panel.scales[q] = scaleOf(panel.squares[q])
		gains[q] = 1 / panel.scales[q]
	}
	var worst float32
	for q := range count {
		if own := p.quantize(panel.pairs[q:], simd.ScoreQueries, queries[q*stride:][:features], gains[q], scratch); own > worst {
			worst = own
		}
	}
	missed := p.errorOf(worst) + p.worstError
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

// productGroup is the most queries that share each run of rows.
const productGroup = 32 * simd.ScoreQueries

type productPass struct {
	bounds  productBounds
	runRows int // which stay in the cache
	scores  []float32
	panels  []queryPanel
	scratch [][2]int32
}

func (p *product) newPass() productPass {
	const runPairs, mostTiles = 1 << 15, 16
	run := tileRows * max(1, min(mostTiles, runPairs/(tileRows*p.pairs)))
	return productPass{bounds: productBounds{product: p}, runRows: run, scores: make([]float32, simd.ScoreQueries*run), scratch: p.newScratch()}
}

func (p *productPass) fillPanels(queries []float32) []queryPanel {
	size := simd.ScoreQueries * kernel.Stride(len(p.bounds.centre))
	count := ceilDiv(len(queries), size)
	for i := range count {
		if i == len(p.panels) {
			p.panels = append(p.panels, queryPanel{pairs: make([]int32, simd.ScoreQueries*p.bounds.pairs)})
		}
		p.bounds.fill(&p.panels[i], queries[i*size:min(len(queries), (i+1)*size)], p.scratch)
	}
	return p.panels[:count]
}

func listsOfPanel(lists []shortlist, panel int) []shortlist {
	return lists[panel*simd.ScoreQueries : min(len(lists), (panel+1)*simd.ScoreQueries)]
}

// score offers the lists up to a run of rows, by a routine that takes a multiple of step.
func (p *productPass) score(routine simd.ScoreRoutine, step int, panel *queryPanel, lists []shortlist, first, end int) {
	b := &p.bounds
	routine(p.scores[:ceilDiv(end-first, step)*step], p.runRows, panel.pairs, &panel.scales, b.panels[first*b.pairs:], b.scales[first:], b.halfNorms[first:], panel.slack)
	for q := range lists {
		b.width = 2 * float32(panel.slack) * panel.scales[q]
		lists[q].addRun(p.scores[q*p.runRows:][:end-first], first, b)
	}
}

func (p *productPass) scanAll(ctx context.Context, queries []float32, lists []shortlist) {
	panels := p.fillPanels(queries)
	for first := 0; first < p.bounds.count && ctx.Err() == nil; first += p.runRows {
		for i := range panels {
			p.score(simd.Scores, tileRows, &panels[i], listsOfPanel(lists, i), first, min(p.bounds.count, first+p.runRows))
		}
	}
}
