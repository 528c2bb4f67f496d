package conformance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
)

// somCase is a map with random weights, and random patterns for it.
type somCase struct {
	name     string
	lattice  lattice.Lattice
	features int
	metric   kernel.Metric
	box      bool
	rows     int
	radius   float64 // online training halves it as it goes

	levels int     // if set, values are whole numbers below it, so that sums are exact and ties are common
	origin float32 // added to every value
	twins  bool    // gives the units a zero and a repeat; training would part those by less than rounding
	copies bool    // makes every other unit and pattern one and the same vector, so that a search needs its exact ranking
	gaps   float32 // the share of the patterns' values that are missing
	smooth bool    // neighbours have like weights, as after training
}

func rect(width, height int) lattice.Lattice { return lattice.Lattice{Width: width, Height: height} }

func hex(width, height int) lattice.Lattice {
	return lattice.Lattice{Width: width, Height: height, Hexagonal: true}
}

func torus(l lattice.Lattice) lattice.Lattice {
	l.Toroidal = true
	return l
}

var somSearchCases = []somCase{
	{name: "one unit", lattice: rect(1, 1), features: 1, rows: 1},
	{name: "ties", lattice: rect(41, 25), features: 3, rows: 513, levels: 6},
	{name: "manhattan ties", lattice: rect(23, 15), features: 9, metric: kernel.Manhattan, rows: 255, levels: 3},
	{name: "organised", lattice: rect(43, 37), features: 3, rows: 700, levels: 30, smooth: true},
	{name: "organised, manhattan", lattice: rect(70, 35), features: 2, metric: kernel.Manhattan, rows: 577, levels: 30, smooth: true},
	{name: "cosine", lattice: rect(30, 20), features: 5, metric: kernel.Cosine, rows: 300},
	{name: "far from the origin", lattice: rect(9, 9), features: 4, rows: 200, levels: 20, origin: 1e7},
	{name: "widest in registers", lattice: rect(8, 8), features: 64, rows: 129, levels: 2},
	{name: "wide", lattice: rect(7, 5), features: 65, rows: 257, levels: 2},
	{name: "wide cosine", lattice: rect(3, 3), features: 130, metric: kernel.Cosine, rows: 30},
	{name: "wide and long", lattice: rect(41, 37), features: 784, metric: kernel.Manhattan, rows: 3, levels: 9},
	{name: "most features", lattice: rect(3, 1), features: 1<<20 - 5, rows: 3, levels: 2},
	{name: "512x512", lattice: rect(512, 512), features: 4, rows: 20, levels: 200},
	{name: "gaps", lattice: rect(33, 20), features: 14, rows: 600, gaps: 0.3},
	{name: "gaps and ties, manhattan", lattice: rect(9, 9), features: 5, metric: kernel.Manhattan, rows: 70, levels: 3, gaps: 0.5},
	{name: "gaps and ties, wide", lattice: rect(7, 6), features: 70, rows: 5, levels: 2, gaps: 0.9},
	{name: "past a chunk", lattice: rect(2, 2), features: 3, rows: 1<<19 + 3, levels: 9},
}

// Each of these is trained in both modes.
var somTrainCases = []somCase{
	{name: "one unit", lattice: rect(1, 1), features: 1, rows: 300, radius: 1},
	{name: "rectangular", lattice: rect(13, 10), features: 5, rows: 200, radius: 2},
	{name: "ties", lattice: rect(41, 30), features: 5, box: true, rows: 1, radius: 1, levels: 3},
	{name: "organised", lattice: rect(33, 29), features: 2, box: true, rows: 520, radius: 0.5, levels: 20, smooth: true},
	{name: "no radius", lattice: hex(5, 4), features: 5, rows: 100},
	{name: "hexagonal", lattice: hex(6, 9), features: 5, rows: 200, radius: 1.5},
	{name: "hexagonal box", lattice: hex(9, 8), features: 5, box: true, rows: 40, radius: 3},
	{name: "torus box, manhattan", lattice: torus(rect(7, 6)), features: 9, metric: kernel.Manhattan, box: true, rows: 100, radius: 2},
	{name: "hexagonal torus, cosine", lattice: torus(hex(17, 16)), features: 5, metric: kernel.Cosine, rows: 150, radius: 1},
	{name: "gaps", lattice: hex(9, 8), features: 6, rows: 150, radius: 1.5, gaps: 0.3},
	{name: "gaps, wide box, manhattan", lattice: rect(6, 5), features: 67, metric: kernel.Manhattan, box: true, rows: 12, radius: 1, gaps: 0.6},
	{name: "few rows", lattice: rect(70, 40), features: 3, rows: 3, radius: 1.03},
	{name: "wide", lattice: hex(4, 3), features: 130, metric: kernel.Cosine, rows: 40, radius: 1},
	{name: "most features", lattice: rect(2, 1), features: 1<<20 - 5, rows: 3, radius: 1, levels: 2},
	{name: "512x512", lattice: rect(512, 512), features: 4, box: true, rows: 3, radius: 6, levels: 200},
}

