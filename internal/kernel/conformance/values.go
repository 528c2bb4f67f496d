package conformance

import (
	"math"
	"math/rand/v2"

	"github.com/vkann/vkann/internal/kernel"
)

// place is where a value goes.
type place struct {
	row, feature int
	query        bool
}

// valueSource makes up the rows and the queries of a search.
type valueSource func(*rand.Rand, place) float32

// draw returns rows without padding, and padded queries.
func (v valueSource) draw(t trial, rows, queries, features int) (kernel.Rows, []float32) {
	fill := func(count int, query bool) kernel.Rows {
		values := make([]float32, count*features)
		for i := range values {
			values[i] = v(t.random, place{i / features, i % features, query})
		}
		return kernel.Rows{Values: values, Features: features, Stride: features}
	}
	return fill(rows, false), fill(queries, true).Padded()
}

func rowNumbers(_ *rand.Rand, p place) float32 { return float32(p.row) }

func normal(r *rand.Rand, _ place) float32 { return float32(r.NormFloat64()) }

// anySize has every exponent that a pattern may have, denormals included.
func anySize(r *rand.Rand, _ place) float32 {
	return float32(math.Ldexp(2*r.Float64()-1, r.IntN(198)-149))
}

// wholeNumbers makes exact ties common.
func wholeNumbers(levels int, origin float32) valueSource {
	return func(r *rand.Rand, _ place) float32 { return origin + float32(r.IntN(levels)) }
}

// standardised is small whole numbers after scaling, whose ties are off by a rounding or not at all.
func standardised(r *rand.Rand, p place) float32 {
	return float32((float64(r.IntN(5)) - 1.9 - 0.07*float64(p.feature%3)) / 1.41)
}

// standardisedFinely has more levels, and so fewer copies of each row.
func standardisedFinely(r *rand.Rand, _ place) float32 { return float32(r.IntN(40)-17) / 11.5 }

func times(v valueSource, gain float32) valueSource {
	return func(r *rand.Rand, p place) float32 { return gain * v(r, p) }
}

// farQueries moves the first feature of two queries in three.
func farQueries(v valueSource, to float32) valueSource {
	return func(r *rand.Rand, p place) float32 {
		if p.query && p.feature == 0 && p.row%3 != 1 {
			return to
		}
		return v(r, p)
	}
}

// repeated gives the stored rows only a few distinct values.
func repeated(distinct int) valueSource {
	return func(r *rand.Rand, p place) float32 {
		if p.query && p.row%2 == 0 {
			return normal(r, p)
		}
		return normal(rand.New(rand.NewPCG(uint64(p.row%distinct), uint64(p.feature))), p)
	}
}

// tightClusters has a spread that is lost in |w|²/2 − x·w.
func tightClusters(r *rand.Rand, p place) float32 {
	return 1000*float32((p.row+p.feature)%3-1) + normal(r, p)/1000
}

// mapWidth is that of a search that runs as a map.
const mapWidth = 20

// sheet is an organised map whose units come in equal fours, and queries that often lie midway between them.
func sheet(_ *rand.Rand, p place) float32 {
	if p.query {
		return float32([]int{p.row % mapWidth, p.row * 7 % 53}[p.feature%2]) / 2
	}
	return float32([]int{p.row % mapWidth, p.row / mapWidth}[p.feature%2] / 2)
}

func roughSheet(r *rand.Rand, p place) float32 { return sheet(r, p) + normal(r, p)/2 }

// oneHot puts all rows at one distance from each other.
func oneHot(_ *rand.Rand, p place) float32 {
	if p.row == p.feature {
		return 0.1
	}
	return 0
}

// roundedOneWay has a cluster whose values all lose nearly half a unit in float16, so that its errors add up.
// The other rows are zero, which keeps the centre there.
func roundedOneWay(r *rand.Rand, p place) float32 {
	if !p.query && p.row%8 != 0 {
		return 0
	}
	return float32(1-p.feature%2*2) * (1 + 0x1p-11 - float32(1+r.IntN(30))*0x1p-23)
}
