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

// product is a first pass that runs at the speed of an int16 matrix product. It scores row w for query x by |w|²/2 − x·w, after
// subtracting the rows' centre from both. Each vector is quantised: it is a scale times an integer vector of length quantizedLength, plus
// a rounding error of known length. The integer product is exact, and the Cauchy–Schwarz inequality bounds the errors' effect on x·w.
type product struct {
	order             rowOrder
	centre            []float32
	count, pairs      int
	panels            []int32
	scales, halfNorms []float32
	worstError        float64 // of any row, in units of its scale
}

const (
	// quantizedLength keeps every value within an int16, and every sum within an int32.
	quantizedLength = 32000
	leastScale      = 0x1p-100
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

// centreOf returns each feature's median over a sample of the rows. A mean would be pulled away from most rows by one outlier.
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

// scaleOf returns the quantisation scale for a vector x, given |x − centre|².
func scaleOf(squares float64) float32 {
	if scale := float32(math.Sqrt(squares) * (1.0 / quantizedLength)); scale > leastScale {
		return scale
	}
	return leastScale
}

// quantize rounds (x − centre)·gain to int16s, and writes each pair of them to every step-th word of to. It returns the sum of the
// squared rounding errors. gain is 1/scale, and scratch comes from newScratch.
func (p *product) quantize(to []int32, step int, x []float32, gain float32, scratch [][2]int32) (missed float32) {
	missed = simd.RoundScaled(unsafe.Slice(&scratch[0][0], len(x)), x, p.centre, gain)
	for i, pair := range scratch {
		to[i*step] = pair[0]&0xffff | pair[1]<<16
	}
	return missed
}

// errorOf turns quantize's result into a bound on the length of the error, in units of the vector's scale. It allows for the squares
// having been summed in float32, and for a relative error of 2⁻²⁴ in each of the difference, the gain and their product.
func (p *product) errorOf(missed float32) float64 {
	return math.Sqrt(float64(missed)*(1+float64(len(p.centre))*0x1p-22)) + quantizedLength*0x1p-22
}

func (p *product) newScratch() [][2]int32 { return parallel.Scratch[[2]int32](nil, p.pairs) }

// queryPanel is the queries that simd.Scores takes at once.
type queryPanel struct {
	pairs   []int32
	scales  [simd.ScoreQueries]float32
	squares [simd.ScoreQueries]float64 // |x|², from the centre
	// slack bounds the error of any integer sum, including the rounding when it becomes a float32 score. It is added to every sum, and
	// the sum is subtracted in the score, so each score is a lower bound on the true one.
	slack int32
}

// wideError bounds the relative error of any float64 sum or square root in a search.
const wideError = 0x1p-30

// leastSquare is a lower bound on the squared distance of a row with this score: |x|² + 2·score, minus an allowance for rounding.
func (p *queryPanel) leastSquare(q int, score float32) float64 {
	const underflow = 0x1p-118
	return p.squares[q]*(1-wideError) - underflow + 2*float64(score)
}

// mostSquare is an upper bound on the squared distance of a row whose score is at most bound.
func (p *queryPanel) mostSquare(q int, bound float32) float64 {
	return p.squares[q]*(1+wideError) + 2*float64(bound)
}

// fill quantises queries into a panel. Each stage has a loop of its own, so that the processor can overlap the square roots and
// divisions.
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
	panel.slack = int32(missed*(quantizedLength+missed) + quantizedLength*quantizedLength*0x1p-20)
}

// productBounds is the scoreBounds of the product, for one query. The true score is at most twice the slack above the computed one.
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
	runRows int // the number of rows that are scored at once, and stay in the cache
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

// score computes a panel's scores for the rows in [first, end), and offers them to its shortlists. routine works on multiples of step
// rows.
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
