package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// A ball bounds a 4×4 square of a map's units, which is one panel of the product.
const ballSide, ballRows = 4, simd.ScoreLanes

// balls is a first pass for a map with too many features for bounding boxes. No unit is nearer to a query than its ball's centre minus
// the radius, so the product is computed only for the balls that may hold a neighbour.
type balls struct {
	units, centres *product  // with one origin and one error bound
	radii          []float64 // nil if the balls rule out too few units to be used
	homes          *index    // of the centres, to find each query's nearest ball
}

func newBalls(rows kernel.Rows, order rowOrder, z quantizer) *balls {
	count := ceilDiv(len(order), ballRows)
	centres := kernel.Rows{Values: make([]float32, count*rows.Stride), Features: rows.Features, Stride: rows.Stride}
	b := &balls{units: newProduct(rows, order, z), radii: make([]float64, count), homes: &index{rows: centres}}
	_ = parallel.For(context.Background(), count, 4*ballRows*rows.Features, func(from, to int) { // only cancellation fails it
		for ball := from; ball < to; ball++ {
			members, centre := order[ball*ballRows:min(len(order), (ball+1)*ballRows)], centres.Row(ball)
			for _, row := range members {
				for j, v := range rows.Row(int(row)) {
					centre[j] += v / float32(len(members))
				}
			}
			for _, row := range members {
				b.radii[ball] = max(b.radii[ball], math.Sqrt(wideSquaredDistance(rows.Row(int(row)), centre))*(1+wideError))
			}
		}
	})
	b.centres = newProduct(centres, nil, z)
	b.units.worst.include(b.centres.worst.length, b.centres.worst.missed)
	return b
}

// suitsBalls also requires a few queries for each ball, so that the queries of one panel can have the same nearest ball.
func (s *search) suitsBalls() bool {
	const leastUnits, queriesPerBall = 1024, 4
	return s.mapOrder != nil && !s.gaps && s.suitsProduct() && s.rows.Features > mostTreeFeatures && s.rows.Len() >= leastUnits &&
		len(s.pending) >= queriesPerBall*s.rows.Len()/ballRows
}

// byBalls first sorts the queries by their nearest ball, because a panel of queries visits every ball that any of them needs.
func (s *search) byBalls(ctx context.Context, a *arrangement) error {
	if !s.suitsBalls() {
		return nil
	}
	b := a.balls.get(nil, func() *balls { return s.tryBalls(ctx, a) })
	if b.radii == nil {
		return nil
	}
	homes := make([]int32, s.queries.Len())
	if err := (&search{index: b.homes, serial: s.serial}).findWinners(ctx, s.queries.Values, homes); err != nil {
		return err
	}
	s.sortPending(func(q int32) int32 { return homes[q] })
	return s.inGroups(ctx, a, &s.kept.balls, productGroup, simd.ScoreQueries, func(s *search, a *arrangement) firstPass { return s.newBallPass(a.balls.Load()).run })
}

// tryBalls builds the balls and tries them on a few queries, one at a time. It returns empty balls if they skip too few units.
func (s *search) tryBalls(ctx context.Context, a *arrangement) *balls {
	b, tried, speedup := newBalls(s.rows, s.mapOrder(ballSide), s.quantizer(int16s)), s.sampleOfPending(8), 2
	if simd.Wide {
		speedup = 4
	}
	trial := s.newBallPass(b)
	w := s.newWorker(a, trial.run, 1)
	for i := range tried {
		w.answerGroup(ctx, tried[i:i+1])
	}
	if speedup*trial.visits > len(tried)*len(b.radii) {
		return new(balls)
	}
	return b
}

type ballPass struct {
	_ parallel.Pad
	*balls
	*productPass
	centreScores []float32
	needed       []bool // for each panel and ball
	visits       int
	_            parallel.Pad
}

func (s *search) newBallPass(b *balls) *ballPass {
	return &ballPass{balls: b, productPass: s.newProductPass(b.units), centreScores: make([]float32, simd.ScoreQueries*len(b.centres.scales)),
		needed: make([]bool, productGroup/simd.ScoreQueries*len(b.radii))}
}

func (p *ballPass) run(ctx context.Context, group []int32, lists []shortlist) {
	panels, count, perRun := p.fillPanels(group, lists), len(p.radii), p.runRows/ballRows
	for i := range panels {
		p.choose(&panels[i], listsOfPanel(lists, i), p.needed[i*count:][:count])
	}
	for first := 0; first < count && ctx.Err() == nil; first += perRun {
		for i := range panels {
			needed := p.needed[i*count:][:min(count, first+perRun)]
			for from := first; from < len(needed); {
				to := from
				for to < len(needed) && needed[to] {
					to++
				}
				p.visit(&panels[i], listsOfPanel(lists, i), from, to)
				from = to + 1
			}
		}
	}
}

func (p *ballPass) visit(panel *queryPanel, lists []shortlist, from, to int) {
	if to > from {
		p.score(panel, lists, from*ballRows, min(p.units.count, to*ballRows))
		p.visits += to - from
	}
}

// choose visits each query's nearest ball, which gives the query a limit. It then marks the other balls that are within any query's
// limit.
func (p *ballPass) choose(panel *queryPanel, lists []shortlist, needed []bool) {
	c, pitch := p.centres, len(p.centres.scales)
	for first := 0; first < pitch; first += simd.MostScoreRows {
		simd.ScoresAlone(p.centreScores[first:min(pitch, first+simd.MostScoreRows)], pitch, panel.words, &panel.terms, c.panels[first*c.words():], c.scales[first:], c.halfNorms[first:], &p.hits)
	}
	homes := make([]int, 0, simd.ScoreQueries)
	for q := range lists {
		if home := indexOfLeast(p.centreScores[q*pitch:][:len(needed)]); !slices.Contains(homes, home) {
			homes = append(homes, home)
			p.visit(panel, lists, home, home+1)
		}
	}
	clear(needed)
	for q := range lists {
		reach := math.Sqrt(max(0, panel.queries[q].mostSquare(lists[q].limit))) * (1 + wideError)
		squares := panel.queries[q].leastSquare(0)
		for ball, score := range p.centreScores[q*pitch:][:len(needed)] {
			if furthest := reach + p.radii[ball]; squares+2*float64(score) <= furthest*furthest {
				needed[ball] = true
			}
		}
	}
	for _, home := range homes {
		needed[home] = false
	}
}
