package dataset

import (
	"math"
	"slices"

	"github.com/vkann/vkann/nets"
)

// noteRunningNumber points out a feature that numbers one file's rows. A net learns their order from it.
func (r *Reader) noteRunningNumber(path string, x nets.Matrix) (found bool) {
	for j := 0; j < x.Cols && x.Cols > 1; j++ {
		if isRunningNumber(x, j) {
			r.noteOn(path, "%s is a running number, which says where a row stands and nothing about it; leave it out with --ignore %s", r.featureName(j), r.featureFlag(j))
			return true
		}
	}
	return false
}

// isRunningNumber is true of distinct whole numbers that fill half of their range or more: rows may have been
// shuffled, and some taken out. Measurements would repeat, unless they are few.
func isRunningNumber(x nets.Matrix, column int) bool {
	const leastCounting, leastOthers = 10, 50
	numbers, counting := []float64{x.At(0, column)}, true
	least, greatest := numbers[0], numbers[0]
	for i := 1; i < x.Rows; i++ {
		v := x.At(i, column)
		least, greatest = min(least, v), max(greatest, v)
		if v != math.Trunc(v) || greatest-least >= float64(2*x.Rows) || slices.Contains(numbers[:min(i, leastOthers)], v) {
			return false
		}
		numbers, counting = append(numbers, v), counting && v == numbers[i-1]+1
	}
	if counting {
		return x.Rows >= leastCounting
	}
	slices.Sort(numbers)
	return x.Rows >= leastOthers && len(slices.Compact(numbers)) == x.Rows
}
