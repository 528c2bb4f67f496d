package conformance

import (
	"cmp"
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

type parzenCase struct {
	name              string
	features, queries int
	counts            []int // of each class's rows
	values            valueSource
	rate              float32
}

// Whole numbers keep the float32 distances exact.
var parzenCases = []parzenCase{
	{"two rows", 1, 1, []int{2}, rowNumbers, 0.1},
	{"ties", 3, 513, []int{1, 63, 2049, 257, 1}, wholeNumbers(5, 0), 0.7},
	{"far apart", 16, 40, []int{70, 70, 3}, wholeNumbers(900, 1e7), 1e20},
	{"far queries", 4, 70, []int{50, 300, 50}, farQueries(wholeNumbers(7, 0), 1e8), 0.3},
	{"far queries, wide", 70, 9, []int{40, 90}, farQueries(wholeNumbers(3, 0), -1e15), 0.02},
	{"widest in registers", 64, 33, []int{30, 35}, wholeNumbers(2, 0), 0.3},
	{"wide", 65, 257, []int{17, 300}, wholeNumbers(2, 0), 0.3},
	{"most features", 1<<20 - 5, 2, []int{2, 1}, wholeNumbers(2, 0), 1e-3},
	{"long", 2, 3, []int{70_000, 30_000}, wholeNumbers(300, 0), 1e-4},
	{"most classes", 2, 130, slices.Repeat([]int{1}, kernel.MaxClasses), wholeNumbers(99, 0), 0.01},
}

func parzenRegressionCases() (cases []Case) {
	targets := map[string]int{"two rows": 1, "ties": 5, "far apart": 1, "far queries": 4, "far queries, wide": 2, "wide": 9, "long": 1}
	for _, c := range parzenCases {
		if count := targets[c.name]; count > 0 {
			cases = append(cases, Case{"parzen/targets/" + c.name, func(t trial) error { return c.check(t, count) }})
		}
	}
	return cases
}

// check asks with queries of its own, and then with some rows, each left out with its copies.
// With targets, the rows have those in place of classes.
func (c parzenCase) check(t trial, targets int) error {
	total := 0
	for _, count := range c.counts {
		total += count
	}
	rows, queries := c.values.draw(t, total, c.queries, c.features)
	own, results := rows.Padded(), cmp.Or(targets, len(c.counts))
	var columns [][]float32
	for range targets {
		columns = append(columns, t.uniform(total, 2))
	}
	open := func(backend kernel.Backend) (kernel.Parzen, error) {
		if targets > 0 {
			return backend.NewParzenRegression(rows, columns)
		}
		return backend.NewParzen(rows, c.counts)
	}
	got, want, err := withKernel(t, open, func(p kernel.Parzen) (outcome []float32, err error) {
		for i, x := range [][]float32{queries, own[:min(len(own), len(queries))]} {
			count := len(x) / kernel.Stride(c.features)
			shares, densities := poisoned(count*results, float32(-7)), poisoned(count, kernel.Density{Nearest: -7})
			err = errors.Join(err, p.Estimate(t.ctx, kernel.OnHost(x), kernel.GaussianKernel{Rate: c.rate, LeaveOut: i == 1}, shares[:len(shares)-1], densities[:count]))
			outcome = append(outcome, shares...)
			for _, d := range densities {
				outcome = append(outcome, d.Nearest, d.Relative)
			}
		}
		return outcome, err
	})
	return errors.Join(err, allNear("shares and densities", got, want, 5e-5))
}
