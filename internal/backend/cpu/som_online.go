package cpu

import (
	"context"
	"sync"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/parallel"
)

func (s *som) Online(ctx context.Context, patterns []float32, steps []kernel.SOMStep) error {
	spare := make([]float32, s.stride)
	var across, down []float64
	for t, step := range steps {
		x := s.row(patterns, t)
		winner, err := s.winner(ctx, s.prepare(spare, x))
		if err != nil {
			return err
		}
		n := s.Neighborhood(step.Radius, kernel.OnlineCutoff)
		across, down = factors(across, n.HalfReach, n.HalfDecay), factors(down, n.RowReach, n.RowDecay)
		winnerX, winnerY := winner%s.Width, winner/s.Width
		left, columns := s.Window(winnerX, n.ColumnReach(), s.Width)
		top, rows := s.Window(winnerY, n.RowReach, s.Height)
		if err := parallel.For(ctx, rows, columns*s.stride, func(from, to int) {
			for i := from; i < to; i++ {
				y := (top + i) % s.Height
				rowsApart := s.RowsApart(y, winnerY)
				for j := 0; j < columns && rowsApart < len(down); j++ {
					column := (left + j) % s.Width
					if halves := s.HalvesApart(s.HalfSteps(column, y), s.HalfSteps(winnerX, winnerY)); halves < len(across) {
						s.pull(y*s.Width+column, x, float32(step.Rate*across[halves]*down[rowsApart]))
					}
				}
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// winner spreads the search for one prepared pattern over the cores.
func (s *som) winner(ctx context.Context, x []float32) (int, error) {
	var mu sync.Mutex
	best := nobody
	err := parallel.For(ctx, s.Units(), s.stride/4, func(from, to int) {
		found, _ := s.bestTwo(x, from, to)
		mu.Lock()
		defer mu.Unlock()
		if found.sum < best.sum || found.sum == best.sum && found.unit < best.unit {
			best = found
		}
	})
	return int(best.unit), err
}

func (s *som) pull(unit int, x []float32, share float32) {
	w := s.weights[unit*s.stride:][:len(x)]
	for i, v := range x {
		w[i] += share * (v - w[i])
	}
	s.changed(unit)
}
