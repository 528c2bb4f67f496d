package conformance

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// The Vulkan back end imports this package, so the tests on it are outside. These are what they need from inside.

var RunAll = runAll

// rowsOfAnySize gives each vector a scale of its own, most of them outside float16's range.
func rowsOfAnySize(r *rand.Rand, p place) float32 {
	return float32(math.Ldexp(r.NormFloat64(), p.row*7%140-100))
}

// oneLargeFeature leaves the features that decide where float16 underflows.
func oneLargeFeature(r *rand.Rand, p place) float32 {
	if p.feature == 0 {
		return float32(p.row%5-2) * 1e9
	}
	return normal(r, p)
}

// HalfPrecisionCases are the worst cases, at sizes that take cooperative matrices and leave their tiles ragged.
func HalfPrecisionCases() (cases []Case) {
	for i, c := range slices.Concat(nearestWorstCases, []nearestCase{
		{name: "rows of any size", k: 4, values: rowsOfAnySize},
		{name: "one large feature", k: 2, values: oneLargeFeature},
		{name: "at the least scale", k: 2, values: times(roundedOneWay, 0x1p-49)},
		{name: "at the greatest scale", k: 2, values: times(roundedOneWay, 0x1p48)},
		{name: "many neighbours, rounded one way", k: 30, values: roundedOneWay},
		{name: "many neighbours", k: 100, values: normal},
	}) {
		c.rows, c.features, c.queries = 300+20*(i%3), 32+5*i, 64+i%4/3*70
		cases = append(cases, Case{c.name, c.check})
	}
	long := nearestCase{rows: 9000, features: 33, queries: 65, k: 10, values: normal}
	batch := somCase{lattice: rect(19, 17), features: 37, rows: 200, radius: 1}
	cosine := somCase{lattice: rect(19, 17), features: 32, metric: kernel.Cosine, rows: 70, twins: true}
	return append(cases, Case{"long", long.check}, Case{"batch map", batch.with(batch.checkBatch)}, Case{"cosine map", cosine.with(cosine.checkSearch)})
}

// InThreeChunks has 700 rows of 40 features.
func InThreeChunks() Case {
	return Case{"three chunks", nearestCase{rows: 700, features: 40, queries: 70, k: 3, values: roundedOneWay}.check}
}

func WideWithGaps() Case {
	c := somCase{lattice: rect(19, 17), features: 37, rows: 70, gaps: 0.3}
	return Case{"gaps", c.with(c.checkSearch)}
}
