package vk

// access is one command's use of a range.
type access struct {
	Range
	writes bool
}

func (a access) conflicts(b access) bool {
	return (a.writes || b.writes) && a.buffer == b.buffer && a.overlaps(b.span)
}

// hazards holds the accesses since the last barrier.
type hazards []access

// maxUnordered bounds the search: past it a barrier is cheaper than looking.
const maxUnordered = 512

// needBarrier adds a command's accesses, and reports whether it must wait for earlier ones.
func (h *hazards) needBarrier(next []access) bool {
	need := len(*h) > maxUnordered
	for _, later := range next {
		for _, earlier := range *h {
			need = need || earlier.conflicts(later)
		}
	}
	if need {
		*h = (*h)[:0]
	}
	*h = append(*h, next...)
	return need
}
