package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
)

// nearestCase is a search that must find exactly the reference's rows.
type nearestCase struct {
	name                       string
	rows, features, queries, k int
	values                     valueSource
}

var nearestShapes = []nearestCase{
	{"two rows", 2, 1, 1, 1, wholeNumbers(9, 0)},
	{"ties", 2371, 3, 513, 5, wholeNumbers(5, 0)},
	{"every row", 143, 16, 40, 143, wholeNumbers(900, 1e7)},
	{"widest in registers", 65, 64, 33, 17, wholeNumbers(2, 0)},
	{"wide", 317, 65, 257, 3, wholeNumbers(2, 0)},
	{"most features", 3, 1<<20 - 5, 2, 2, wholeNumbers(2, 0)},
	{"long", 100_000, 2, 19, 5, wholeNumbers(300, 0)},
	{"long and wide", 4099, 131, 199, 10, normal},
	{"many narrow queries", 1500, 2, 2100, 4, farQueries(standardisedFinely, 1e8)},
	{"many neighbours", 9001, 9, 19, 777, normal},
	{"all of many rows", 5003, 2, 3, 5003, wholeNumbers(40, 0)},
}

// The worst cases of a first pass in low precision. Each also runs as a map, in both exact metrics.
var nearestWorstCases = []nearestCase{
	{"duplicates", 1500, 24, 40, 7, repeated(3)},
	{"tight clusters far apart", 1500, 33, 40, 4, tightClusters},
	{"far queries", 700, 4, 530, 5, farQueries(normal, 1e8)},
	{"furthest queries", 600, 20, 30, 3, farQueries(wholeNumbers(3, 0), -1e15)},
	{"tiny", 400, 17, 30, 5, times(normal, 1e-24)},
	{"denormal", 300, 3, 30, 2, times(normal, 1e-42)},
	{"huge", 400, 40, 30, 5, times(normal, 1e14)},
	{"any size", 500, 9, 40, 6, anySize},
	{"standardised whole numbers", 2000, 6, 520, 5, standardised},
	{"equidistant", 400, 400, 20, 3, oneHot},
	{"rounded one way", 320, 40, 70, 3, roundedOneWay},
}

// Maps test Manhattan distance for two neighbours. These have a larger k, in each way of ranking.
var manhattanCases = []nearestCase{
	{"ties", 2371, 3, 513, 5, wholeNumbers(5, 0)},
	{"every row", 143, 16, 40, 143, wholeNumbers(900, 1e7)},
	{"wide", 317, 65, 70, 17, normal},
	{"many narrow queries", 1500, 2, 2100, 4, standardisedFinely},
	{"many neighbours", 3001, 9, 19, 333, normal},
	{"any size", 500, 9, 40, 30, anySize},
}

// These maps are wide and in order, so that a search can rule out whole patches. Their last patches are ragged.
var wideMapCases = []nearestCase{
	{"wide sheet", 1060, 65, 270, 2, sheet},
	{"wide, rough sheet", 1060, 67, 270, 2, farQueries(roughSheet, 30)},
	{"tiny wide sheet", 1060, 65, 270, 2, times(roughSheet, 1e-17)},
}

func searchCases() (cases []Case) {
	for _, c := range parzenCases {
		cases = append(cases, Case{"parzen/" + c.name, func(t trial) error { return c.check(t, 0) }})
	}
	for _, c := range slices.Concat(nearestShapes, nearestWorstCases) {
		cases = append(cases, Case{"nearest/" + c.name, c.check})
	}
	for _, c := range manhattanCases {
		cases = append(cases, Case{"nearest/manhattan/" + c.name, func(t trial) error { return c.checkBy(t, kernel.Manhattan, 1) }})
	}
	for _, c := range wideMapCases {
		cases = append(cases, Case{"som/search/" + c.name, c.asMap(kernel.Euclidean)})
	}
	for _, c := range nearestWorstCases {
		cases = append(cases, Case{"som/search/" + c.name, c.asMap(kernel.Euclidean)}, Case{"som/search/" + c.name + ", manhattan", c.asMap(kernel.Manhattan)})
	}
	return cases
}

// sameDistance is relative at any size, down to where a device may flush a result to zero.
func sameDistance(got, want float32) bool {
	return math.Abs(float64(got)-float64(want)) <= 1e-5*float64(want)+0x1p-125
}

func (c nearestCase) check(t trial) error { return c.checkBy(t, kernel.Euclidean, 1) }

// checkBy first asks for the nearest row of a number of warm-up queries, so that what a back end keeps between calls must serve another k.
func (c nearestCase) checkBy(t trial, metric kernel.Metric, warmUp int) error {
	rows, queries := c.values.draw(t, c.rows, c.queries, c.features)
	open := func(b kernel.Backend) (kernel.Index, error) { return b.NewIndex(rows, metric) }
	got, want, err := withKernel(t, open, func(index kernel.Index) ([]kernel.Neighbor, error) {
		found := poisoned(c.queries*c.k+warmUp, kernel.Neighbor{Row: -7})
		err := index.Nearest(t.ctx, kernel.OnHost(queries[:warmUp*kernel.Stride(c.features)]), 1, found[c.queries*c.k:][:warmUp])
		return found, errors.Join(err, index.Nearest(t.ctx, kernel.OnHost(queries), c.k, found[:c.queries*c.k]))
	})
	if err != nil {
		return err
	}
	for i := range c.queries * c.k {
		if i%c.k > 0 && got[i].Distance < got[i-1].Distance {
			return fmt.Errorf("query %d: the distance falls from %v to %v", i/c.k, got[i-1].Distance, got[i].Distance)
		}
	}
	return alike("the neighbours", got, want, func(a, b kernel.Neighbor) bool { return a.Row == b.Row && sameDistance(a.Distance, b.Distance) })
}

func (c nearestCase) asMap(metric kernel.Metric) func(trial) error {
	return func(t trial) error {
		rows, queries := c.values.draw(t, c.rows, c.queries, c.features)
		config := kernel.SOMConfig{Lattice: lattice.Lattice{Width: mapWidth, Height: c.rows / mapWidth}, Features: c.features, Metric: metric}
		open := func(b kernel.Backend) (kernel.SOM, error) { return b.NewSOM(config, rows.Padded()) }
		got, want, err := withKernel(t, open, func(s kernel.SOM) ([]kernel.Nearest, error) {
			found := make([]kernel.Nearest, c.queries)
			return found, s.Search(t.ctx, kernel.OnHost(queries), false, found)
		})
		return errors.Join(err, alike("nearest units", got, want, func(a, b kernel.Nearest) bool {
			return a.Unit == b.Unit && a.RunnerUp == b.RunnerUp && sameDistance(a.Distance, b.Distance)
		}))
	}
}
