package cpu

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

type parzen struct {
	clock *kernel.Clock
	rows  kernel.Rows
	ends  []int // of each class's rows
	// columns is set for a regression. It has each target's values, and then a column of ones, whose sum is the total weight.
	columns [][]float32

	// A query's sums go over every tile, or over those that it reaches in a forest.
	tiles  lazy[tiles]
	forest lazy[forest]
	choice lazy[forestChoice]
}

func (b backend) NewParzen(rows kernel.Rows, counts []int) (kernel.Parzen, error) {
	p := &parzen{clock: b.clock, rows: rows, ends: slices.Clone(counts)}
	for class := 1; class < len(counts); class++ {
		p.ends[class] += p.ends[class-1]
	}
	return p.newEstimate(), nil
}

func (b backend) NewParzenRegression(rows kernel.Rows, targets [][]float32) (kernel.Parzen, error) {
	p := &parzen{clock: b.clock, rows: rows, columns: append(slices.Clone(targets), slices.Repeat([]float32{1}, rows.Len()))}
	return p.newEstimate(), nil
}

func (p *parzen) Share() func() kernel.Parzen { return func() kernel.Parzen { return p.newEstimate() } }

func (*parzen) Close() {}

// sumCount is the number of sums for each query, and resultCount the number of shares or means that it gets.
func (p *parzen) sumCount() int { return len(p.ends) + len(p.columns) }

func (p *parzen) resultCount() int { return max(len(p.ends), len(p.columns)-1) }

func (p *parzen) classOf(row int) int {
	class, _ := slices.BinarySearch(p.ends, row+1)
	return class
}

// estimate is one goroutine's sums for a group of queries.
type estimate struct {
	_ parallel.Pad
	*parzen
	kernel.GaussianKernel
	// forest is nil for a scan. columns has the rows in the order of the one in use.
	forest    *forest
	columns   [][]float32
	walk      forestWalk
	distances []float32
	nearest   []float32 // each query's least squared distance so far
	sums      []float64 // for each query and class or column, as a multiple of the nearest row's term
	// These three are redoFar's scratch space.
	farLimit float32
	near     []int
	ranking  ranking
	_        parallel.Pad
}

func (p *parzen) newEstimate() *estimate {
	e := &estimate{parzen: p, ranking: newRanking(p.rows, kernel.Euclidean, 1)}
	e.walk.descent = descent{ofBoxes: squared.ofBoxes, visitTile: e.visitTile}
	return e
}

// begin readies the sums of some queries, over a forest or, if that is nil, over every tile.
func (e *estimate) begin(gaussian kernel.GaussianKernel, f *forest, queries int) {
	e.GaussianKernel, e.forest, e.columns = gaussian, f, e.parzen.columns
	if f != nil {
		e.columns = f.columns
	}
	e.nearest, e.sums = parallel.Scratch(e.nearest, queries), parallel.Scratch(e.sums, queries*e.sumCount())
	clear(e.sums)
	for q := range e.nearest {
		e.nearest[q] = noLimit
	}
}

// scan is that of the tiles, for padded queries.
func (e *estimate) scan(ctx context.Context, queries []float32, visit func(query, first int, distances []float32)) {
	t := e.tiles.get(nil, func() *tiles { return new(newTiles(e.rows, nil)) })
	e.distances = parallel.Scratch(e.distances, 4*t.runRows())
	t.scan(ctx, queries, squared, e.distances, visit)
}

func (e *estimate) Estimate(ctx context.Context, queries kernel.Input[float32], gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	defer e.clock.Computing()()
	const mostQueries, mostSums = 32, 1 << 16
	group := max(1, min(len(densities), mostQueries, max(4, mostSums/e.resultCount()&^3)))
	groups, cost := ceilDiv(len(densities), group), limits.Product(group, len(e.rows.Values)/8+tileRows)
	if !parallel.Small(groups, cost) {
		return parallel.With(ctx, groups, cost, e.newEstimate, func(e *estimate, g int) {
			e.estimateGroup(ctx, queries.Values, gaussian, shares, densities, g*group, group)
		})
	}
	for g := range groups {
		e.estimateGroup(ctx, queries.Values, gaussian, shares, densities, g*group, group)
	}
	return ctx.Err()
}

func (e *estimate) estimateGroup(ctx context.Context, queries []float32, gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density, from, most int) {
	classes, stride, count := e.resultCount(), kernel.Stride(e.rows.Features), min(most, len(densities)-from)
	e.begin(gaussian, e.forestFor(gaussian.Rate), count)
	if e.forest == nil {
		e.scan(ctx, queries[from*stride:][:count*stride], e.addRun)
	}
	for q := 0; q < count && ctx.Err() == nil; q++ {
		x := queries[(from+q)*stride:][:stride]
		if e.forest != nil {
			e.sumForest(q, x)
		}
		if e.nearest[q] > kernel.FarExponent/e.Rate {
			e.redoFar(ctx, q, x)
		}
		densities[from+q] = e.share(q, shares[(from+q)*classes:][:classes])
	}
}

