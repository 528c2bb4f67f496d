// Package seeded draws random orders and values that a seed fixes for good.
package seeded

import (
	"math/bits"
	"math/rand/v2"
)

// Shuffle puts rows in the order for one epoch. It uses only PCG's raw output,
// which is fixed, so a seed gives the same model under every release of Go.
func Shuffle[T any](rows []T, seed uint64, epoch int) {
	source := rand.NewPCG(seed, uint64(epoch))
	for i := len(rows) - 1; i > 0; i-- {
		j, _ := bits.Mul64(source.Uint64(), uint64(i+1))
		rows[i], rows[j] = rows[j], rows[i]
	}
}

// Uniform returns a source of values from −1 to 1, as fixed as [Shuffle]. Each stream has its own.
func Uniform(seed uint64, stream int) func() float64 {
	source := rand.NewPCG(^seed, uint64(stream)*0x9e3779b97f4a7c15)
	return func() float64 { return float64(source.Uint64()>>11)/(1<<52) - 1 }
}

// Mix gives a number that looks random and depends only on z. It is SplitMix64's finalizer.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Sequence returns 0 to n−1.
func Sequence(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// Pick returns the first n of Sequence(rows) after Shuffle, in memory that hardly grows with the rows. It undoes the
// swaps from the last to the first, and follows only the n places that end up in front.
func Pick(rows, n int, seed uint64, epoch int) []int {
	const run, filterBits = 1 << 14, 1 << 23
	if rows <= 16*n {
		all := Sequence(rows)
		Shuffle(all, seed, epoch)
		return all[:n]
	}
	source := rand.NewPCG(seed, uint64(epoch))
	var starts []rand.PCG // of each run of swaps
	for swap := range rows - 1 {
		if swap%run == 0 {
			starts = append(starts, *source)
		}
		source.Uint64()
	}
	places, slots, filter := make([]int, n), make(map[int]int, n), make([]uint64, filterBits/64) // the filter spares most look-ups
	put := func(slot, place int) {
		places[slot], slots[place] = place, slot
		filter[place%filterBits/64] |= 1 << (place % 64)
	}
	take := func(place int) (slot int, found bool) {
		if filter[place%filterBits/64]>>(place%64)&1 != 0 {
			slot, found = slots[place]
			delete(slots, place)
		}
		return slot, found
	}
	for slot := range n {
		put(slot, slot)
	}
	partners := make([]int, run)
	for k := len(starts) - 1; k >= 0; k-- {
		top := rows - 1 - k*run
		for swap := range min(run, top) {
			j, _ := bits.Mul64(starts[k].Uint64(), uint64(top-swap+1))
			partners[swap] = int(j)
		}
		for swap := min(run, top) - 1; swap >= 0; swap-- {
			i, j := top-swap, partners[swap]
			if slot, found := take(j); found {
				put(slot, i)
			}
			if i < n && i != j { // slot i has not moved yet
				put(i, j)
			}
		}
	}
	return places
}

// Reservoir chooses a sample of a bounded size from items that come one at a time, so that each has the same chance.
type Reservoir struct {
	// Offered counts the items so far.
	Offered int
	size    int
	random  func() float64
}

// NewReservoir returns one that always makes the same choices.
func NewReservoir(size int) *Reservoir { return &Reservoir{size: size, random: Uniform(1, 0)} }

// Offer returns the next item's place in the sample, or −1 if it is left out. Until the sample is full, that is the first free place.
func (r *Reservoir) Offer() int {
	r.Offered++
	if r.Offered <= r.size {
		return r.Offered - 1
	}
	place := int((r.random() + 1) / 2 * float64(r.Offered))
	if place >= r.size {
		return -1
	}
	return place
}
