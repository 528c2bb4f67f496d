package cpu

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// bands is the part of a history that lets a query pass over most of the centres. Among wide rows a margin seldom lasts, since several
// centres are about as near as the winner, but most are much further. So the centres are divided into bands of near ones, and each
// query keeps a floor under its distance to each band, as in Yinyang k-means (Ding et al., 2015).
type bands struct {
	count, size int
	steps       int      // that the centres have taken
	order       rowOrder // of the centres, band by band; nil until their first step has been taken
	places      []int32  // each centre's in that order
	// A band's drift is the sum, over the steps so far, of the furthest that any of its centres moved. A floor is kept with the drift
	// of its time added, so that none has to be lowered at each step.
	drifts []float64
	floors []float32 // for each query and band
}

// newBands returns nil if there would be too few to repay their upkeep. The floors take at most a sixteenth of what the queries do.
func newBands(queries int, centres kernel.Rows, bytes int64) *bands {
	const leastCount, mostCount, leastValues = 4, 64, 1 << 17
	most := min(centres.Features/16, int(min(mostCount, bytes/4/int64(queries))))
	if most < leastCount || len(centres.Values) < leastValues {
		return nil
	}
	size := ceilDiv(centres.Len(), most*simd.ScoreLanes) * simd.ScoreLanes
	count := ceilDiv(centres.Len(), size)
	if count < leastCount {
		return nil
	}
	return &bands{count: count, size: size, drifts: make([]float64, count), floors: large.Make[float32](queries * count)}
}

// follow takes the centres after a step, and how far each moved. The bands are formed after the first step, whose moves are so
// long that no floor would outlast it.
func (b *bands) follow(ctx context.Context, centres kernel.Rows, moves []float64) (err error) {
	b.steps++
	if b.order == nil {
		b.order, b.places, err = chainOfNeighbors(ctx, centres)
		return err
	}
	for band := range b.drifts {
		most := 0.0
		for _, centre := range b.order[band*b.size : min(len(b.order), (band+1)*b.size)] {
			most = max(most, moves[centre])
		}
		b.drifts[band] = (b.drifts[band] + most) * (1 + wideError)
	}
	return nil
}

// floorsOf takes a query's number among all.
func (b *bands) floorsOf(query int) []float32 { return b.floors[query*b.count:][:b.count] }

// within has a bit for each band that may have a centre within some reach of a query.
func (b *bands) within(query int, reach float64) (set uint64) {
	for band, floor := range b.floorsOf(query) {
		if float64(floor)-b.drifts[band] <= reach {
			set |= 1 << band
		}
	}
	return set
}

// chainOfNeighbors orders rows by going on from each to its nearest that has no place yet. Where all the nearest have one, it begins
// again at the first row without.
func chainOfNeighbors(ctx context.Context, rows kernel.Rows) (order rowOrder, places []int32, _ error) {
	const k = 16
	found := make([]kernel.Neighbor, rows.Len()*k)
	if err := (&search{index: &index{rows: rows}}).findNeighbors(ctx, rows.Values, k, found); err != nil {
		return nil, nil, err
	}
	places = slices.Repeat([]int32{-1}, rows.Len())
	for first := range places {
		for row := int32(first); places[row] < 0; {
			places[row], order = int32(len(order)), append(order, row)
			nearest := found[int(row)*k:][:k]
			if i := slices.IndexFunc(nearest, func(n kernel.Neighbor) bool { return places[n.Row] < 0 }); i >= 0 {
				row = nearest[i].Row
			}
		}
	}
	return order, places, nil
}

// byBands first sorts the queries by their last winners, because a panel of queries visits every band that any of them needs.
func (s *search) byBands(ctx context.Context, a *arrangement) error {
	b := s.history.bands
	if b == nil || b.order == nil || !s.suitsProduct() {
		return nil
	}
	if a.banded.get(nil, func() *product { return s.tryBands(ctx, a) }).panels == nil {
		return nil
	}
	s.sortPending(func(q int32) int32 { return b.places[s.winners[q]] })
	return s.inGroups(ctx, a, &s.kept.bands, productGroup, simd.ScoreQueries, func(s *search, a *arrangement) firstPass {
		return (&bandPass{bands: s.history.bands, productPass: s.newProductPass(a.banded.Load()), search: s}).run
	})
}

