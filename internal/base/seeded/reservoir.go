package seeded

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
