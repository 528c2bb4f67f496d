package cpu

import (
	"math"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// skippedShare bounds all the terms that a query skips in one class, as a share of those that it sums there. It is a quarter of the
// most by which float32 rounds. A class has its own bound, so a tiny probability keeps its digits. See docs/parzen.md.
const skippedShare = 0x1p-26

// lastExponent is the exponent, from the nearest row's, past which simd.Decay makes a term 0.
const lastExponent = 87

// forest has a tree for each class, or one for a regression. A query descends each, and skips the boxes that are too far away for
// their rows' terms to count.
type forest struct {
	trees   []*tree
	order   rowOrder    // of all the trees' rows, so a class has the same places as its rows have numbers
	columns [][]float32 // a regression's, in that order
	// reaches has, for each tree, the exponent past which all its rows together add less than skippedShare to a sum of 1.
	reaches []float64
}

func (p *parzen) newForest() *forest {
	f, ends, largest := &forest{order: rowOrder(nil).listed(p.rows)}, p.ends, float32(1)
	if ends == nil {
		ends = []int{p.rows.Len()}
	}
	for _, column := range p.columns {
		for _, v := range column {
			largest = max(largest, abs(v))
		}
	}
	start := 0
	for _, end := range ends {
		sortSpatially(p.rows, f.order[start:end])
		f.trees = append(f.trees, newTree(p.rows, f.order[start:end]))
		f.reaches, start = append(f.reaches, math.Log(float64(end-start)*float64(largest)/skippedShare)), end
	}
	for _, column := range p.columns {
		sorted := make([]float32, len(column))
		for place, row := range f.order {
			sorted[place] = column[row]
		}
		f.columns = append(f.columns, sorted)
	}
	return f
}

// forestChoice has the forest to use at one rate, or nil.
type forestChoice struct {
	rate   float32
	forest *forest
}

// forestFor returns nil if a scan is faster. The two round their sums differently, so the choice depends only on the rows and the rate,
// and not on the queries or the processor.
func (p *parzen) forestFor(rate float32) *forest {
	const mostFeatures, leastRows, leastClassRows = 12, 64 * tileRows, 8 * tileRows
	if p.rows.Features > mostFeatures || p.rows.Len() < max(leastRows, len(p.ends)*leastClassRows) {
		return nil
	}
	return p.choice.get(func(c *forestChoice) bool { return c.rate == rate }, func() *forestChoice { return &forestChoice{rate, p.tryForest(rate)} }).forest
}

// tryForest takes a few of the rows as queries.
func (p *parzen) tryForest(rate float32) *forest {
	const tries, scannedTilesPerVisit = 16, 4
	f, e := p.forest.get(nil, p.newForest), p.newEstimate()
	e.begin(kernel.GaussianKernel{Rate: rate}, f, tries)
	for q := range tries {
		e.sumForest(q, p.rows.Row(parallel.Cut(p.rows.Len(), q, tries)))
		if e.walk.visits*scannedTilesPerVisit > tries*(p.rows.Len()/tileRows) {
			return nil
		}
	}
	return f
}

// forestWalk is one query's way through a forest.
type forestWalk struct {
	descent
	query, class int
	start        int // the place of the class's first row
	reach        float32
	gathering    bool // for redoFar
}

// sumForest adds up query q's terms.
func (e *estimate) sumForest(q int, x []float32) {
	e.walk.query, e.walk.gathering, e.walk.limit = q, false, &e.walk.reach
	e.walkForest(x)
}

// gatherInForest finds the rows for redoFar.
func (e *estimate) gatherInForest(x []float32) {
	e.walk.gathering, e.walk.limit = true, &e.farLimit
	e.walkForest(x)
}

func (e *estimate) walkForest(x []float32) {
	w := &e.walk
	w.start, e.distances = 0, parallel.Scratch(e.distances, tileRows)
	for class, t := range e.forest.trees {
		w.class = class
		e.updateReach()
		w.descend(t, x[:t.features])
		w.start += t.count
	}
}

func (e *estimate) visitTile(first int) {
	w := &e.walk
	simd.SquaredDistances(e.distances, w.x, w.tree.from(first))
	distances := e.distances[:min(tileRows, w.tree.count-first)]
	if w.gathering {
		e.gatherNear(e.forest.order, w.start+first, distances)
		return
	}
	e.addRun(w.query, w.start+first, distances)
	e.updateReach()
}

// updateReach sets the squared distance past which the class's rows can be skipped. Their terms are then at most
// exp(−Rate·(reach − nearest)) each, and the class's sum can only grow.
func (e *estimate) updateReach() {
	w, exponent := &e.walk, float64(lastExponent)
	if sum := e.sumsOf(w.query)[max(w.class, len(e.columns)-1)]; sum > 0 {
		exponent = min(exponent, e.forest.reaches[w.class]-math.Ln2*float64(math.Ilogb(sum)))
	}
	// The last factor allows for the rounding of the reach, and of each term's exponent.
	w.reach = float32((float64(e.nearest[w.query]) + exponent/float64(e.Rate)) * (1 + 0x1p-21))
}
