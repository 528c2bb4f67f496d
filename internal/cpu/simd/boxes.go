package simd

// BoxLanes is the number of Fuzzy ART boxes in a group. For each feature, a group has their low corners and then their high ones.
const BoxLanes = 16

// firstResonant finds the first group that has a box whose span with x is at most maxSpan. It returns the number of groups before it
// and a bit for each such box, and puts that group's spans in spans. The length of x is a multiple of 4.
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

// topBytes shifts values down to what fits a byte, for nearGroups. The length is a multiple of 8.
func topBytes(out []byte, x []int32, shift int32) {
	for i := range out {
		out[i] = byte(x[i] >> shift)
	}
}

// nearGroups is a coarse sieve on bytes, for up to 64 groups. It has a bit for each in which some span is at most bound.
// For each 8 features, such a group has every box's 8 low corners, and then every box's high ones.
func nearGroups(x, groups []byte, count int, bound int32) (near uint64) {
	for group := range count {
		for lane := range BoxLanes {
			span := int32(0)
			for i, v := range x {
				corners := groups[(group*len(x)+i&^7)*2*BoxLanes+8*lane+i%8:]
				span += int32(max(v, corners[8*BoxLanes]) - min(v, corners[0]))
			}
			if span <= bound {
				near |= 1 << group
			}
		}
	}
	return near
}
