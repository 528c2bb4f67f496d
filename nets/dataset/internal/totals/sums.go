package totals

import (
	"math"
	"slices"
)

// column describes the values of one column, without its gaps.
type column struct {
	sum             float64
	count           int
	least, greatest float64
}

func (c *column) add(v float64) {
	if !math.IsNaN(v) {
		c.sum, c.count, c.least, c.greatest = c.sum+v, c.count+1, min(c.least, v), max(c.greatest, v)
	}
}

func (c column) largest() float64 { return max(0, c.greatest, -c.least) }

// sums describes some rows, column by column.
type sums []column

func newSums(columns int) sums {
	return slices.Repeat(sums{{least: math.Inf(1), greatest: math.Inf(-1)}}, columns)
}

func (s sums) clone() sums { return slices.Clone(s) }

func (s sums) add(values []float64) {
	for k, v := range values {
		s[k].add(v)
	}
}

func (s sums) rows() (most int) {
	for _, c := range s {
		most = max(most, c.count)
	}
	return most
}

// since takes away the rows that s had at an earlier time. The bounds stay those of all its rows.
func (s sums) since(earlier sums) sums {
	later := s.clone()
	for k, c := range earlier {
		later[k].sum, later[k].count = s[k].sum-c.sum, s[k].count-c.count
	}
	return later
}

const (
	// standsOut is how many times the largest of its parts a total without a name must be.
	standsOut = 2
	// tolerance is relative, and allows for a spreadsheet that shows its numbers rounded.
	tolerance = 2e-3
)

// standOut counts the values that are over standsOut times the size of any in their column.
func (s sums) standOut(values []float64) (count int) {
	for k, v := range values {
		if math.Abs(v) > standsOut*s[k].largest() && s[k].count > 0 {
			count++
		}
	}
	return count
}

// filled counts the values that can show anything. A total may leave some columns empty.
func filled(values []float64) (count int) {
	for _, v := range values {
		if v != 0 && !math.IsNaN(v) {
			count++
		}
	}
	return count
}

func isNear(v, sum, tolerance float64) bool {
	return v != 0 && math.Abs(v-sum) <= tolerance*math.Abs(v)
}

// totalsTo reports whether a quarter of the values or more are their columns' sums. The others may be rates or prices.
// Small whole numbers, and a row like the one before, match by chance, so with those every column must.
func (s sums) totalsTo(values []float64) bool {
	const small = 100
	telling, misses := 0, 0
	for k, v := range values {
		switch size := math.Abs(v); {
		case math.IsNaN(v) || v == 0 && s[k].sum == 0:
		case !isNear(v, s[k].sum, tolerance):
			misses++
		case s[k].count > 1 && (size >= small || size > s[k].largest() || v != math.Trunc(v)):
			telling++
		}
	}
	return filled(values) > 0 && (misses == 0 || 4*telling >= filled(values))
}

// countsTo reports whether the values count their columns' rows, of which there are too many for chance.
func (s sums) countsTo(values []float64) bool {
	const fewRows = 10
	return s.rows() >= fewRows && slices.EqualFunc(s, values, func(c column, v float64) bool { return v == float64(c.count) })
}

// isDwarfedBy is for a total that does not add up, as when rows have been filtered out: half of its values are far beyond the others.
func (s sums) isDwarfedBy(values []float64) bool {
	const fewRows = 5
	count := s.standOut(values)
	return s.rows() >= fewRows && count > 0 && 2*count >= filled(values)
}

// plainlyTotalsTo is totalsTo for the rows since a mark, and a row that has no name. Only values that stand out count.
// Heavy tails give such a sum by chance now and then, so a row that is not at the foot of the table needs more evidence.
func (s sums) plainlyTotalsTo(values []float64, mark sums, atFoot bool) bool {
	const fewRows, far, exact = 5, 8, 1e-5
	part, matches, sure := s.since(mark), 0, false
	for k, v := range values {
		if size := s[k].largest(); math.Abs(v) > standsOut*size && isNear(v, part[k].sum, tolerance) {
			matches++
			sure = sure || math.Abs(v) > far*size && isNear(v, part[k].sum, exact)
		}
	}
	switch enough := part.rows() >= fewRows; {
	case matches == 0 || 4*matches < filled(values):
		return false
	case atFoot:
		return matches > 1 || enough
	default:
		return enough && (sure || matches > 1 && 2*matches >= filled(values))
	}
}

// averagesTo reports whether the values are their columns' means, as nearly as they are rounded. Any row of small whole
// numbers is about that near, and so is one of zeros in sparse columns, so such columns can only speak against it.
func (s sums) averagesTo(values []float64) bool {
	const fewRows, finelyRounded = 2, 0.02
	telling, misses := 0, 0
	for k, v := range values {
		c, margin := s[k], max(roundingOf(v), 1e-6*math.Abs(v))
		switch {
		case math.IsNaN(v) || c.count < fewRows:
		case math.Abs(v-c.sum/float64(c.count)) > margin:
			misses++
		case min(v-c.least, c.greatest-v)*finelyRounded > margin:
			telling++
		}
	}
	return telling > 2*misses
}

// roundingOf is half a unit in the last decimal place that a value shows.
func roundingOf(v float64) float64 {
	step := 1.0
	for step > 1e-6*math.Abs(v) && math.Abs(v-step*math.Round(v/step)) > 2e-7*math.Abs(v) {
		step /= 10
	}
	return 0.501 * step
}
