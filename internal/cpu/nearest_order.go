package cpu

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/internal/base/parallel"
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

// kdOrder sorts rows as a k-d tree with leaves of tileRows would.
func kdOrder(rows kernel.Rows, from rowOrder) rowOrder {
	keyed, order := make([]keyedRow, len(from)), make(rowOrder, len(from))
	for i, row := range from {
		keyed[i].row = row
	}
	splitAtMedians(rows, keyed)
	for i, r := range keyed {
		order[i] = r.row
	}
	return order
}

type keyedRow struct {
	key float32
	row int32
}

func splitAtMedians(rows kernel.Rows, part []keyedRow) {
	if len(part) <= tileRows {
		return
	}
	feature, half := widestFeature(rows, part), ceilDiv(len(part), 2*tileRows)*tileRows
	for i, r := range part {
		part[i].key = rows.Row(int(r.row))[feature]
	}
	selectLeast(part, half)
	splitAtMedians(rows, part[:half])
	splitAtMedians(rows, part[half:])
}

// widestFeature estimates which feature varies most, from the differences within a few pairs of rows.
func widestFeature(rows kernel.Rows, part []keyedRow) int {
	const pairs = 32
	gaps := make([]float32, rows.Features)
	for i := range pairs {
		at := parallel.Cut(len(part), i, pairs)
		a, b := rows.Row(int(part[at].row)), rows.Row(int(part[(at+len(part)/3)%len(part)].row))
		for j := range gaps {
			gaps[j] += (a[j] - b[j]) * (a[j] - b[j])
		}
	}
	return slices.Index(gaps, slices.Max(gaps))
}

// selectLeast moves the n least keys to the front, by Hoare's method.
func selectLeast(part []keyedRow, n int) {
	for low, high := 0, len(part)-1; low < high; {
		pivot, i, j := part[n].key, low, high
		for i <= j {
			for part[i].key < pivot {
				i++
			}
			for pivot < part[j].key {
				j--
			}
			if i <= j {
				part[i], part[j] = part[j], part[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
}
