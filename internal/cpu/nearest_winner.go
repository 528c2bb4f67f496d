package cpu

import (
	"context"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
)

// The winner pass finds one winner among few rows, as k-means does. A shortlist for each query would then cost more than its scores. So
// the roles are exchanged: each vector lane has a query, the rows pass by one after another, and every lane keeps its two least
// scores. A query whose second score is too close to its first is left to the next pass.

// winnerRun is the number of rows that are scored at once. Both the distances' routine and the product's divide it.
const winnerRun = 12

func (s *search) suitsWinnerPass() bool {
	const mostRows, mostFeatures = 4096, 4096
	return simd.Vector && s.k == 1 && !s.gaps && len(s.pending) >= tileRows && s.rows.Len() <= mostRows && s.rows.Features <= mostFeatures
}

func (s *search) byWinnerPass(ctx context.Context, a *arrangement) error {
	if !s.suitsWinnerPass() {
		return nil
	}
	if s.suitsProduct() {
		a.broadcastRows.get(nil, s.newBroadcastRows)
	}
	// A group's queries stay in the first-level cache, if one tile of them does.
	const groupValues, mostTiles = 1 << 12, 4
	size := tileRows * max(1, min(mostTiles, groupValues/(tileRows*s.rows.Features)))
	groups, cost := ceilDiv(len(s.pending), size), size*(len(s.rows.Values)/16+32)
	var err error
	if s.serial || parallel.Small(groups, cost) {
		if s.kept.winner == nil || s.kept.winner.savings != &a.winnerSavings {
			s.kept.winner = s.newWinnerPass(a, size)
		}
		for first := 0; first < len(s.pending) && ctx.Err() == nil; first += size {
			s.kept.winner.answerGroup(s.pending[first:min(len(s.pending), first+size)])
		}
		err = ctx.Err()
	} else {
		err = parallel.With(ctx, groups, cost, func() *winnerPass { return s.newWinnerPass(a, size) }, func(p *winnerPass, g int) {
			p.answerGroup(s.pending[g*size : min(len(s.pending), (g+1)*size)])
		})
	}
	s.dropAnswered()
	return err
}

// broadcastRows is an index's rows, rounded to int16s and laid out as the product's queries otherwise are.
type broadcastRows struct {
	quantizer
	panels []queryPanel
	worst  worstCase
}

func (ix *index) newBroadcastRows() *broadcastRows {
	l := &broadcastRows{quantizer: ix.quantizer(int16s), panels: make([]queryPanel, ceilDiv(ix.rows.Len(), simd.ScoreQueries))}
	r := l.newRounder()
	for row := range ix.rows.Len() {
		panel, lane := &l.panels[row/simd.ScoreQueries], row%simd.ScoreQueries
		if lane == 0 {
			panel.words = make([]int32, simd.ScoreQueries*l.words())
		}
		var q quantized
		interleave(panel.words[lane:], simd.ScoreQueries, r.round(ix.rows.Row(row), &q))
		panel.terms.Scales[lane], panel.terms.HalfNorms[lane] = q.scale, q.halfNorm()
		l.worst.include(q.length, q.missed)
	}
	return l
}

// winnerPass is one goroutine's scratch space.
type winnerPass struct {
	_       parallel.Pad
	search  *search
	savings *atomic.Int64
	// These have a value for each query of a group, and scores has winnerRun rows of them.
	least, next, places, scores []float32

	tiles   []float32 // the queries, for direct distances
	ranking ranking

	// These are for the product. rows is nil without it.
	rows          *broadcastRows
	rounder       queryRounder
	panels        []int32
	queries       []quantized
	scales, zeros []float32
	terms         simd.QueryTerms
	hits          simd.ScoreHits // not used
	_             parallel.Pad
}

func (s *search) newWinnerPass(a *arrangement, size int) *winnerPass {
	floats := func(n int) []float32 { return parallel.Scratch[float32](nil, n) }
	p := &winnerPass{search: s, savings: &a.winnerSavings, least: floats(size), next: floats(size), places: floats(size), scores: floats(winnerRun * size), ranking: newRanking(s.rows, s.metric, 1), rows: a.broadcastRows.Load()}
	if p.rows == nil {
		p.tiles = floats(size * s.rows.Features)
		return p
	}
	p.rounder, p.panels = s.newQueryRounder(p.rows.quantizer), parallel.Scratch[int32](nil, size*p.rows.words())
	p.queries, p.scales, p.zeros = make([]quantized, size), floats(size), floats(size)
	return p
}

