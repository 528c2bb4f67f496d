package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// product is a first pass that runs at the speed of an integer matrix product. It scores row w for query x by |w|²/2 − x·w, with
// both as a [quantizer] rounds them. The integer product is exact. Its slack is added to it, so each score is a lower bound on the true
// one, which is at most twice the slack higher.
type product struct {
	quantizer
	order             rowOrder
	count             int
	panels            []int32
	scales, halfNorms []float32
	worst             worstCase
}

func newProduct(rows kernel.Rows, order rowOrder, z quantizer) *product {
	p := &product{quantizer: z, order: order, count: order.count(rows)}
	panels, size := ceilDiv(p.count, simd.ScoreLanes), simd.ScoreLanes*z.words()
	p.panels, p.scales, p.halfNorms = large.Make[int32](panels*size), make([]float32, panels*simd.ScoreLanes), make([]float32, panels*simd.ScoreLanes)
	worst := make([]worstCase, panels)
	_ = parallel.With(context.Background(), panels, 2*simd.ScoreLanes*rows.Features, z.newRounder, func(r *rounder, panel int) { // only cancellation fails it
		for i := panel * simd.ScoreLanes; i < min(p.count, (panel+1)*simd.ScoreLanes); i++ {
			var q quantized
			z.setRow(p.panels[panel*size+i%simd.ScoreLanes:], r.round(rows.Row(int(order.row(i))), &q))
			p.scales[i], p.halfNorms[i] = q.scale, q.halfNorm()
			worst[panel].include(q.length, q.missed)
		}
	})
	for _, w := range worst {
		p.worst.include(w.length, w.missed)
	}
	return p
}

// suitsProduct reports whether the product's faster scan of the rows outweighs the cost of quantising each query.
func (ix *index) suitsProduct() bool {
	return simd.Vector && ix.metric == kernel.Euclidean && ix.rows.Features >= 12 && ix.rows.Len() >= 2*tileRows && len(ix.rows.Values) >= 1<<13
}

func (ix *index) quantizer(to integerType) quantizer {
	return quantizer{*ix.centre.get(nil, func() *[]float32 { return new(centreOf(ix.rows)) }), to}
}

// byInt16s runs the product with errors so small that a shortlist seldom has a row to spare.
func (s *search) byInt16s(ctx context.Context, a *arrangement) error {
	if s.gaps || !s.suitsProduct() || a.int16s.Load() == nil && len(s.pending) < simd.ScoreQueries/2 {
		return nil
	}
	a.int16s.get(nil, func() *product { return newProduct(s.rows, a.order, s.quantizer(int16s)) })
	return s.inGroups(ctx, a, &s.kept.int16s, productGroup, simd.ScoreQueries, func(s *search, a *arrangement) firstPass {
		return s.newProductPass(a.int16s.Load()).scanAll
	})
}

// suitsBytes reports whether halving the product's time could pay for longer shortlists, and for a trial.
func (s *search) suitsBytes() bool {
	const leastFeatures, leastValues, leastAsked = 32, 1 << 17, 256
	return (simd.FastBytes || simd.FastSmallBytes) && !s.gaps && s.suitsProduct() && s.rows.Features >= leastFeatures && s.rows.Features <= mostInt8Features &&
		len(s.rows.Values) >= leastValues && s.asked.Load() >= leastAsked
}

// byBytes runs the product at twice the speed, with errors some tens of times as large.
func (s *search) byBytes(ctx context.Context, a *arrangement) error {
	if s.byteProduct(ctx, a) == nil {
		return nil
	}
	return s.inGroups(ctx, a, &s.kept.bytes, productGroup, simd.ScoreQueries, func(s *search, a *arrangement) firstPass {
		return s.newProductPass(a.bytes.Load()).scanAll
	})
}

// byteProduct returns nil if bytes do not suit the search, or have failed their trial.
func (s *search) byteProduct(ctx context.Context, a *arrangement) *product {
	if s.suitsBytes() && a.bytes.get(nil, func() *product { return s.tryBytes(ctx, a) }).panels != nil {
		return a.bytes.Load()
	}
	return nil
}

// tryBytes builds the product and tries it on a few queries. It returns an empty one if their shortlists' spare rows cost more than
// the product saves.
func (s *search) tryBytes(ctx context.Context, a *arrangement) *product {
	to := int8s
	if !simd.FastBytes {
		to = int7s
	}
	p, tried := newProduct(s.rows, a.order, s.quantizer(to)), s.sampleOfPending(4*simd.ScoreQueries)
	trial, lists := s.newProductPass(p), newShortlists(len(tried), s.k, s.longestList())
	trial.rounder.remembers = false
	for i := range lists {
		lists[i].reset()
	}
	trial.scanAll(ctx, tried, lists)
	saved, rowCycles := ceilDiv(p.count, tileRows)*vectorCycles(s.rows.Features/4), 100+s.rows.Features/2
	gain := 0
	for i := range lists {
		lists[i].prune()
		gain += saved - rowCycles*(len(lists[i].entries)-s.k)
		if lists[i].overflowed() {
			gain -= 2 * saved
		}
	}
	if gain <= 0 {
		return new(product)
	}
	return p
}

