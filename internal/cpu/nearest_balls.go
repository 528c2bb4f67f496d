package cpu

import (
	"cmp"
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

func newBalls(rows kernel.Rows, order rowOrder) *balls {
	count := ceilDiv(len(order), ballRows)
	centres := kernel.Rows{Values: make([]float32, count*rows.Stride), Features: rows.Features, Stride: rows.Stride}
	b := &balls{units: newProduct(rows, order, centreOf(rows)), radii: make([]float64, count), homes: &index{rows: centres}}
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
	b.centres = newProduct(centres, nil, b.units.centre)
	b.units.worstError = max(b.units.worstError, b.centres.worstError)
	return b
}

// suitsBalls also requires a few queries for each ball, so that the queries of one panel can have the same nearest ball.
func (s *search) suitsBalls() bool {
	const leastUnits, queriesPerBall = 1024, 4
	return s.mapOrder != nil && !s.gaps && s.suitsProduct() && s.rows.Features > mostBoxedFeatures && s.rows.Len() >= leastUnits &&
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
	homes := make([]kernel.Neighbor, len(s.found)/s.k)
	if err := (&search{index: b.homes, rowsOnly: true}).run(ctx, s.queries, 1, homes); err != nil {
		return err
	}
	slices.SortFunc(s.pending, func(p, q int32) int { return cmp.Compare(homes[p].Row, homes[q].Row) })
	return s.inGroups(ctx, a, &s.kept.balls, productGroup, simd.ScoreQueries, func(_ *search, a *arrangement, group int) firstPass {
		return a.balls.Load().newPass(group).run
	})
}

// tryBalls builds the balls and tries them on a few queries, one at a time. It returns empty balls if they skip too few units.
func (s *search) tryBalls(ctx context.Context, a *arrangement) *balls {
	const tries = 8
	b, speedup := newBalls(s.rows, s.mapOrder(ballSide)), 2
	if simd.WideScores {
		speedup = 4
	}
	trial := b.newPass(1)
	w := s.newWorker(a, trial.run, 1)
	for i := range tries {
		w.answerGroup(ctx, []int32{s.pending[parallel.Cut(len(s.pending), i, tries)]})
	}
	if speedup*trial.visits > tries*len(b.radii) {
		return new(balls)
	}
	return b
}

type ballPass struct {
	_ parallel.Pad
	*balls
	productPass
	centreScores []float32
	needed       []bool // for each panel and ball
	visits       int
	_            parallel.Pad
}

func (b *balls) newPass(group int) *ballPass {
	return &ballPass{balls: b, productPass: b.units.newPass(), centreScores: make([]float32, simd.ScoreQueries*len(b.centres.scales)),
		needed: make([]bool, ceilDiv(group, simd.ScoreQueries)*len(b.radii))}
}

func (p *ballPass) run(ctx context.Context, queries []float32, lists []shortlist) {
	panels, count, perRun := p.fillPanels(queries), len(p.radii), p.runRows/ballRows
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
		p.score(simd.NarrowScores, ballRows, panel, lists, from*ballRows, min(p.units.count, to*ballRows))
		p.visits += to - from
	}
}

// choose visits each query's nearest ball, which gives the query a limit. It then marks the other balls that are within any query's
// limit.
func (p *ballPass) choose(panel *queryPanel, lists []shortlist, needed []bool) {
	c, pitch := p.centres, len(p.centres.scales)
	simd.Scores(p.centreScores[:pitch], pitch, panel.pairs, &panel.scales, c.panels, c.scales, c.halfNorms, panel.slack)
	homes := make([]int, 0, simd.ScoreQueries)
	for q := range lists {
		if home := indexOfLeast(p.centreScores[q*pitch:][:len(needed)]); !slices.Contains(homes, home) {
			homes = append(homes, home)
			p.visit(panel, lists, home, home+1)
		}
	}
	clear(needed)
	for q := range lists {
		reach := math.Sqrt(max(0, panel.mostSquare(q, lists[q].limit))) * (1 + wideError)
		squares := panel.leastSquare(q, 0)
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