func (e *estimate) sumsOf(q int) []float64 { return e.sums[q*e.sumCount():][:e.sumCount()] }

// leaveOut sets the distances of the rows that equal the query to infinity, if they are to be left out.
func (e *estimate) leaveOut(distances []float32) {
	for i := 0; e.LeaveOut && i < len(distances); i++ {
		i += simd.FirstBelow(distances[i:], math.SmallestNonzeroFloat32)
		if i < len(distances) {
			distances[i] = infinity
		}
	}
}

func (e *estimate) addRun(q, first int, distances []float32) {
	const shortClass = 16 // rows; below it, a call for each class costs more than its terms
	e.leaveOut(distances)
	sums, class := e.sumsOf(q), e.classOf(first)
	if least := simd.Least(distances); least < e.nearest[q] {
		factor := math.Exp(float64(least-e.nearest[q]) * float64(e.Rate))
		for earlier := range max(class+1, len(e.columns)) {
			sums[earlier] *= factor
		}
		e.nearest[q] = least
	}
	if e.columns != nil || len(e.ends)*shortClass > e.rows.Len() {
		simd.Affine(distances, 1, -e.nearest[q])
		simd.Affine(distances, -e.Rate, 0)
		simd.Decay(distances)
		for k, column := range e.columns {
			// The order of Sdot's sum depends on how its second vector is aligned in memory. The distances always lie
			// on a vector's boundary, and a short column may lie anywhere.
			sums[k] += float64(blas32.Implementation().Sdot(len(distances), column[first:], 1, distances, 1))
		}
		if e.columns != nil {
			return
		}
		for i, term := range distances {
			if first+i == e.ends[class] {
				class++
			}
			sums[class] += float64(term)
		}
		return
	}
	for ; len(distances) > 0; class++ {
		count := min(len(distances), e.ends[class]-first)
		sums[class] += float64(simd.SumDecays(distances[:count], e.nearest[q], e.Rate))
		distances, first = distances[count:], first+count
	}
}

// redoFar sums again for a query that is so far from every row that float32 loses the differences between their distances. It works in
// float64, on the rows whose terms are not negligible.
func (e *estimate) redoFar(ctx context.Context, q int, x []float32) {
	const farExponent = 40 // a term beyond it is lost beside the nearest row's
	e.farLimit = newRounding(e.rows.Features).above(e.nearest[q] + farExponent/e.Rate)
	e.near = e.near[:0]
	e.ranking.begin(x)
	if e.forest == nil {
		e.scan(ctx, x, func(_, first int, distances []float32) { e.gatherNear(nil, first, distances) })
	} else {
		e.gatherInForest(x)
	}
	if len(e.near) == 0 {
		return
	}
	var nearest [1]kernel.Neighbor
	e.ranking.finish(nearest[:])
	sums, base := e.sumsOf(q), e.rows.Row(int(nearest[0].Row))
	clear(sums)
	for _, row := range e.near {
		excess := 0.0
		for j, w := range e.rows.Row(row) {
			excess += (float64(w) - float64(base[j])) * (float64(w) + float64(base[j]) - 2*float64(x[j]))
		}
		term := math.Exp(-float64(e.Rate) * max(0, excess))
		for k, column := range e.parzen.columns {
			sums[k] += term * float64(column[row])
		}
		if e.columns == nil {
			sums[e.classOf(row)] += term
		}
	}
}

// gatherNear takes the rows under redoFar's limit, from consecutive places of an order.
func (e *estimate) gatherNear(order rowOrder, first int, distances []float32) {
	e.leaveOut(distances)
	for i := simd.FirstBelow(distances, e.farLimit); i < len(distances); i += 1 + simd.FirstBelow(distances[i+1:], e.farLimit) {
		e.near = append(e.near, int(order.row(first+i)))
		e.ranking.add(order.row(first + i))
	}
}

func (e *estimate) share(q int, shares []float32) kernel.Density {
	total := 0.0
	for _, sum := range e.sumsOf(q)[max(0, len(e.columns)-1):] {
		total += sum
	}
	for class, sum := range e.sumsOf(q)[:len(shares)] {
		shares[class] = float32(sum / total)
	}
	return kernel.Density{Nearest: e.nearest[q], Relative: float32(total)}
}