func somCases() (cases []Case) {
	for _, c := range somSearchCases {
		c.twins = true
		cases = append(cases, Case{"som/search/" + c.name, c.with(c.checkSearch)})
	}
	for _, c := range somTrainCases {
		cases = append(cases, Case{"som/online/" + c.name, c.with(c.checkOnline)}, Case{"som/batch/" + c.name, c.with(c.checkBatch)})
		if c.rows > 3 {
			cases = append(cases, Case{"som/in parts/" + c.name, c.with(c.checkInParts)})
		}
	}
	mixed := somCase{lattice: rect(13, 10), features: 5, rows: 200, radius: 1}
	cases = append(cases, Case{"som/online and batch", mixed.with(mixed.checkMixed)})
	many := somCase{lattice: rect(2, 1), features: 3, rows: 1<<19 + 3000, radius: 0.5, levels: 9, origin: 1000}
	return append(cases, Case{"som/batch/past a chunk", many.with(many.checkBatch)}, Case{"som/in parts/past a chunk", many.with(many.checkInParts)})
}

// draw returns random rows. If they are special, the second is zero and the last repeats the third.
func (c somCase) draw(t trial, rows int, special bool) []float32 {
	special = special && rows > 3
	stride := kernel.Stride(c.features)
	values := make([]float32, rows*stride)
	for i := range values {
		switch {
		case i%stride >= c.features, i/stride == 1 && c.origin == 0 && special:
		case c.copies && i/stride%2 == 1:
			values[i] = 1 / float32(1+i%stride)
		case c.levels > 0:
			values[i] = c.origin + float32(t.random.IntN(c.levels))
		default:
			values[i] = c.origin + 2*t.random.Float32() - 1
		}
	}
	if special {
		copy(values[(rows-1)*stride:], values[2*stride:3*stride])
	}
	return values
}

// organise makes weights fall along the lattice's axes in steps, so that equal units lie on both sides of any cut.
func (c somCase) organise(weights []float32) {
	for unit := range c.lattice.Units() {
		place := [2]int{unit % c.lattice.Width, unit / c.lattice.Width}
		for j := range c.features {
			weights[unit*kernel.Stride(c.features)+j] = float32(c.levels - place[j%2]/3*2)
		}
	}
}

// makeGaps leaves each pattern at least one value.
func (c somCase) makeGaps(t trial, patterns []float32) {
	for row := 0; c.gaps > 0 && row < c.rows; row++ {
		for j := range c.features {
			if j != row%c.features && t.random.Float32() < c.gaps {
				patterns[row*kernel.Stride(c.features)+j] = kernel.Gap
			}
		}
	}
}

// somPair is the same map on the back end and on the reference.
type somPair struct {
	trial
	got, want kernel.SOM
	patterns  []float32
	stride    int
}

func (c somCase) with(check func(somPair) error) func(trial) error {
	return func(t trial) (err error) {
		config := kernel.SOMConfig{Lattice: c.lattice, Features: c.features, Metric: c.metric, Box: c.box}
		weights, p := c.draw(t, config.Units(), c.twins), somPair{trial: t, patterns: c.draw(t, c.rows, true), stride: config.Stride()}
		if c.smooth {
			c.organise(weights)
		}
		c.makeGaps(t, p.patterns)
		untouched := slices.Concat(weights, p.patterns)
		p.got, p.want, err = onBoth(t, func(b kernel.Backend) (kernel.SOM, error) { return b.NewSOM(config, weights) })
		if err != nil {
			return err
		}
		defer p.got.Close()
		p.got.SetGaps(c.gaps > 0)
		p.want.SetGaps(c.gaps > 0)
		return errors.Join(check(p), same("the caller's data", slices.Concat(weights, p.patterns), untouched))
	}
}

func (p somPair) search() (got, want []kernel.Nearest, err error) {
	rows := len(p.patterns) / p.stride
	poison := kernel.Nearest{Unit: -7, RunnerUp: -7, Distance: -7}
	got, want = poisoned(rows, poison), poisoned(rows, poison)
	return got, want, errors.Join(p.got.Search(p.ctx, kernel.OnHost(p.patterns), false, got[:rows]), p.want.Search(p.ctx, kernel.OnHost(p.patterns), false, want[:rows]))
}

