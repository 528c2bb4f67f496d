// Package reservoir keeps a bounded sample of the rows that stream past, each with the same chance.
package reservoir

import (
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// Rows has the sample so far as its Data, with the rows' labels or targets. Until it is full, they are in their order.
type Rows struct {
	nets.Data
	chooser *seeded.Reservoir
}

// New returns one for a number of rows, which always makes the same choices.
func New(size, features int) *Rows {
	r := &Rows{chooser: seeded.NewReservoir(size)}
	r.Cols, r.Remainders = features, map[int][]float64{}
	return r
}

// Offered counts the rows so far.
func (r *Rows) Offered() int { return r.chooser.Offered }

// Offer returns the place in the sample that one of part's rows was copied to, or −1 if it was left out.
func (r *Rows) Offer(part *nets.Data, row int) (place int) {
	place = r.chooser.Offer()
	if place < 0 {
		return place
	}
	r.Rows = max(r.Rows, place+1)
	r.Values, r.Gaps = Lengthened(r.Values, r.Rows*r.Cols), r.Gaps || part.Gaps
	copy(r.Row(place), part.Row(row))
	if part.Labels != nil {
		r.Labels = Lengthened(r.Labels, r.Rows)
		r.Labels[place] = part.Labels[row]
	}
	r.Targets = Lengthened(r.Targets, len(part.Targets))
	for t, targets := range part.Targets {
		r.Targets[t] = Lengthened(r.Targets[t], r.Rows)
		r.Targets[t][place] = targets[row]
	}
	for j := range r.Remainders { // which only some parts may have
		r.Remainders[j] = Lengthened(r.Remainders[j], r.Rows)
		r.Remainders[j][place] = 0
	}
	for j, remainders := range part.Remainders {
		r.Remainders[j] = Lengthened(r.Remainders[j], r.Rows)
		r.Remainders[j][place] = remainders[row]
	}
	return place
}

// Lengthened adds zeros to values until it has at least that length.
func Lengthened[T any](values []T, length int) []T {
	return append(values, make([]T, max(0, length-len(values)))...)
}
