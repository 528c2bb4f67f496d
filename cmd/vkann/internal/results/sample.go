package results

import (
	"cmp"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// MostSampledRows bounds a [Sample], and wide rows are fewer.
const MostSampledRows, mostSampledValues = 50_000, 1 << 24

// Sample keeps a bounded number of the rows that stream past, each with the same chance.
type Sample struct {
	nets.Data
	// Seen counts the rows that it could have kept.
	Seen int
	// Most, if set, keeps it smaller than usual.
	Most   int
	random func() float64
}

// Room is how many rows of so many features it keeps.
func (s *Sample) Room(features int) int {
	return min(MostSampledRows, mostSampledValues/features, cmp.Or(s.Most, MostSampledRows))
}

// Add takes the next part. Of labelled data it takes only the rows that have a label, or targets.
func (s *Sample) Add(part Part) {
	if s.random == nil {
		s.Cols, s.Remainders, s.random = part.Cols, map[int][]float64{}, seeded.Uniform(1, 0)
		for range part.Targets {
			s.Targets = append(s.Targets, nil)
		}
	}
	for row := range part.Rows {
		if part.Labels != nil && part.Labels[row] == "" || part.lacksTarget(row) {
			continue
		}
		s.Seen++
		if s.Rows < s.Room(s.Cols) {
			s.Rows++
			s.put(s.Rows-1, part, row)
		} else if place := int((s.random() + 1) / 2 * float64(s.Seen)); place < s.Rows {
			s.put(place, part, row)
		}
	}
}

func (s *Sample) put(place int, part Part, row int) {
	s.Values, s.Gaps = lengthened(s.Values, s.Rows*s.Cols), s.Gaps || part.Gaps
	copy(s.Row(place), part.Row(row))
	if part.Labels != nil {
		s.Labels = lengthened(s.Labels, s.Rows)
		s.Labels[place] = part.Labels[row]
	}
	for t, targets := range part.Targets {
		s.Targets[t] = lengthened(s.Targets[t], s.Rows)
		s.Targets[t][place] = targets[row]
	}
	for j := range s.Remainders { // which only some parts may have
		s.Remainders[j] = lengthened(s.Remainders[j], s.Rows)
		s.Remainders[j][place] = 0
	}
	for j, remainders := range part.Remainders {
		s.Remainders[j] = lengthened(s.Remainders[j], s.Rows)
		s.Remainders[j][place] = remainders[row]
	}
}

func lengthened[T any](values []T, length int) []T {
	return append(values, make([]T, length-len(values))...)
}
