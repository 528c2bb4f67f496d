package conformance

import (
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// storedCase is rows and queries of whole numbers, so that distances are exact and ties are common.
type storedCase struct {
	name              string
	features, queries int
	counts            []int // of each class's rows
	levels            int
	origin            float32
	rate              float32
	k                 int
}

func storedCases() (cases []Case) {
	for _, c := range []storedCase{
		{name: "two rows", features: 1, queries: 1, counts: []int{2}, levels: 9, rate: 0.1, k: 1},
		{name: "ties", features: 3, queries: 513, counts: []int{1, 63, 2049, 257, 1}, levels: 5, rate: 0.7, k: 5},
		{name: "far apart", features: 16, queries: 40, counts: []int{70, 70, 3}, levels: 900, origin: 1e7, rate: 1e20, k: 143},
		{name: "widest in registers", features: 64, queries: 33, counts: []int{30, 35}, levels: 2, rate: 0.3, k: 17},
		{name: "wide", features: 65, queries: 257, counts: []int{17, 300}, levels: 2, rate: 0.3, k: 3},
		{name: "most features", features: 1<<20 - 5, queries: 2, counts: []int{2, 1}, levels: 2, rate: 1e-3, k: 2},
		{name: "long", features: 2, queries: 3, counts: []int{70_000, 30_000}, levels: 300, rate: 1e-4, k: 5},
		{name: "most classes", features: 2, queries: 130, counts: slices.Repeat([]int{1}, kernel.MaxClasses), levels: 99, rate: 0.01, k: 1},
	} {
		cases = append(cases, Case{"parzen/" + c.name, c.checkParzen}, Case{"knn/" + c.name, c.checkKNN})
	}
	return cases
}

func (c storedCase) draw(t trial) (rows, queries []float32) {
	total, like := 0, somCase{features: c.features, levels: c.levels, origin: c.origin}
	for _, count := range c.counts {
		total += count
	}
	return like.draw(t, total, false), like.draw(t, c.queries, false)
}

// checkParzen asks with queries of its own, and then with every second row left out in turn.
func (c storedCase) checkParzen(t trial) error {
	rows, queries := c.draw(t)
	var own []float32
	for pair := range slices.Chunk(rows[:min(len(rows), 2*len(queries))], 2*kernel.Stride(c.features)) {
		own = append(own, pair[:kernel.Stride(c.features)]...)
	}
	got, want, err := onBoth(t, func(backend kernel.Backend) (outcome []float32, err error) {
		p, err := backend.NewParzen(c.features, rows, c.counts)
		if err != nil {
			return nil, err
		}
		defer p.Close()
		for i, x := range [][]float32{queries, own} {
			count := len(x) / kernel.Stride(c.features)
			shares, densities := poisoned(count*len(c.counts), float32(-7)), poisoned(count, kernel.Density{Nearest: -7})
			err = errors.Join(err, p.Estimate(t.ctx, x, kernel.GaussianKernel{Rate: c.rate, LeaveOut: 2 * i}, shares[:len(shares)-1], densities[:count]))
			outcome = append(outcome, shares...)
			for _, d := range densities {
				outcome = append(outcome, d.Nearest, d.Relative)
			}
		}
		return outcome, err
	})
	return errors.Join(err, allNear("shares and densities", got, want, 5e-5))
}

func (c storedCase) checkKNN(t trial) error {
	rows, queries := c.draw(t)
	got, want, err := onBoth(t, func(backend kernel.Backend) ([]kernel.Neighbor, error) {
		n, err := backend.NewKNN(c.features, rows)
		if err != nil {
			return nil, err
		}
		defer n.Close()
		found := poisoned(c.queries*c.k, kernel.Neighbor{Row: -7})
		return found, n.Nearest(t.ctx, queries, c.k, found[:c.queries*c.k])
	})
	return errors.Join(err, same("the neighbours", got, want))
}
