package cpu

import (
	"context"
	"errors"
	"sync"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// online is the scratch space for presenting one pattern after another.
type online struct {
	*som
	sums, shares []float32 // for each unit
	touched      []int     // the tiles that have a share
	marked       []bool
	across, down []float64
	profiles     [2][]float32 // h along the window's columns, in an even and an odd row
}

func (s *som) Online(ctx context.Context, patterns []float32, steps []kernel.SOMStep) error {
	defer kernel.Computing(ctx)()
	units := s.weights.padded()
	o := &online{som: s, sums: make([]float32, units), shares: make([]float32, units), marked: make([]bool, units/tileRows)}
	prepared, zero := s.prepare(patterns)
	for t, step := range steps {
		winner, err := o.winner(ctx, s.row(prepared, t)[:s.Features], zero[t])
		if err == nil {
			o.share(winner, step)
		}
		if err := errors.Join(err, o.pull(ctx, s.row(patterns, t)[:s.Features])); err != nil {
			return err
		}
	}
	return nil
}

// tileCost keeps a step on one core unless it is long enough to repay waking the others.
func (o *online) tileCost() int { return o.Features * tileRows / 4 }

func (o *online) winner(ctx context.Context, x []float32, zero bool) (int, error) {
	var mu sync.Mutex
	best := noCandidate
	err := parallel.For(ctx, len(o.marked), o.tileCost(), func(from, to int) {
		found, first := [1]candidate{noCandidate}, from*tileRows
		o.measure.ofOne(o.sums[first:to*tileRows], x, o.compared.from(first))
		o.enter(found[:], first, o.sums[first:min(o.Units(), to*tileRows)], zero)
		mu.Lock()
		defer mu.Unlock()
		if found[0].before(best) {
			best = found[0]
		}
	})
	return int(best.unit), err
}

// share sets rate·h for the units around the winner.
func (o *online) share(winner int, step kernel.SOMStep) {
	n := o.Neighborhood(step.Radius, kernel.OnlineCutoff)
	o.across, o.down = factors(o.across, n.HalfReach, n.HalfDecay), factors(o.down, n.RowReach, n.RowDecay)
	winnerX, winnerY := winner%o.Width, winner/o.Width
	left, columns := o.Window(winnerX, n.ColumnReach(), o.Width)
	top, rows := o.Window(winnerY, n.RowReach, o.Height)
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

// pull moves the units by their shares, and clears those.
func (o *online) pull(ctx context.Context, x []float32) error {
	touched := o.touched
	o.touched = o.touched[:0]
	return parallel.For(ctx, len(touched), o.tileCost(), func(from, to int) {
		for _, tile := range touched[from:to] {
			shares := o.shares[tile*tileRows:][:tileRows]
			simd.Pull(o.weights.from(tile*tileRows), x, shares)
			o.changed(tile, tile+1)
			clear(shares)
			o.marked[tile] = false
		}
	})
}
