package cpu

import (
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// sortSpatially puts a list of rows in the order of a k-d tree's leaves, in place. Each tile of the result is a leaf, and
// the tiles under each node of a [tree] are a subtree. The order depends only on the rows and the list.
func sortSpatially(rows kernel.Rows, list []int32) {
	all := make([]keyed, len(list))
	for i, row := range list {
		all[i] = keyed(row)
	}
	splitAtMedians(rows, all)
	for i, r := range all {
		list[i] = r.number()
	}
}

func splitAtMedians(rows kernel.Rows, part []keyed) {
	const repaysAGoroutine = 1 << 13
	if len(part) <= tileRows {
		return
	}
	child := tileRows // the rows under one child of the node that holds this part
	for child*fanOut < len(part) {
		child *= fanOut
	}
	values, half := rows.Values[widestFeature(rows, part):], ceilDiv(len(part), child)/2*child
	for i, r := range part {
		part[i] = newKeyed(values[int(r.number())*rows.Stride], r.number())
	}
	selectLeast(part, half)
	if len(part) < repaysAGoroutine {
		splitAtMedians(rows, part[:half])
		splitAtMedians(rows, part[half:])
		return
	}
	var halves parallel.Group
	halves.Go(func() { splitAtMedians(rows, part[:half]) })
	halves.Finish(func() { splitAtMedians(rows, part[half:]) })
}

// widestFeature estimates which feature varies most, from the differences within a few pairs of rows.
func widestFeature(rows kernel.Rows, part []keyed) int {
	const pairs = 24
	var room [mostTreeFeatures]float32
	gaps := room[:rows.Features]
	for i := range pairs {
		at := parallel.Cut(len(part), i, pairs)
		a, b := rows.Row(int(part[at].number())), rows.Row(int(part[(at+len(part)/3)%len(part)].number()))
		for j := range gaps {
			gaps[j] += float32((a[j] - b[j]) * (a[j] - b[j]))
		}
	}
	return slices.Index(gaps, slices.Max(gaps))
}
