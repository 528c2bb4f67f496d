package cpu

import "context"

// byTiles is a first pass that sums every row's distance directly, from the differences.
func (s *search) byTiles(ctx context.Context, a *arrangement) error {
	if a.tiles.Load() == nil && a.int16s.Load() != nil && len(s.pending) < leastQueries {
		return nil
	}
	a.tiles.get(nil, func() *tiles { return new(newTiles(s.rows, a.order)) })
	return s.inGroups(ctx, a, &s.kept.tiles, 32, 4, (*search).newTilePass)
}

func (s *search) newTilePass(a *arrangement) firstPass {
	t := a.tiles.Load()
	distances, bounds := t.newDistances(), newRounding(s.rows.Features)
	var gathered []float32
	return func(ctx context.Context, group []int32, lists []shortlist) {
		gathered = gathered[:0]
		for i, q := range group {
			lists[i].order = a.order
			gathered = append(gathered, s.queries.Values[int(q)*s.queries.Stride:][:s.queries.Stride]...)
		}
		t.scan(ctx, gathered, metricOf(s.metric, s.gaps), distances, func(q, first int, distances []float32) {
			lists[q].addRun(distances, first, &bounds)
		})
		for i := 0; s.history.margins != nil && i < len(lists); i++ {
			lists[i].margin = bounds.margin(lists[i].limit, lists[i].next)
		}
	}
}

// of makes a rounding the scoreBounds of a pass that sums distances directly.
func (r *rounding) of(_ int, distance float32) float32 { return r.above(distance) }
