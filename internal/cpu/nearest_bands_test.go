package cpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
)

// The centres are set directly, so that some can go from a band that a query passes over to become its winner.
func TestFloorsHoldAsTheCentresMove(t *testing.T) {
	const clusters, queries, units, features = 25, 1500, 600, 260
	if !simd.Vector {
		t.Skip("bands need the product, and so vector code")
	}
	r := rand.New(rand.NewPCG(1, 2))
	middles := drawRows(r, clusters, features, hardToRound["normal"])
	blob := func(r *rand.Rand, row, j int) float32 {
		return middles.Row(row % clusters)[j] + 0.3*float32(r.NormFloat64())
	}
	centres, patterns := drawRows(r, units, features, blob), drawRows(r, queries, features, blob)
	config := kernel.SOMConfig{Lattice: lattice.Lattice{Width: units, Height: 1}, Features: features, Box: true}
	s := expect.Must(backend{}.NewSOM(config, centres.Values)).(*som)
	s.Revisit(queries, math.MaxInt64)
	h := s.epoch.history
	for step := range 8 {
		expect.Must(0, s.AddSums(t.Context(), patterns.Values, make([]float64, units*s.cell())))
		want := make([]int32, queries)
		expect.Must(0, (&search{index: &index{rows: s.rows}}).findWinners(t.Context(), patterns.Values, want))
		expect.Equal(t, h.winners, want)
		if share := checkFloors(t, h, patterns, s.rows); step == 1 && share < 0.6 {
			t.Errorf("the floors rule out only %.2f of the bands", share)
		}
		for centre := range 3 { // each goes to a query of another cluster, in steps shorter than its floor
			for j, v := range patterns.Row(10 + centre) {
				centres.Row(centre)[j] += (v - centres.Row(centre)[j]) / float32(max(1, 6-step))
			}
		}
		sums := make([]float64, units*s.cell())
		for unit := range units {
			for j, v := range centres.Row(unit) {
				sums[unit*s.cell()+j] = float64(v)
			}
			sums[unit*s.cell()+features] = 1
		}
		expect.Must(0, s.Update(t.Context(), sums, 0))
	}
	expect.Equal(t, h.winners[10:13], []int32{0, 1, 2})
}

// checkFloors also checks the margins. It returns the share of the floors that lie past the winner.
func checkFloors(t *testing.T, h history, queries, centres kernel.Rows) float64 {
	b, past := h.bands, 0
	for q := 0; q < queries.Len() && b.order != nil; q++ {
		distance := func(centre int32) float64 {
			return math.Sqrt(wideSquaredDistance(queries.Row(q), centres.Row(int(centre))))
		}
		for place, centre := range b.order {
			floor := float64(b.floors[q*b.count+place/b.size]) - b.drifts[place/b.size]
			if floor > distance(centre) {
				t.Fatalf("query %d is %g from centre %d, and its floor is %g", q, distance(centre), centre, floor)
			}
			if place%b.size == 0 && floor > distance(h.winners[q]) {
				past++
			}
		}
		if exact := trueMargin(queries.Row(q), centres, h.winners[q]); float64(h.margins[q]) > exact {
			t.Fatalf("query %d has a margin of %g, and truly of %g", q, h.margins[q], exact)
		}
	}
	return float64(past) / float64(len(b.floors))
}

func TestAChainKeepsEachClusterTogether(t *testing.T) {
	const clusters, members = 9, 12
	rows := drawRows(rand.New(rand.NewPCG(1, 2)), clusters*members, 5, func(r *rand.Rand, row, _ int) float32 { return float32(row%clusters*10) + r.Float32() })
	order, places, err := chainOfNeighbors(t.Context(), rows)
	expect.Must(0, err)
	var met []int32
	for place, row := range order {
		expect.Equal(t, places[row], int32(place))
		met = append(met, row%clusters)
	}
	expect.Equal(t, []int{len(order), len(slices.Compact(met))}, []int{clusters * members, clusters})
}
