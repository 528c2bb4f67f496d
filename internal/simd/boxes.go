package simd

// BoxLanes is the number of Fuzzy ART boxes in a group. For each feature, a group has their low corners and then their high ones.
const BoxLanes = 16

// firstResonant passes over the groups in which every span of x is above maxSpan. It returns their number, and
// a bit for each box of the next whose span is not, and leaves that group's spans. The length of x is a multiple of 4.
func firstResonant(spans *[BoxLanes]int32, x, groups []int32, maxSpan int32) (skipped, lanes int) {
	for ; len(groups) > 0; skipped++ {
		clear(spans[:])
		for _, v := range x {
			corners := (*[2 * BoxLanes]int32)(groups)
			for lane := range spans {
				spans[lane] += max(v, corners[BoxLanes+lane]) - min(v, corners[lane])
			}
			groups = groups[len(corners):]
		}
		for lane, span := range spans {
			if span <= maxSpan {
				lanes |= 1 << lane
			}
		}
		if lanes != 0 {
			break
		}
	}
	return skipped, lanes
}