// tryBands goes by the share of the bands that a few queries need. If that is large it returns an empty product, except in every eighth
// step, which renews the floors. If it is small, the time that bytes would save is less than their longer shortlists would take.
func (s *search) tryBands(ctx context.Context, a *arrangement) *product {
	const renewEvery, largeShare, smallShare = 8, 0.4, 0.15
	b, tried, needed := s.history.bands, s.sampleOfPending(64), 0
	for _, q := range tried {
		reach := math.Sqrt(wideSquaredDistance(s.queries.Row(int(q)), s.rows.Row(int(s.winners[q]))))
		needed += bits.OnesCount64(b.within(s.history.first+int(q), reach))
	}
	share := float64(needed) / float64(len(tried)*b.count)
	if share > largeShare && b.steps%renewEvery != 1 {
		return new(product)
	}
	if share > smallShare {
		if bytes := s.byteProduct(ctx, a); bytes != nil {
			return newProduct(s.rows, b.order, bytes.quantizer)
		}
	}
	return newProduct(s.rows, b.order, s.quantizer(int16s))
}

type bandPass struct {
	_ parallel.Pad
	*bands
	*productPass
	search *search
	// needed has a bit for each band that a panel has yet to visit, and skipped each query's least floor among the bands that it does not.
	needed  [productGroup / simd.ScoreQueries]uint64
	skipped [productGroup]float64
	_       parallel.Pad
}

func (p *bandPass) run(ctx context.Context, group []int32, lists []shortlist) {
	panels := p.fillPanels(group, lists)
	for i := range panels {
		first := i * simd.ScoreQueries
		p.needed[i] = p.choose(&panels[i], group[first:], listsOfPanel(lists, i), p.skipped[first:])
	}
	for band := 0; band < p.count && ctx.Err() == nil; band++ {
		for i := range panels {
			if p.needed[i]>>band&1 != 0 {
				p.visit(&panels[i], group[i*simd.ScoreQueries:], listsOfPanel(lists, i), band)
			}
		}
	}
	for i := range lists {
		l, q := &lists[i], &panels[i/simd.ScoreQueries].queries[i%simd.ScoreQueries]
		l.margin = marginOf(q.mostSquare(l.limit), min(q.leastSquare(l.next), p.skipped[i]*p.skipped[i]))
	}
}

// choose visits the band of each query's last winner, which gives the query a limit. It returns the other bands whose floors are within
// any query's limit.
func (p *bandPass) choose(panel *queryPanel, queries []int32, lists []shortlist, skipped []float64) (needed uint64) {
	for q := range lists {
		lists[q].likely = int(p.places[lists[q].likely])
	}
	first, visited := p.search.history.first, uint64(0)
	for q := range lists {
		if home := lists[q].likely / p.size; visited>>home&1 == 0 {
			visited |= 1 << home
			p.visit(panel, queries, lists, home)
		}
	}
	for q := range lists {
		reach := math.Sqrt(max(0, panel.queries[q].mostSquare(lists[q].limit))) * (1 + wideError)
		needed |= p.within(first+int(queries[q]), reach)
	}
	for q := range lists {
		least := math.Inf(1)
		for band, floor := range p.floorsOf(first + int(queries[q])) {
			if lowered := float64(floor) - p.drifts[band]; (needed|visited)>>band&1 == 0 && lowered < least {
				least = lowered
			}
		}
		skipped[q] = least
	}
	return needed &^ visited
}

// visit offers a band to a panel's shortlists, and renews their floors.
func (p *bandPass) visit(panel *queryPanel, queries []int32, lists []shortlist, band int) {
	var least [simd.ScoreQueries]float32
	for q := range least {
		least[q] = noLimit
	}
	for first, end := band*p.size, min(len(p.order), (band+1)*p.size); first < end; first += p.runRows {
		runEnd := min(end, first+p.runRows)
		p.multiply(panel, lists, first, runEnd)
		for q := range lists {
			least[q] = min(least[q], simd.Least(p.scoresOf(q, runEnd-first)))
		}
		p.offer(panel, lists, first, runEnd)
	}
	for q := range lists {
		floor := math.Sqrt(max(0, panel.queries[q].leastSquare(least[q])))
		p.floorsOf(p.search.history.first + int(queries[q]))[band] = float32((floor + p.drifts[band]) * roundDown)
	}
}
