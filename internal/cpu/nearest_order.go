package cpu

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
)

// arrange lists the rows for the first passes. It leaves out each row that has k identical rows before it, which can never be a
// neighbour, so the result is valid for any k up to maxK. It shuffles the rest, because in sorted data one row after another would
// be the nearest so far, and each would enter the shortlist.
func arrange(rows kernel.Rows, k int) (order rowOrder, maxK int) {
	// Counting in the table itself takes half the time of kernel.FindCopies, and the first query waits for it.
	type slot struct{ row, copies int32 }
	slots, seed := make([]slot, 1<<bits.Len(uint(rows.Len()*3/2))), maphash.MakeSeed()
	order = make(rowOrder, 0, rows.Len())
	for row := range rows.Len() {
		w := rows.Row(row)
		i := int(maphash.Bytes(seed, unsafe.Slice((*byte)(unsafe.Pointer(&w[0])), 4*len(w)))) & (len(slots) - 1)
		for slots[i].copies > 0 && !slices.Equal(w, rows.Row(int(slots[i].row))) {
			i = (i + 1) & (len(slots) - 1)
		}
		slots[i] = slot{int32(row), slots[i].copies + 1}
		if int(slots[i].copies) <= k {
			order = append(order, int32(row))
		}
	}
	seeded.Shuffle([]int32(order), 0, 0)
	if len(order) == rows.Len() {
		return order, math.MaxInt
	}
	return order, k
}
