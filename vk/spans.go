package vk

import "slices"

// span is the bytes [start, end).
type span struct{ start, end int }

func (s span) overlaps(t span) bool { return s.start < t.end && t.start < s.end }

// freeList holds the unused parts of a block: sorted, and never adjacent.
type freeList []span

// take removes the first aligned run of size bytes.
func (f *freeList) take(size, alignment int) (span, bool) {
	for i, free := range *f {
		start := roundUp(free.start, alignment)
		taken := span{start, start + size}
		if taken.end > free.end {
			continue
		}
		rest := slices.DeleteFunc([]span{{free.start, taken.start}, {taken.end, free.end}},
			func(s span) bool { return s.start == s.end })
		*f = slices.Replace(*f, i, i+1, rest...)
		return taken, true
	}
	return span{}, false
}

// give returns a run, joining it to its free neighbours.
func (f *freeList) give(s span) {
	list := *f
	from, _ := slices.BinarySearchFunc(list, s, func(a, b span) int { return a.start - b.start })
	to := from
	if to < len(list) && list[to].start == s.end {
		s.end = list[to].end
		to++
	}
	if from > 0 && list[from-1].end == s.start {
		from--
		s.start = list[from].start
	}
	*f = slices.Replace(list, from, to, s)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
