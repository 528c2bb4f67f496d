package dataset

import (
	"math"
	"slices"

	"github.com/vkann/vkann/nets"
)

// noteRunningNumber points out a feature that numbers or identifies one file's rows. A net learns their order from it.
func (r *Reader) noteRunningNumber(path string, x nets.Matrix) (found bool) {
	for j := 0; j < x.Cols && x.Cols > 1; j++ {
		var what string
		switch {
		case r.isCategorical(j):
			continue
		case isRunningNumber(x, j):
			what = "is a running number, which says where a row stands and nothing about it"
		case r.schema.Columns != nil && isIdentifier(x, j, r.schema.Columns[j]):
			what = "looks like an identifier, whose size says nothing about a row"
		default:
			continue
		}
		r.noteOn(path, "%s %s; leave it out with --ignore %s, or copy it to the results with --id %[3]s", r.featureName(j), what, r.featureFlag(j))
		return true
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

var (
	idName = lazyRegexp(`(?i:(^|[_ .-])(id|uid|uuid|identifier)$|^id[_ .-])|[a-z]I[Dd]$`)
	// These may also name a measurement, such as a Mach number.
	codeName = lazyRegexp(`(?i)(^|[_ .-])(no|nr|number|key|code|serial|account|barcode|phone|zip|postcode)\.?$`)
)

// isIdentifier goes by the name of a column of whole numbers and, where that is not enough, by their being long and all different.
func isIdentifier(x nets.Matrix, column int, name string) bool {
	const mostRows, leastRows, long = 1000, 10, 1000
	sure := idName().MatchString(name)
	if x.Rows < leastRows || !sure && !codeName().MatchString(name) {
		return false
	}
	seen := map[float64]bool{}
	for i := range min(x.Rows, mostRows) {
		v := x.At(i, column)
		if v != math.Trunc(v) || !sure && (seen[v] || v < long) {
			return false
		}
		seen[v] = true
	}
	return len(seen) > 2
}
