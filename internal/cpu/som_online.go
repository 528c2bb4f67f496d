package cpu

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// online holds a map in tiles, and the scratch space for presenting one pattern after another.
type online struct {
	kernel.SOMConfig
	weights tiles
	gaps    bool
	// compared is what patterns are compared with: the weights or, for cosine, their directions.
	compared tiles
	zero     []bool // the units that have no direction; nil but for cosine

	sums, shares []float32 // for each unit
	touched      []int     // the tiles in which some unit's share is not 0
	marked       []bool
	moved        []bool // the tiles that differ from the map's rows
	across, down []float64
	profiles     [2][]float32 // h along the columns near the winner, for an even row and for an odd one
}

func newOnline(config kernel.SOMConfig, weights kernel.Rows) *online {
	o := &online{SOMConfig: config, weights: newTiles(weights, nil)}
	units := o.weights.padded()
	o.compared, o.sums, o.shares, o.marked = o.weights, make([]float32, units), make([]float32, units), make([]bool, units/tileRows)
	o.moved = make([]bool, len(o.marked))
	if config.Metric == kernel.Cosine {
		o.compared.values, o.zero = make([]float32, len(o.weights.values)), make([]bool, units)
		for tile := range o.marked {
			o.findDirections(tile)
		}
	}
	return o
}

func (o *online) findDirections(tile int) {
	var gains [tileRows]float64
	w, directions := o.weights.from(tile * tileRows)[:tileRows*o.Features], o.compared.from(tile*tileRows)
	for i, v := range w {
		gains[i%tileRows] += float64(v) * float64(v)
	}
	for lane, squares := range gains {
		gains[lane], o.zero[tile*tileRows+lane] = inverseLength(squares), squares == 0
	}
	for i, v := range w {
		directions[i] = float32(float64(v) * gains[i%tileRows])
	}
}

func (s *som) Online(ctx context.Context, patterns kernel.Input[float32], steps []kernel.SOMStep) error {
	defer s.clock.Computing()()
	if s.online == nil {
		s.online = newOnline(s.SOMConfig, s.rows)
	}
	s.index = nil
	o, rows := s.online, s.asRows(patterns.Values)
	compared := s.compared(rows)
	o.gaps = s.gaps
	for t, step := range steps {
		winner, err := o.winner(ctx, compared.Row(t)[:s.Features], s.noDirection(compared, t))
		if err == nil {
			o.share(winner, step)
		}
		if err := errors.Join(err, o.pull(ctx, rows.Row(t))); err != nil {
			return err
		}
	}
	return nil
}

// tileCost keeps a step on one core unless it is long enough to repay waking the others.
func (o *online) tileCost() int { return o.Features * tileRows / 4 }

func (o *online) winner(ctx context.Context, x []float32, zero bool) (int, error) {
	const rightAngle = 2 // |x̂ − ŵ|², and what a zero vector counts as
	var mu sync.Mutex
	best, winner := infinity, 0
	err := parallel.For(ctx, len(o.marked), o.tileCost(), func(from, to int) {
		first := from * tileRows
		metricOf(o.Metric, o.gaps).ofOne(o.sums[first:to*tileRows], x, o.compared.from(first))
		sums := o.sums[first:min(o.Units(), to*tileRows)]
		for i := 0; o.zero != nil && i < len(sums); i++ {
			if zero || o.zero[first+i] {
				sums[i] = rightAngle
			}
		}
		least := simd.Least(sums)
		unit := first + simd.FirstBelow(sums, math.Nextafter32(least, infinity))
		mu.Lock()
		defer mu.Unlock()
		if least < best || least == best && unit < winner {
			best, winner = least, unit
		}
	})
	return winner, err
}

// share sets the shares of the units around the winner. A unit's share, rate·h, is the fraction of the way to the pattern that it
// moves.
func (o *online) share(winner int, step kernel.SOMStep) {
	n := o.Neighborhood(step.Radius, kernel.OnlineCutoff)
	o.across, o.down = factors(o.across, n.HalfReach, n.HalfDecay), factors(o.down, n.RowReach, n.RowDecay)
	winnerX, winnerY := winner%o.Width, winner/o.Width
	left, columns := o.Around(winnerX, n.ColumnReach(), o.Width)
	top, rows := o.Around(winnerY, n.RowReach, o.Height)
	for parity := range o.profiles {
		o.profiles[parity] = o.profiles[parity][:0]
		for j := range columns {
			h := float32(0)
			if halves := o.HalvesApart(o.HalfSteps((left+j)%o.Width, parity), o.HalfSteps(winnerX, winnerY)); halves < len(o.across) {
				h = float32(o.across[halves])
			}
			o.profiles[parity] = append(o.profiles[parity], h)
		}
	}
	for i := range rows {
		y := (top + i) % o.Height
		if apart := o.RowsApart(y, winnerY); apart < len(o.down) {
			profile, beforeEdge, gain := o.profiles[y%2], min(columns, o.Width-left%o.Width), float32(step.Rate*o.down[apart])
			o.setShares(y*o.Width+left%o.Width, profile[:beforeEdge], gain)
			o.setShares(y*o.Width, profile[beforeEdge:], gain)
		}
	}
}

func (o *online) setShares(first int, profile []float32, gain float32) {
	if len(profile) == 0 {
		return
	}
	simd.Affine(o.shares[first:][:copy(o.shares[first:], profile)], gain, 0)
	for tile := first / tileRows; tile*tileRows < first+len(profile); tile++ {
		if !o.marked[tile] {
			o.marked[tile], o.touched = true, append(o.touched, tile)
		}
	}
}

// pull moves each unit towards x by its share, and clears the shares.
func (o *online) pull(ctx context.Context, x []float32) error {
	touched := o.touched
	o.touched = o.touched[:0]
	return parallel.For(ctx, len(touched), o.tileCost(), func(from, to int) {
		for _, tile := range touched[from:to] {
			shares := o.shares[tile*tileRows:][:tileRows]
			if o.gaps {
				pullPresent(o.weights.from(tile*tileRows), x, shares)
			} else {
				simd.Pull(o.weights.from(tile*tileRows), x, shares)
			}
			if o.zero != nil {
				o.findDirections(tile)
			}
			clear(shares)
			o.marked[tile], o.moved[tile] = false, true
		}
	})
}

// pullPresent moves only the features that x has, one run between gaps at a time.
func pullPresent(tile, x, shares []float32) {
	for first, end := 0, 0; first < len(x); first = end + 1 {
		end = first
		for end < len(x) && x[end] != kernel.Gap {
			end++
		}
		if end > first {
			simd.Pull(tile[first*tileRows:], x[first:end], shares)
		}
	}
}