// answerGroup does nothing once the pass has left over a tenth of its queries, as it does among the close units of a smooth map. Scanning
// the rows again for those takes longer than the pass saves on the others.
func (p *winnerPass) answerGroup(group []int32) {
	const leftCost, patience = 10, 16 * tileRows
	switch {
	case p.savings.Load() < -patience:
		return
	case p.rows == nil:
		p.byDistances(group)
	default:
		p.byProduct(group)
	}
	saved := len(group)
	for _, q := range group {
		if q != answered {
			saved -= leftCost
		}
	}
	p.savings.Add(int64(saved))
}

// scan has score fill in the scores of each run of rows, for some lanes, and keeps the least two of each lane.
func (p *winnerPass) scan(lanes int, score func(first, count int)) {
	least := p.least[:lanes]
	for i := range least {
		least[i] = noLimit
	}
	copy(p.next, least)
	clear(p.places)
	for first, rows := 0, p.search.rows.Len(); first < rows; first += winnerRun {
		count := min(winnerRun, rows-first)
		score(first, count)
		simd.LeastTwoOfColumns(least, p.next, p.places, p.scores, lanes, count, float32(first))
	}
}

func (p *winnerPass) byDistances(group []int32) {
	s, lanes := p.search, ceilDiv(len(group), tileRows)*tileRows
	rows, measure, bounds := s.rows, metricOf(s.metric, false), newRounding(s.rows.Features)
	tiles{values: p.tiles, features: rows.Features}.setAll(s.queries, group)
	p.scan(lanes, func(first, count int) {
		i := 0
		for ; i+4 <= count; i += 4 {
			measure.ofFour(p.scores[i*lanes:][:lanes], lanes, rows.Row(first+i), rows.Stride, p.tiles)
		}
		for ; i < count; i++ {
			measure.ofOne(p.scores[i*lanes:][:lanes], rows.Row(first+i), p.tiles)
		}
	})
	bounds.margins(p.next[:lanes], p.least)
	p.answer(group, p.next)
}

func (p *winnerPass) byProduct(group []int32) {
	lanes, size := ceilDiv(len(group), tileRows)*tileRows, simd.ScoreLanes*p.rows.words()
	var worst worstCase
	for i, number := range group {
		q := &p.queries[i]
		interleave(p.panels[i/simd.ScoreLanes*size+i%simd.ScoreLanes:], simd.ScoreLanes, p.rounder.query(number, q))
		p.scales[i] = q.scale
		worst.include(q.length, q.missed)
	}
	slack := worst.slack(p.rows.worst)
	for i := range p.terms.Starts {
		p.terms.Starts[i] = slack
	}
	p.scan(lanes, func(first, count int) {
		for i := 0; i < count; i += simd.ScoreQueries {
			rows := &p.rows.panels[(first+i)/simd.ScoreQueries]
			p.terms.Scales, p.terms.HalfNorms = rows.terms.Scales, rows.terms.HalfNorms
			simd.ScoresAlone(p.scores[i*lanes:][:lanes], lanes, rows.words, &p.terms, p.panels, p.scales, p.zeros, &p.hits)
		}
	})
	for i := range group {
		q, row := &p.queries[i], int(p.places[i])
		terms, lane := &p.rows.panels[row/simd.ScoreQueries].terms, row%simd.ScoreQueries
		limit := scoreBound(p.least[i], 2*float32(slack)*q.scale*terms.Scales[lane], terms.HalfNorms[lane])
		p.least[i], p.next[i] = float32(max(0, q.mostSquare(limit))), float32(q.leastSquare(p.next[i]))
	}
	rounding{gain: 1, floor: 0x1p-126}.margins(p.next[:lanes], p.least) // only the last step to float32 is left to allow for
	p.answer(group, p.next)
}

// answer gives each query that has a margin above 0 the row that had its least score.
func (p *winnerPass) answer(group []int32, margins []float32) {
	s, places := p.search, p.places[:len(group)]
	winners, kept := s.winners, s.history.margins
	for i, margin := range margins[:len(group)] {
		if !(margin > 0) {
			continue
		}
		q, row := group[i], int32(places[i])
		group[i] = answered
		if kept != nil {
			kept[q] = margin
		}
		if winners != nil {
			winners[q] = row
		} else {
			s.found[q] = p.ranking.neighbor(s.queries.Row(int(q)), row)
		}
	}
}