func (c somCase) checkSearch(p somPair) error {
	got, want, err := p.search()
	for i := range got {
		if near(got[i].Distance, want[i].Distance, 1e-5) {
			got[i].Distance = want[i].Distance
		}
	}
	return errors.Join(err, same("nearest units", got, want))
}

func (c somCase) checkOnline(p somPair) error {
	steps := make([]kernel.SOMStep, c.rows)
	for t := range steps {
		left := 1 - float64(t)/float64(2*c.rows)
		steps[t] = kernel.SOMStep{Rate: 0.5 * left, Radius: c.radius * left}
	}
	last := c.rows - 1 // comes after a search, as a learner's rows do
	return p.checkTraining(2e-5, func(s kernel.SOM) (err error) {
		if last > 0 {
			err = s.Online(p.ctx, kernel.OnHost(p.patterns[:last*p.stride]), steps[:last])
		}
		return errors.Join(err, s.Search(p.ctx, kernel.OnHost(p.patterns[:p.stride]), false, make([]kernel.Nearest, 1)), s.Online(p.ctx, kernel.OnHost(p.patterns[last*p.stride:]), steps[last:]))
	})
}

// checkMixed puts an epoch between online steps. The last has no rate, since ties after an epoch could move other units.
func (c somCase) checkMixed(p somPair) error {
	return p.checkTraining(c.batchTolerance(), func(s kernel.SOM) error {
		step := func(rate float64) error {
			return s.Online(p.ctx, kernel.OnHost(p.patterns[:p.stride]), []kernel.SOMStep{{Rate: rate, Radius: c.radius}})
		}
		return errors.Join(step(0.5), s.Batch(p.ctx, kernel.OnHost(p.patterns), []float64{c.radius}, func() error { return nil }), step(0))
	})
}

// Far out, a weight is exp of hundreds, in float32.
func (c somCase) batchTolerance() float64 {
	if c.origin != 0 {
		return 3e-7
	}
	return 2e-4
}

// One epoch: after it, whole regions may tie but for rounding.
func (c somCase) checkBatch(p somPair) error {
	var hits [][]int
	if err := p.checkTraining(c.batchTolerance(), func(s kernel.SOM) error {
		return s.Batch(p.ctx, kernel.OnHost(p.patterns), []float64{c.radius}, func() error {
			counts, err := s.Hits()
			hits = append(hits, counts)
			return err
		})
	}); err != nil {
		return err
	}
	return same("hits", hits[0], hits[1])
}

// checkInParts compares the halves of an epoch with the reference's whole one.
func (c somCase) checkInParts(p somPair) error {
	cell := kernel.SOMConfig{Features: c.features}.Cell(c.gaps > 0)
	sums, hits := make([]float64, c.lattice.Units()*cell), make([]int, c.lattice.Units())
	var want []int
	if err := p.checkTraining(c.batchTolerance(), func(s kernel.SOM) error {
		if s == p.want {
			return s.Batch(p.ctx, kernel.OnHost(p.patterns), []float64{c.radius}, func() (err error) {
				want, err = s.Hits()
				return err
			})
		}
		return errors.Join(s.AddSums(p.ctx, p.patterns[:p.stride], sums), s.AddSums(p.ctx, p.patterns[p.stride:], sums), s.Update(p.ctx, sums, c.radius))
	}); err != nil {
		return err
	}
	for unit := range hits {
		hits[unit] = int(sums[unit*cell+c.features])
	}
	return same("hits", hits, want)
}

// checkTraining searches before and after, so that anything stale shows.
func (p somPair) checkTraining(tolerance float64, train func(kernel.SOM) error) error {
	if _, _, err := p.search(); err != nil {
		return err
	}
	if err := p.checkWeights(tolerance, train); err != nil {
		return err
	}
	found, expected, err := p.search()
	if err != nil {
		return err
	}
	for i := range expected {
		if !near(found[i].Distance, expected[i].Distance, 2e-3) {
			return fmt.Errorf("after training, row %d finds %+v, want %+v", i, found[i], expected[i])
		}
	}
	return nil
}

func (p somPair) checkWeights(tolerance float64, train func(kernel.SOM) error) error {
	if err := errors.Join(train(p.got), train(p.want)); err != nil {
		return err
	}
	got, gotErr := p.got.Weights()
	want, wantErr := p.want.Weights()
	if err := errors.Join(gotErr, wantErr); err != nil {
		return err
	}
	for i := range want {
		if !near(got[i], want[i], tolerance) {
			return fmt.Errorf("unit %d, feature %d is %v, want %v", i/p.stride, i%p.stride, got[i], want[i])
		}
	}
	return nil
}