// queryPanel is the queries that simd.Scores takes at once.
type queryPanel struct {
	words   []int32
	terms   simd.QueryTerms
	queries [simd.ScoreQueries]quantized
	slacks  [simd.ScoreQueries]int32
}

// productBounds is the scoreBounds of the product, for one query.
type productBounds struct {
	*product
	width float32 // 2·slack times the query's scale
}

func (b *productBounds) of(place int, score float32) float32 {
	return scoreBound(score, b.width*b.scales[place], b.halfNorms[place])
}

// scoreBound is above a row's true score. It adds twice the slack, in the score's units, and an allowance for rounding.
func scoreBound(score, twiceSlack, halfNorm float32) float32 {
	return score + (twiceSlack + halfNorm*0x1p-19 + 0x1p-120)
}

// productGroup is the most queries that share each run of rows.
const productGroup = 32 * simd.ScoreQueries

type productPass struct {
	bounds  productBounds
	routine simd.ScoreRoutine
	rounder queryRounder
	runRows int // the number of rows that are scored at once, and stay in the cache
	scores  []float32
	hits    simd.ScoreHits
	// Among few rows, most runs have a hit for one or two winners, so a scan of the scores is faster.
	ignoresHits bool
	panels      []queryPanel
}

func (s *search) newProductPass(p *product) *productPass {
	const runWords = 1 << 15
	run := min(simd.MostScoreRows, tileRows*max(1, runWords/(tileRows*p.words())))
	pass := &productPass{bounds: productBounds{product: p}, routine: p.to.routine(), rounder: s.newQueryRounder(p.quantizer), runRows: run, scores: make([]float32, simd.ScoreQueries*run)}
	if p.to == int16s && s.k <= 2 && p.count <= 4*simd.MostScoreRows {
		pass.routine, pass.ignoresHits = simd.ScoresAlone, true
	}
	return pass
}

// fillPanels also tells each query's shortlist what its scores mean.
func (p *productPass) fillPanels(group []int32, lists []shortlist) []queryPanel {
	count := ceilDiv(len(group), simd.ScoreQueries)
	for len(p.panels) < count {
		p.panels = append(p.panels, queryPanel{words: make([]int32, simd.ScoreQueries*p.bounds.queryWords())})
	}
	for i, number := range group {
		panel, lane := &p.panels[i/simd.ScoreQueries], i%simd.ScoreQueries
		q := &panel.queries[lane]
		words := p.rounder.query(number, q)
		start := p.bounds.setQuery(panel.words[lane:], words, q)
		panel.slacks[lane] = worstCase{q.length, q.missed}.slack(p.bounds.worst)
		lists[i].order, lists[i].squareAtZero = p.bounds.order, q.leastSquare(0)
		panel.terms.Starts[lane], panel.terms.Scales[lane] = panel.slacks[lane]+start, q.scale
	}
	return p.panels[:count]
}

func listsOfPanel(lists []shortlist, panel int) []shortlist {
	return lists[panel*simd.ScoreQueries : min(len(lists), (panel+1)*simd.ScoreQueries)]
}

// score computes a panel's scores for the rows in [first, end), and offers them to its shortlists.
func (p *productPass) score(panel *queryPanel, lists []shortlist, first, end int) {
	p.multiply(panel, lists, first, end)
	p.offer(panel, lists, first, end)
}

func (p *productPass) scoresOf(query, rows int) []float32 { return p.scores[query*p.runRows:][:rows] }

func (p *productPass) multiply(panel *queryPanel, lists []shortlist, first, end int) {
	b := &p.bounds
	for q := range lists {
		panel.terms.Limits[q] = lists[q].limit
	}
	p.routine(p.scores[:ceilDiv(end-first, simd.ScoreLanes)*simd.ScoreLanes], p.runRows, panel.words, &panel.terms, b.panels[first*b.words():], b.scales[first:], b.halfNorms[first:], &p.hits)
}

// offer may overwrite the scores.
func (p *productPass) offer(panel *queryPanel, lists []shortlist, first, end int) {
	for q := range lists {
		p.bounds.width = 2 * float32(panel.slacks[q]) * panel.queries[q].scale
		if scores := p.scoresOf(q, end-first); p.ignoresHits {
			lists[q].addRun(scores, first, &p.bounds)
		} else {
			lists[q].addHits(scores, p.hits[q][:], first, &p.bounds)
		}
	}
}

func (p *productPass) scanAll(ctx context.Context, group []int32, lists []shortlist) {
	panels := p.fillPanels(group, lists)
	for first := 0; first < p.bounds.count && ctx.Err() == nil; first += p.runRows {
		for i := range panels {
			p.score(&panels[i], listsOfPanel(lists, i), first, min(p.bounds.count, first+p.runRows))
		}
	}
	for i := 0; i < len(lists) && lists[i].likely >= 0; i++ {
		l, q := &lists[i], &panels[i/simd.ScoreQueries].queries[i%simd.ScoreQueries]
		l.margin = marginOf(q.mostSquare(l.limit), q.leastSquare(l.next))
	}
}
