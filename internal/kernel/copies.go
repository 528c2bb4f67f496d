package kernel

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"unsafe"
)

// Copies groups the rows that are equal. The groups are numbered in the order of their first rows.
type Copies struct {
	Groups []int32 // each row's
	// These have an entry for each group.
	FirstRows []int
	Sizes     []int32
}

// FindCopies takes −0 to equal 0.
func FindCopies(rows Rows) Copies {
	count := rows.Len()
	c, seed := Copies{Groups: make([]int32, count)}, maphash.MakeSeed()
	slots := make([]int32, 1<<bits.Len(uint(count+count/2))) // a group's number + 1, or 0 if free
	unsigned := make([]float32, rows.Features)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&unsigned[0])), 4*len(unsigned))
	for row := range count {
		for j, v := range rows.Row(row) {
			unsigned[j] = v + 0 // −0 becomes 0
		}
		slot := int(maphash.Bytes(seed, bytes)) & (len(slots) - 1)
		for slots[slot] > 0 && !slices.Equal(unsigned, rows.Row(c.FirstRows[slots[slot]-1])) {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if slots[slot] == 0 {
			c.FirstRows, c.Sizes = append(c.FirstRows, row), append(c.Sizes, 0)
			slots[slot] = int32(len(c.Sizes))
		}
		c.Groups[row] = slots[slot] - 1
		c.Sizes[c.Groups[row]]++
	}
	return c
}
